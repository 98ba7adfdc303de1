//! Redacts a tool's input.

use model::secrets::is_secret_name;
use serde_json::Value;

use crate::marks::{MARK, is_omitted, omitted};
use crate::text::{TEXT_LIMIT, in_place};

pub const MAX_JSON_BYTES: usize = 16 << 10;

/// Like [`in_place`], for a tool's input: fields with a secret's name, or that hold contents, go whole.
pub fn json(value: &mut Value) -> bool {
    within(value, &mut { MAX_JSON_BYTES })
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

/// Returns the names under which file tools take what goes into a file.
fn holds_contents(name: &str) -> bool {
    const NAMES: &str = "content contents filetext filecontent filecontents newcontent oldcontent newtext oldtext \
                         newstring oldstring newstr oldstr newsource inserttext codeedit patch diff blob base64";
    let name = name.replace(['_', '-'], "");
    NAMES.split(' ').any(|known| known.eq_ignore_ascii_case(&name))
}
