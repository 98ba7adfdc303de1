//! Text that is only partly known.
//!
//! A value is a plain string in which characters of Unicode's last private-use plane are *holes*.
//! Holes survive joining, quoting and being parsed again, so `bash -c "rm -r $dir/x"` needs no second
//! representation. Besides the fixed holes there are *tags*: numbered holes whose meaning the
//! analysis keeps, such as "the contents of `.env`".

use std::borrow::Cow;

/// Any text, or none.
pub const UNKNOWN: char = '\u{100000}';
/// Some text without a slash, such as a number or one file's name.
pub const NAME: char = '\u{100001}';
/// A name that nothing has yet, such as `mktemp` picks.
pub const FRESH: char = '\u{100002}';
/// The id of a process that this very command started.
pub const JOB: char = '\u{100003}';

const FIRST_TAG: u32 = 0x10_0010;
/// Every hole begins with this byte in UTF-8, and nothing else does.
const LEAD_BYTE: u8 = 0xF4;

pub fn unknown() -> String {
    UNKNOWN.into()
}

pub fn is_hole(c: char) -> bool {
    c >= UNKNOWN
}

/// Returns whether `c` is a hole that leaves open which path is meant. A fresh name means one path.
pub fn is_open(c: char) -> bool {
    is_hole(c) && c != FRESH && c != JOB
}

pub fn is_known(text: &str) -> bool {
    memchr::memchr(LEAD_BYTE, text.as_bytes()).is_none()
}

/// Returns the hole for the analysis's entry `index`; `None` once the plane is used up.
pub fn tag(index: usize) -> Option<char> {
    char::from_u32(FIRST_TAG.checked_add(u32::try_from(index).ok()?)?)
}

pub fn tag_index(hole: char) -> Option<usize> {
    u32::from(hole).checked_sub(FIRST_TAG).map(|index| index as usize)
}

pub fn holes(text: &str) -> impl Iterator<Item = char> {
    memchr::memchr_iter(LEAD_BYTE, text.as_bytes()).filter_map(|at| text[at..].chars().next())
}

pub fn tags(text: &str) -> impl Iterator<Item = usize> {
    holes(text).filter_map(tag_index)
}

/// Unknown text made from `text`. Its tags stay, so that a secret is still a secret after `base64`.
pub fn opaque_tainted(text: &str) -> String {
    let mut kept: Vec<char> = holes(text).filter(|&hole| tag_index(hole).is_some()).collect();
    kept.sort_unstable();
    kept.dedup();
    std::iter::once(UNKNOWN).chain(kept).collect()
}

/// Turns outside text into a value. A character in it that looks like a hole is spelled by its bytes,
/// as it is in a [path](crate::bytes).
pub fn from_text(text: &str) -> Cow<'_, str> {
    if is_known(text) { Cow::Borrowed(text) } else { crate::bytes::escape_where(text, is_hole) }
}

/// Returns a value as people read it, with `…` for each run of holes.
pub fn display(text: &str) -> Cow<'_, str> {
    if is_known(text) {
        return Cow::Borrowed(text);
    }
    let mut shown: Vec<char> = text.chars().map(|c| if is_hole(c) { '…' } else { c }).collect();
    shown.dedup_by(|a, b| *a == '…' && *b == '…');
    Cow::Owned(shown.into_iter().collect())
}

/// `text` as one shell word.
pub fn quote(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

/// A command's words as a person would type them: quoted only where they need it.
pub fn line(words: &[impl AsRef<str>]) -> String {
    let typed = |(index, word): (usize, &str)| {
        // At the start, a word with `=` would be an assignment.
        let is_plain =
            |c: char| c.is_alphanumeric() || is_hole(c) || "-_./:,+@".contains(c) || (c == '=' && index > 0);
        if !word.is_empty() && word.chars().all(is_plain) { word.into() } else { quote(word) }
    };
    words.iter().map(AsRef::as_ref).enumerate().map(typed).collect::<Vec<String>>().join(" ")
}
