//! Works out how much of its input an `awk` program prints.

use model::secrets::{Dialect, Regex};
use model::words::listed;

use super::tokens::Token::{self, Regex as Pattern, Sign, Text, Word};
use super::tokens::{Syntax, tokens};

/// These get at the input, or at other text, without a `$`.
const READERS: &str = "getline system RT SYMTAB";
/// These change how a line is split into fields.
const RESPLITTERS: &str = "FS RS FPAT FIELDWIDTHS sub gsub gensub";

pub enum Printed {
    /// Nothing of its input, though perhaps a count of it.
    Nothing,
    /// What stands before each line's first `=`, in the lines that the mask matches if there is one.
    Names(Option<Regex>),
    Lines,
}

/// Returns what `program` prints. `separator` is the field separator that the command line sets.
pub fn printed(program: &str, separator: Option<&str>) -> Printed {
    let Some(tokens) = tokens(program, Syntax::Awk) else { return Printed::Lines };
    let (separator, tokens) = match &tokens[..] {
        [Word("BEGIN"), Sign("{"), Word("FS"), Sign("="), Text(given), Sign("}"), rest @ ..]
        | [Word("BEGIN"), Sign("{"), Word("FS"), Sign("="), Text(given), Sign(";"), Sign("}"), rest @ ..] => {
            (Some(*given), rest)
        }
        tokens => (separator, tokens),
    };
    if let Some(mask) = mask(tokens) {
        return Printed::Names(Some(mask));
    }
    let uses = |names: &str| tokens.iter().any(|token| matches!(token, Word(word) if listed(names, word)));
    if uses(READERS) || tokens.contains(&Sign("@")) || prints_whole_lines(tokens) {
        return Printed::Lines;
    }
    let fields: Vec<Option<&Token>> = (0..tokens.len())
        .filter(|&at| tokens[at] == Sign("$") && !is_only_tested(tokens, at))
        .map(|at| tokens.get(at + 1))
        .collect();
    let splits_at_equals = matches!(separator, Some("=" | "[=]" | " *= *")) && !uses(RESPLITTERS);
    if !uses("print printf") || (fields.is_empty() && !uses("gensub")) {
        Printed::Nothing
    } else if splits_at_equals && fields.iter().all(|field| *field == Some(&Word("1"))) {
        Printed::Names(None)
    } else {
        Printed::Lines
    }
}

/// Returns the expression of a program that is just `{ sub(/=.*/, "…"); print }` or the like.
fn mask(tokens: &[Token]) -> Option<Regex> {
    let [
        Sign("{"),
        Word("sub" | "gsub"),
        Sign("("),
        Pattern(pattern),
        Sign(","),
        Text(replacement),
        Sign(")"),
        rest @ ..,
    ] = tokens
    else {
        return None;
    };
    let rest: Vec<Token> = rest.iter().copied().filter(|token| *token != Sign(";")).collect();
    let only_prints = matches!(
        rest[..],
        [Sign("}"), Word("1")]
            | [Word("print"), Sign("}")]
            | [Word("print"), Sign("$"), Word("0"), Sign("}")]
    );
    Regex::parse(pattern, Dialect::Extended)
        .filter(|regex| only_prints && regex.masks(replacement, Dialect::Extended) && regex.fits_any_name())
}

/// Returns whether there is a `print` without arguments, or a pattern without an action.
fn prints_whole_lines(tokens: &[Token]) -> bool {
    let (mut depth, mut in_pattern) = (0usize, false);
    for (at, token) in tokens.iter().enumerate() {
        match token {
            Sign("{") => (depth, in_pattern) = (depth + 1, false),
            Sign("}") => depth = depth.saturating_sub(1),
            Sign(";") if in_pattern => return true,
            Sign(";") => {}
            Word("print") if lacks_arguments(&tokens[at + 1..]) => return true,
            _ => in_pattern = depth == 0,
        }
    }
    in_pattern || depth > 0
}

fn lacks_arguments(after_print: &[Token]) -> bool {
    matches!(after_print, [] | [Sign(";" | "}" | ">" | "|"), ..] | [Sign("("), Sign(")"), ..])
}

/// Returns whether the field whose `$` is at `at` is only measured or compared, so that its text goes nowhere.
fn is_only_tested(tokens: &[Token], at: usize) -> bool {
    let (before, after) = tokens.split_at(at);
    match after {
        [_, Word(_), Sign("==" | "!=" | "~" | "!~" | "?" | "&&" | "||"), ..] => true,
        [_, Word(_), Sign(")"), ..] if matches!(before, [.., Word("length" | "if"), Sign("(")]) => true,
        _ => matches!(before, [.., Sign("!")]),
    }
}
