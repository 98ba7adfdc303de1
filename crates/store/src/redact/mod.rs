//! Takes secrets and files' contents out of a text before it is stored or sent.

mod shapes;

use std::borrow::Cow;
use std::ops::Range;

use serde_json::Value;

/// What stands in a secret's place. It is a plain word to a shell, so a command still parses.
pub const MARK: &str = "REDACTED";

/// The most that is kept of a text, in bytes.
pub const TEXT_LIMIT: usize = 4 << 10;
const COMMAND_LIMIT: usize = 32 << 10;
const JSON_LIMIT: usize = 16 << 10;

/// `text` without the secrets that can be told by their shape or by the name before them.
pub fn secrets(text: &str) -> Cow<'_, str> {
    replace(text, &shapes::find(text), |_| MARK.into())
}

/// Takes out secrets, then cuts what is over `limit` bytes. Says whether it changed anything.
pub fn in_place(text: &mut String, limit: usize) -> bool {
    let redacted = update(text, secrets);
    if text.len() <= limit {
        return redacted;
    }
    // The end of a long command is often where it acts.
    let cut = text.floor_char_boundary(limit * 3 / 4)..text.ceil_char_boundary(text.len() - limit / 5);
    text.replace_range(cut.clone(), &format!("[{} bytes cut]", cut.len()));
    true
}

/// Like [`in_place`], for a shell command.
pub fn command(command: &mut String) -> bool {
    in_place(command, COMMAND_LIMIT)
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
            let names_a_secret =
                |key| fields.get(key).and_then(Value::as_str).is_some_and(shapes::is_secret_name);
            let is_secret_pair = names_a_secret("name") || names_a_secret("key");
            for (mut name, mut field) in std::mem::take(fields) {
                if *room == 0 {
                    fields.insert(CUT.into(), Value::Null);
                    return true;
                }
                let is_secret = shapes::is_secret_name(&name) || (is_secret_pair && name == "value");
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

/// `ranges` are in order and apart.
fn replace<'a>(text: &'a str, ranges: &[Range<usize>], with: impl Fn(&str) -> String) -> Cow<'a, str> {
    if ranges.is_empty() {
        return Cow::Borrowed(text);
    }
    let (mut result, mut done) = (String::new(), 0);
    for range in ranges {
        if let (Some(before), Some(inside)) = (text.get(done..range.start), text.get(range.clone())) {
            result.push_str(before);
            result.push_str(&with(inside));
            done = range.end;
        }
    }
    result.push_str(&text[done..]);
    Cow::Owned(result)
}
