//! What all interpreters share: running inline code, a file or the standard input.

use model::{Gap, path, value};
use world::Kind;

use crate::analyzer::{Analyzer, Call, Follow};
use crate::code::{self, Language};
use crate::options::{Options, Syntax};
use crate::programs::{table, unknown};

/// Returns the ways to read an interpreter's arguments.
///
/// Where the last word is a file that an unknown option might take as its value, it is the script: an
/// interpreter that is left with nothing would wait for its input.
pub fn readings<'w>(analyzer: &mut Analyzer, words: &'w [String], syntax: Syntax<'w>) -> Vec<Options<'w>> {
    let mut readings = analyzer.readings(words, syntax);
    if readings.len() > 1
        && readings.iter().any(|options| options.rest.len() == 1)
        && words.last().is_some_and(|last| analyzer.kind(last) == Some(Kind::File))
    {
        readings.retain(|options| !options.rest.is_empty());
    }
    readings
}

/// Runs `inline` code, else the file that `rest` begins with, else the standard input.
pub fn interpret(
    analyzer: &mut Analyzer,
    language: Language,
    inline: Option<&str>,
    rest: &[String],
    call: &Call,
) -> String {
    let (text, call) = match (inline, rest.split_first()) {
        (Some(text), _) => (analyzer.visible_code(text), call.with_arguments(rest)),
        (None, Some((file, arguments))) if file != "-" && file != "/dev/stdin" => {
            return program_file(analyzer, language, file, &call.with_arguments(arguments));
        }
        (None, first) => (
            analyzer.visible_code(call.stdin),
            Call { stdin: "", arguments: first.map_or(&[], |(_, rest)| rest), ..*call },
        ),
    };
    text.map_or_else(value::unknown, |text| code::run(analyzer, language, &text, &call))
}

/// Runs the program that `file` names. A project's own programs are as opaque as compiled ones.
fn program_file(analyzer: &mut Analyzer, language: Language, file: &str, call: &Call) -> String {
    if file.starts_with("http://") || file.starts_with("https://") {
        analyzer.gap(Gap::Code("downloaded code"));
    }
    let written = written_module(analyzer, language, file, call);
    if written.is_none() {
        analyzer.name(file);
    }
    let name = path::name(file);
    // A script such as `manage.py` hands its arguments to a framework, whoever wrote it.
    if table::knows(name) {
        return written.unwrap_or_default()
            + &analyzer.execute(&[&[name.to_owned()], call.arguments].concat(), call);
    }
    written.unwrap_or_else(|| unknown::run(analyzer, &Call { name, ..*call }))
}

/// Runs the file that an interpreter finds for `name`, if the session has written it.
pub fn written_module(
    analyzer: &mut Analyzer,
    language: Language,
    name: &str,
    call: &Call,
) -> Option<String> {
    let candidates = match (language, analyzer.kind(name)) {
        (_, Some(Kind::File)) => Vec::new(),
        (Language::Python, _) => vec![path::join(name, "__main__.py")],
        (Language::JavaScript, _) => {
            let main = package_main(analyzer, name).map(|main| path::join(name, &main));
            let stems = [Some(name.into()), main, Some(path::join(name, "index"))].into_iter().flatten();
            stems.flat_map(|stem| code::JAVASCRIPT_ENDINGS.map(|ending| format!("{stem}{ending}"))).collect()
        }
        (Language::Ruby, _) => vec![format!("{name}.rb")],
        _ => Vec::new(),
    };
    let found = candidates.iter().find(|file| analyzer.kind(file) == Some(Kind::File));
    written_file(analyzer, language, found.map_or(name, String::as_str), call)
}

/// Runs `file` if the session has written it. Such a file is never trusted as a project's script is.
pub fn written_file(analyzer: &mut Analyzer, language: Language, file: &str, call: &Call) -> Option<String> {
    if !analyzer.is_just_written(file) || analyzer.is_generated(file) {
        return None;
    }
    let script = analyzer.script(file)?;
    Some(code::run(analyzer, language, &script.text, &Call { name: file, ..*call }))
}

/// Returns the `main` of the package in `directory`.
fn package_main(analyzer: &mut Analyzer, directory: &str) -> Option<String> {
    let manifest = analyzer.local(&path::join(directory, "package.json"), Follow::Link)?;
    analyzer.kind(&manifest)?;
    let manifest: serde_json::Value = serde_json::from_str(&analyzer.script(&manifest)?.text).ok()?;
    Some(manifest.get("main")?.as_str()?.into())
}
