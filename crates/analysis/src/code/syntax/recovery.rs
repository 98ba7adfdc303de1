//! Reads what can be read of Python or JavaScript that does not parse.
//!
//! A hole parses as a name, but the shell may have put whole statements there, or nothing. So the hole at an
//! error is taken out, and the text is parsed again. An error that no hole explains may be syntax that is newer
//! than the parser, or a command of a console, so the token at fault is skipped.

use std::ops::Range;

use super::holes;
use super::tree::Node;

/// A text is parsed at most this often.
const MAX_ATTEMPTS: usize = 16;

/// What a parser makes of a text.
pub struct Parsed {
    /// `None` where the parser has given up.
    pub tree: Option<Node>,
    /// Where the first error that matters is.
    pub error: Option<Range<usize>>,
}

pub struct Lowered {
    pub tree: Node,
    /// Where this is false, what the holes hold decides how the rest is read.
    pub is_complete: bool,
}

/// Lowers `source`. A `console` runs each statement by itself, so an error does not stop the others.
pub fn lower(source: &str, parse: fn(&str) -> Parsed, is_console: bool) -> Lowered {
    let mut text = holes::mask(source).into_owned();
    let first = parse(&text);
    let mut error = first.error.clone();
    for _ in 0..MAX_ATTEMPTS {
        let Some(hole) = error.as_ref().and_then(|error| holes::last_before(&text, error.end)) else { break };
        text.replace_range(hole, "");
        match parse(&text) {
            Parsed { tree: Some(tree), error: None } => return Lowered { tree, is_complete: true },
            again => error = again.error,
        }
    }
    let masked = holes::mask(source);
    let is_known = model::value::is_known(source);
    let tree = match first.tree {
        Some(tree) => tree,
        None if is_known && !is_console && first.error.is_some_and(|error| ends_too_soon(&masked, error)) => {
            Node::NOTHING
        }
        None => skip_errors(&masked, parse),
    };
    Lowered { tree, is_complete: error.is_none() || is_known }
}

/// Returns whether the error is that the text, a statement or a bracket ends too soon. New syntax never begins
/// like that, so every version of the interpreter refuses the whole text.
fn ends_too_soon(text: &str, error: Range<usize>) -> bool {
    matches!(text.get(error).map(str::trim), Some("" | ";" | ")" | "]" | "}"))
}

/// Lowers `source` without the tokens at fault. Failing that, it keeps each statement that parses by itself.
fn skip_errors(source: &str, parse: fn(&str) -> Parsed) -> Node {
    let mut text = source.to_owned();
    for _ in 0..MAX_ATTEMPTS {
        match parse(&text) {
            Parsed { tree: Some(tree), .. } => return tree,
            Parsed { error: Some(error), .. }
                if text.get(error.clone()).is_some_and(|token| !token.trim().is_empty()) =>
            {
                text.replace_range(error, " ");
            }
            _ => break,
        }
    }
    Node::Block(source.split(['\n', ';']).filter_map(|statement| parse(statement).tree).collect())
}
