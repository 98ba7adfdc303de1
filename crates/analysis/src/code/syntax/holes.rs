//! Holes spelled as names, so that code parses wherever the shell has put one.

use std::borrow::Cow;
use std::ops::Range;

use model::value;

/// A letter to every parser, from a script that no code is written in.
const MARK: char = '\u{10000}';
const DIGITS: usize = 6;

pub fn mask(source: &str) -> Cow<'_, str> {
    if value::is_known(source) {
        return source.into();
    }
    let spell = |c: char| if value::is_hole(c) { format!("{MARK}{:x}", u32::from(c)) } else { c.into() };
    source.chars().map(spell).collect()
}

/// Returns the last hole of a masked text that begins by `end` and stands where a statement could, with the
/// blanks after it. Any other hole is a value, and taking it out would change which one.
pub fn last_before(text: &str, end: usize) -> Option<Range<usize>> {
    let begins_statement = |at: &usize| {
        let before = text[..*at].trim_end_matches([' ', '\t']);
        before.is_empty() || before.ends_with(['\n', ';', '{', '}'])
    };
    let holes = text.match_indices(MARK).map(|(at, _)| at).take_while(|at| *at <= end);
    let start = holes.filter(begins_statement).last()?;
    let rest = text.get(start + MARK.len_utf8() + DIGITS..)?.trim_start_matches([' ', '\t']);
    Some(start..text.len() - rest.len())
}

pub fn unmask(text: &str) -> String {
    let mut pieces = text.split(MARK);
    let mut plain = String::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        let (digits, rest) = piece.split_at_checked(DIGITS).unwrap_or(("", piece));
        plain.push(u32::from_str_radix(digits, 16).ok().and_then(char::from_u32).unwrap_or(value::UNKNOWN));
        plain.push_str(rest);
    }
    plain
}
