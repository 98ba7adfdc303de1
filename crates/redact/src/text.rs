//! Redacts plain text and shell commands.

use std::borrow::Cow;
use std::ops::Range;

use crate::marks::{MARK, is_omitted, omitted};
use crate::{shapes, written};

/// The most that is kept of a text, in bytes.
pub const TEXT_LIMIT: usize = 4 << 10;
pub const MAX_COMMAND_BYTES: usize = 32 << 10;

/// `text` without the secrets that can be told by their shape or by the name before them.
pub fn secrets(text: &str) -> Cow<'_, str> {
    replace(text, shapes::find(text).into_iter().map(|secret| (secret, MARK.into())))
}

/// Takes out secrets, then cuts what is over `limit` bytes. Says whether it changed anything.
pub fn in_place(text: &mut String, limit: usize) -> bool {
    update(text, secrets) | cut(text, limit)
}

/// Like [`in_place`], for a shell command: text that it writes to a file goes too.
pub fn command(command: &mut String) -> bool {
    update(command, without_written_text)
        | update(command, secrets_in_command)
        | cut(command, MAX_COMMAND_BYTES)
}

fn without_written_text(command: &str) -> Cow<'_, str> {
    if !written::may_write_text(command) {
        return Cow::Borrowed(command);
    }
    let written::Outline { arguments, lines, pieces, .. } = written::outline(command);
    let arguments = arguments.into_iter().map(|range| (range.clone(), format!("'{}'", omitted(range.len()))));
    let lines = lines.into_iter().map(|range| (range.clone(), omitted(range.len()) + "\n"));
    let pieces = pieces.into_iter().map(|range| (range.clone(), omitted(range.len())));
    let mut changes: Vec<_> = arguments.chain(lines).chain(pieces).collect();
    changes.retain(|(range, _)| {
        command.get(range.clone()).is_some_and(|it| !is_omitted(it.trim_matches(['\'', '\n'])))
    });
    changes.sort_by_key(|(range, _)| range.start);
    replace(command, changes)
}

/// Like [`secrets`], but each ends with its shell word, so that an odd quote cannot hide the next command.
pub fn secrets_in_command(command: &str) -> Cow<'_, str> {
    let mut secrets = shapes::find(command);
    if secrets.iter().any(|secret| command[secret.clone()].contains([' ', '\n', ';', '|', '&'])) {
        let words = written::outline(command).words;
        let mut uncovered = Vec::new();
        for secret in &mut secrets {
            let word = words[..words.partition_point(|word| word.start <= secret.start)].last();
            if let Some(word) = word.filter(|word| word.contains(&secret.start) && word.end < secret.end) {
                // What is given back may hold secrets of its own.
                let within = shapes::find(&command[word.end..secret.end]).into_iter();
                uncovered.extend(within.map(|found| word.end + found.start..word.end + found.end));
                secret.end = word.end - usize::from(command[..word.end].ends_with(['"', '\'']));
            }
        }
        secrets.extend(uncovered);
        secrets.sort_by_key(|secret| secret.start);
    }
    replace(command, secrets.into_iter().map(|secret| (secret, MARK.into())))
}

fn cut(text: &mut String, limit: usize) -> bool {
    if text.len() <= limit {
        return false;
    }
    // The end of a long command is often where it acts.
    let cut = text.floor_char_boundary(limit * 3 / 4)..text.ceil_char_boundary(text.len() - limit / 5);
    text.replace_range(cut.clone(), &format!("[{} bytes cut]", cut.len()));
    true
}

fn update(text: &mut String, change: impl Fn(&str) -> Cow<'_, str>) -> bool {
    let Cow::Owned(changed) = change(text) else { return false };
    *text = changed;
    true
}

/// `changes` are in order. One that overlaps an earlier one is left out.
fn replace(text: &str, changes: impl IntoIterator<Item = (Range<usize>, String)>) -> Cow<'_, str> {
    let (mut result, mut done) = (String::new(), 0);
    for (range, with) in changes {
        if let Some(before) = text.get(done..range.start).filter(|_| text.is_char_boundary(range.end)) {
            result.push_str(before);
            result.push_str(&with);
            done = range.end;
        }
    }
    if done == 0 { Cow::Borrowed(text) } else { Cow::Owned(result + &text[done..]) }
}
