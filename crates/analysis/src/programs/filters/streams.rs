//! What filters read, and what is left of it when they are done.

use model::secrets::Regex;
use model::value;

use crate::analyzer::{Analyzer, Call, Origin};

/// Returns the text of `files`, or the standard input where there are none.
pub fn input(analyzer: &mut Analyzer, call: &Call, files: &[&str]) -> String {
    if files.is_empty() {
        return call.stdin.into();
    }
    let text = |file: &&str| {
        if matches!(*file, "-" | "/dev/stdin") { call.stdin.into() } else { analyzer.contents(file) }
    };
    files.iter().map(text).collect()
}

/// Returns a value for some of the lines of `text`. A tag stands for more than is left, which is the safe side.
pub fn some_lines(analyzer: &mut Analyzer, text: &str) -> String {
    if text.trim_end().lines().nth(1).is_none() {
        return text.into();
    }
    analyzer.any_of(text.lines().map(String::from).collect())
}

/// Reports an edit of `files` that may leave nothing of them. `suffix` is that of the copy that is kept, if any.
pub fn edit_in_place(analyzer: &mut Analyzer, files: &[&str], suffix: &str, empties: bool) {
    for file in files {
        analyzer.back_up(file, suffix);
        if empties && suffix.is_empty() { analyzer.write(file, "") } else { analyzer.edit(file) }
    }
}

/// Returns what is left of `text` once each line that all of `masks` match is cut at its first `=`.
///
/// Other lines are printed whole, so a secret file that can be read is searched for one that holds a value.
pub fn without_values(analyzer: &Analyzer, text: &str, masks: &[&Regex]) -> String {
    let is_cut = |line: &str| {
        masks.iter().all(|mask| regex_lite::Regex::new(&mask.to_string()).is_ok_and(|it| it.is_match(line)))
    };
    let escapes = |line: &str| match line.split_once('=') {
        Some((name, setting)) => {
            let is_comment = name.trim_start().starts_with(['#', ';']);
            let is_secret = model::secrets::is_secret_setting(name, setting.trim());
            (is_secret && !is_cut(line)) || (!is_comment && spans_lines(setting))
        }
        None => false,
    };
    let shows_value = |origin: &Origin| match origin {
        Origin::Contents(file) if analyzer.is_secret(file) => {
            analyzer.world.read_if_there(file).is_possibly(|text| text.lines().any(escapes))
        }
        _ => false,
    };
    if analyzer.origins(text).any(shows_value) {
        value::opaque_tainted(text)
    } else {
        analyzer.only_names(text)
    }
}

/// Returns whether a setting opens a quote that its line does not close, as a private key does.
fn spans_lines(setting: &str) -> bool {
    let mut chars = setting.trim_start().chars();
    chars.next().is_some_and(|quote| "\"'`".contains(quote) && !chars.any(|c| c == quote))
}
