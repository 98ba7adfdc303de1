//! `sed`.

use model::secrets::Dialect;
use model::{Gap, value};

use super::sed_script::{Kept, Script, SideEffect};
use super::streams::{edit_in_place, input, without_values};
use crate::analyzer::{Analyzer, Call};
use crate::options::{Options, Syntax};
use crate::programs::flags::likeliest;

const IN_PLACE: &str = "-i -I --in-place";
const SYNTAX: Syntax = Syntax::new(
    "-n -E -r -s -u -z -a -b --quiet --silent --regexp-extended --separate --unbuffered --null-data --binary \
     --in-place --follow-symlinks --posix --debug --sandbox",
    "-e --expression -f --file -l --line-length",
)
.with_optional("-i -I");

/// Returns whether `word`, as an option of `sed`, makes it edit its files in place.
pub fn is_sed_in_place_flag(word: &str) -> bool {
    word.starts_with('-') && backup_suffix(&likeliest(&[word.to_owned()], SYNTAX)).is_some()
}

/// Returns the suffix of the copy that an edit in place keeps, which is empty where it keeps none.
fn backup_suffix<'w>(options: &Options<'w>) -> Option<&'w str> {
    options.attached(IN_PLACE).or(options.has(IN_PLACE).then_some(""))
}

pub fn sed(analyzer: &mut Analyzer, call: &Call) -> String {
    let mut options = likeliest(call.arguments, SYNTAX);
    let mut suffix = backup_suffix(&options);
    let mut pieces: Vec<&str> = options.values("-e --expression").collect();
    let is_inline = pieces.is_empty() && !options.has("-f --file");
    // On macOS the suffix is a word of its own. No script begins with a dot.
    if let (Some(""), [first, rest @ ..]) = (suffix, &options.operands[..])
        && rest.len() > usize::from(is_inline)
        && (first.is_empty() || (is_inline && first.starts_with('.')))
    {
        suffix = Some(options.operands.remove(0));
    }
    pieces.extend(options.operand(0).filter(|_| is_inline));
    let files = options.operands_from(usize::from(is_inline));
    let mut source = pieces.join("\n");
    for file in options.values("-f --file") {
        let text = input(analyzer, call, &[file]);
        source = source + "\n" + &analyzer.read_in(&text);
    }
    let dialect = if options.has("-E -r --regexp-extended") { Dialect::Extended } else { Dialect::Basic };
    let script = Script::parse(&source, dialect);
    let quiet = options.has("-n --quiet --silent") || source.starts_with("#n\n");
    let printed = script.as_ref().map(|script| script.printed(quiet));
    let kept = printed.as_ref().map_or(Kept::Scrambled, |printed| printed.kept);
    let side_effects = script.as_ref().map_or(&[][..], |script| &script.side_effects);

    if let Some(suffix) = suffix {
        let added = perform(analyzer, call, side_effects, "");
        edit_in_place(analyzer, files, suffix, kept == Kept::Nothing);
        if analyzer.secrets_in(&added).next().is_some() {
            files.iter().for_each(|file| analyzer.append(file, &added));
        }
        return String::new();
    }
    let text = input(analyzer, call, files);
    let shown = match kept {
        Kept::Nothing => value::unknown(),
        Kept::Name => without_values(analyzer, &text, &printed.map_or(Vec::new(), |printed| printed.masks)),
        Kept::Line => value::opaque_tainted(&text),
        Kept::Scrambled => analyzer.scrambled(&text),
    };
    value::opaque_tainted(&(shown + &perform(analyzer, call, side_effects, &text)))
}

/// Reports what a script does besides printing its input `text`, and returns what that adds to the output.
fn perform(analyzer: &mut Analyzer, call: &Call, side_effects: &[SideEffect], text: &str) -> String {
    let mut added = String::new();
    for side_effect in side_effects {
        match side_effect {
            SideEffect::Reads(file) => added += &input(analyzer, call, &[file]),
            SideEffect::Writes(file) => analyzer.write(file, &value::opaque_tainted(text)),
            SideEffect::Runs(command) => added += &analyzer.shell(command, call),
            SideEffect::RunsLine => analyzer.gap(Gap::Code("a line that sed has built")),
        }
    }
    added
}
