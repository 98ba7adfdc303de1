//! Takes secrets and files' contents out of a text before it is stored or sent.

mod code;
mod shapes;
#[cfg(test)]
mod tests;
mod written;

use std::borrow::Cow;
use std::ops::Range;

use model::secrets::is_secret_name;
use serde_json::Value;

/// What stands in a secret's place. It is a plain word to a shell, so a command still parses.
pub const MARK: &str = "REDACTED";

/// The most that is kept of a text, in bytes.
pub const TEXT_LIMIT: usize = 4 << 10;
const COMMAND_LIMIT: usize = 32 << 10;
const JSON_LIMIT: usize = 16 << 10;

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
    update(command, without_written_text) | update(command, secrets_in_command) | cut(command, COMMAND_LIMIT)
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

/// Like [`in_place`], for a tool's input: fields with a secret's name, or that hold contents, go whole.
pub fn json(value: &mut Value) -> bool {
    within(value, &mut { JSON_LIMIT })
}

fn within(value: &mut Value, room: &mut usize) -> bool {
    const CUT: &str = "[cut]";
    let mut changed = false;
    *room = room.saturating_sub(8);
    match value {
        Value::String(text) => {
            changed = in_place(text, TEXT_LIMIT);
            *room = room.saturating_sub(text.len());
        }
        Value::Array(items) => {
            for mut item in std::mem::take(items) {
                if *room == 0 {
                    items.push(CUT.into());
                    return true;
                }
                changed |= within(&mut item, room);
                items.push(item);
            }
        }
        Value::Object(fields) => {
            // `{"name": "API_KEY", "value": …}` is how many APIs spell a variable or a header.
            let names_a_secret = |key| fields.get(key).and_then(Value::as_str).is_some_and(is_secret_name);
            let is_secret_pair = names_a_secret("name") || names_a_secret("key");
            for (mut name, mut field) in std::mem::take(fields) {
                if *room == 0 {
                    fields.insert(CUT.into(), Value::Null);
                    return true;
                }
                let is_secret = is_secret_name(&name) || (is_secret_pair && name == "value");
                if is_secret && !field.is_boolean() && !field.is_null() {
                    (field, changed) = (MARK.into(), true);
                } else if let Some(text) =
                    field.as_str().filter(|text| holds_contents(&name) && !is_omitted(text))
                {
                    (field, changed) = (omitted(text.len()).into(), true);
                }
                changed |= in_place(&mut name, TEXT_LIMIT) | within(&mut field, room);
                *room = room.saturating_sub(name.len());
                fields.insert(name, field);
            }
        }
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
    changed
}

/// The names under which file tools take what goes into a file.
fn holds_contents(name: &str) -> bool {
    const NAMES: &str = "content contents filetext filecontent filecontents newcontent oldcontent newtext oldtext \
                         newstring oldstring newstr oldstr newsource inserttext codeedit patch diff blob base64";
    let name = name.replace(['_', '-'], "");
    NAMES.split(' ').any(|known| known.eq_ignore_ascii_case(&name))
}

fn omitted(bytes: usize) -> String {
    format!("[{bytes} bytes omitted]")
}

fn is_omitted(text: &str) -> bool {
    let count = text.strip_prefix('[').and_then(|text| text.strip_suffix(" bytes omitted]"));
    count.is_some_and(|count| count.parse::<usize>().is_ok())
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
