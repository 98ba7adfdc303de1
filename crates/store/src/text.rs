//! Text for people: names, counts and times in words.
//!
//! [`visible`] makes untrusted text safe to show: nothing in it can move a cursor, hide or reorder what is read.

use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::borrow::Cow;

/// `text` on one line, with control and invisible characters written as escapes.
pub fn visible(text: &str) -> Cow<'_, str> {
    escape(text, is_hidden)
}

/// Like [`visible`], but line breaks and tabs stay.
pub fn visible_lines(text: &str) -> Cow<'_, str> {
    escape(text, |c| is_hidden(c) && !matches!(c, '\n' | '\t'))
}

fn is_hidden(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61c}' | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{2069}')
        || matches!(c, '\u{feff}' | '\u{e0000}'..='\u{e007f}')
}

fn escape(text: &str, hidden: impl Fn(char) -> bool) -> Cow<'_, str> {
    if !text.chars().any(&hidden) {
        return Cow::Borrowed(text);
    }
    let mut shown = String::with_capacity(text.len() + 8);
    for c in text.chars() {
        if hidden(c) { shown.extend(c.escape_default()) } else { shown.push(c) }
    }
    Cow::Owned(shown)
}

/// Returns the name under which a verdict, an outcome or a kind is stored.
pub fn name(value: impl Serialize) -> String {
    serde_json::to_value(value).ok().and_then(|name| name.as_str().map(Into::into)).unwrap_or_default()
}

/// Parses what [`name`] returns. Its error lists the names that there are.
pub fn parse_name<T: DeserializeOwned>(name: &str) -> Result<T, String> {
    let name = name.trim().to_lowercase().replace('-', "_");
    serde_json::from_value(name.into())
        .map_err(|error| error.to_string().replace("unknown variant", "there is no"))
}

/// `2026-05-01 14:30:00`, in this machine's time zone.
pub fn local_time(time: Timestamp) -> String {
    time.to_zoned_datetime(TimeZone::system()).strftime("%Y-%m-%d %H:%M:%S").to_string()
}

/// At most `limit` characters of `text`.
pub fn shorten(text: &str, limit: usize) -> String {
    if text.chars().nth(limit).is_none() {
        return text.into();
    }
    text.chars().take(limit.saturating_sub(1)).chain(['…']).collect()
}

/// `1 call`, `2 calls`.
pub fn count(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_and_reordering_marks_are_shown() {
        assert_eq!(visible("a\x1b[2K\n\u{202e}é"), "a\\u{1b}[2K\\n\\u{202e}é");
        assert_eq!(visible_lines("a\r\n\tb"), "a\\r\n\tb");
    }
}
