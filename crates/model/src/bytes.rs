//! Carries any bytes in a string, so that a path that is not UTF-8 keeps its exact name.
//!
//! A byte that is no part of valid UTF-8 becomes one private-use character, as in Python's
//! `surrogateescape`. A real character that could be mistaken for such an escape, or for a value's hole,
//! is spelled by its escaped bytes. So [`decode`] always gives back exactly what [`encode`] was given.

use std::borrow::Cow;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};

/// The byte `b`, which is never ASCII, is the character `ESCAPE_BASE + b`.
const ESCAPE_BASE: u32 = 0xF_FF00;
const FIRST_RESERVED: char = '\u{FFF80}';
/// Every reserved character begins with one of these bytes in UTF-8.
const LEAD_BYTES: (u8, u8) = (0xF3, 0xF4);

/// Returns `bytes` as a string. Ordinary UTF-8 is unchanged.
pub fn encode(bytes: &[u8]) -> Cow<'_, str> {
    if let Ok(text) = str::from_utf8(bytes)
        && memchr::memchr2(LEAD_BYTES.0, LEAD_BYTES.1, bytes).is_none()
    {
        return Cow::Borrowed(text);
    }
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text += &escape_where(chunk.valid(), |c| c >= FIRST_RESERVED);
        text.extend(chunk.invalid().iter().copied().map(escape));
    }
    Cow::Owned(text)
}

/// Returns the bytes that `text` stands for.
pub fn decode(text: &str) -> Cow<'_, [u8]> {
    if memchr::memchr(LEAD_BYTES.0, text.as_bytes()).is_none() {
        return Cow::Borrowed(text.as_bytes());
    }
    let mut bytes = Vec::with_capacity(text.len());
    for c in text.chars() {
        match u32::from(c).checked_sub(ESCAPE_BASE).map(u8::try_from) {
            Some(Ok(byte)) if c >= FIRST_RESERVED => bytes.push(byte),
            _ => bytes.extend_from_slice(c.encode_utf8(&mut [0; 4]).as_bytes()),
        }
    }
    Cow::Owned(bytes)
}

/// Returns a name or a path that came from the system as a string.
pub fn from_os(name: impl AsRef<OsStr>) -> String {
    encode(name.as_ref().as_bytes()).into_owned()
}

/// Returns `path` as the system spells it. Every path goes through this on its way to a system call.
pub fn to_os(path: &str) -> Cow<'_, OsStr> {
    match decode(path) {
        Cow::Borrowed(bytes) => Cow::Borrowed(OsStr::from_bytes(bytes)),
        Cow::Owned(bytes) => Cow::Owned(OsString::from_vec(bytes)),
    }
}

/// Returns `text` for people to read, with `\u{fffd}` for what is not UTF-8.
pub fn lossy(text: &str) -> Cow<'_, str> {
    match decode(text) {
        Cow::Borrowed(_) => Cow::Borrowed(text),
        Cow::Owned(bytes) => Cow::Owned(String::from_utf8_lossy(&bytes).into_owned()),
    }
}

/// Spells each character that `is_reserved` picks by its escaped bytes.
pub(crate) fn escape_where(text: &str, is_reserved: impl Fn(char) -> bool) -> Cow<'_, str> {
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        if is_reserved(c) {
            escaped.extend(c.encode_utf8(&mut [0; 4]).bytes().map(escape));
        } else {
            escaped.push(c);
        }
    }
    Cow::Owned(escaped)
}

/// Returns the character that stands for `byte`, which is not ASCII.
pub fn escape(byte: u8) -> char {
    char::from_u32(ESCAPE_BASE + u32::from(byte)).unwrap_or(char::REPLACEMENT_CHARACTER)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_bytes_come_back_exactly_and_hold_no_hole() {
        let pieces: [&[u8]; 7] = [
            b"a/",
            b"\xe9",
            b"\xf3",
            "é".as_bytes(),
            "\u{fffe9}".as_bytes(),
            "\u{100001}".as_bytes(),
            b"\xf4\x80",
        ];
        for number in 0..7_usize.pow(4) {
            let bytes = [1, 7, 49, 343].map(|place| pieces[number / place % 7]).concat();
            assert_eq!(decode(&encode(&bytes)), bytes);
            assert!(crate::value::is_known(&encode(&bytes)));
        }
        assert_eq!(encode("café".as_bytes()), "café");
        assert_eq!(lossy(&encode(b"caf\xe9")), "caf\u{fffd}");
    }
}
