//! What a client's line is. It is forwarded byte for byte, so a line that a server could read in another
//! way than we do counts as malformed.

use std::collections::BTreeSet;
use std::{fmt, io};

use hosts::Malformed;
use hosts::input::Object;
use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::{Value, json};

const CALL: &str = "tools/call";
const MAX_SEARCH_BYTES: u64 = 128 << 20;
const PARSE_ERROR: i32 = -32700;
pub const INVALID_REQUEST: i32 = -32600;
const INVALID_PARAMS: i32 = -32602;

pub enum Message {
    Call {
        id: Value,
        name: String,
        arguments: Value,
    },
    /// The client no longer wants an answer to this request.
    Cancel(Value),
    Other,
}

/// Returns the message, or the error to answer it with.
pub fn read(line: &[u8]) -> Result<Message, Value> {
    let unreadable = |problem: &dyn fmt::Display| error(&Value::Null, PARSE_ERROR, problem);
    // Only JSON's own white space: at a form feed, too, some servers end a line.
    let text =
        str::from_utf8(line).map_err(|problem| unreadable(&problem))?.trim_matches([' ', '\t', '\r', '\n']);
    if text.contains('\r') {
        return Err(unreadable(&"a carriage return inside a message, at which some servers end a line"));
    }
    serde_json::from_str::<Unambiguous>(text).map_err(|problem| unreadable(&problem))?;
    let Ok(batch) = serde_json::from_str::<Vec<Object>>(text) else {
        let message =
            Object::parse(text).map_err(|_| error(&Value::Null, INVALID_REQUEST, &"not a message"))?;
        return single(&message).map_err(|problem| error(&id(&message), INVALID_PARAMS, &problem));
    };
    if batch.iter().all(|message| matches!(single(message), Ok(Message::Other))) {
        return Ok(Message::Other);
    }
    let problem = "a batch may not hold tool calls or cancellations: send each by itself";
    Err(batch.iter().map(|message| error(&id(message), INVALID_REQUEST, &problem)).collect())
}

fn single(message: &Object) -> Result<Message, Malformed> {
    spelled_exactly(message, &["method", "params"])?;
    match message.optional("method")?.as_deref() {
        Some(CALL) => {
            let params = message.object("params")?;
            spelled_exactly(&params, &["name", "arguments"])?;
            let id = Some(id(message)).filter(|id| !id.is_null()).ok_or(Malformed::Missing("id"))?;
            let arguments = params.get("arguments", "an object")?.map_or_else(|| json!({}), Value::Object);
            Ok(Message::Call { id, name: params.text("name")?, arguments })
        }
        Some("notifications/cancelled") => {
            Ok(Message::Cancel(message.object("params")?.get("requestId", "an id")?.unwrap_or_default()))
        }
        Some(method) if method.trim().eq_ignore_ascii_case(CALL) => {
            Err(Malformed::Invalid("method", "spelled right"))
        }
        None if !message.has("id") && !message.has("error") => Err(Malformed::Missing("method")),
        _ => Ok(Message::Other),
    }
}

/// Go's JSON reader takes `Method` for `method`.
fn spelled_exactly(object: &Object, keys: &[&'static str]) -> Result<(), Malformed> {
    let has_variant =
        |key: &&&str| object.keys().any(|other| other != **key && other.to_uppercase() == key.to_uppercase());
    keys.iter().find(has_variant).map_or(Ok(()), |key| Err(Malformed::Invalid(key, "spelled right")))
}

fn id(message: &Object) -> Value {
    message.get("id", "an id").ok().flatten().unwrap_or_default()
}

/// Returns the id of a message that is too large to hold, so that its sender is not left waiting. It may come last.
pub fn id_of_long(message: impl io::Read) -> Value {
    #[derive(serde::Deserialize)]
    struct Envelope {
        id: Value,
    }
    let message = io::BufReader::new(message.take(MAX_SEARCH_BYTES));
    serde_json::from_reader(message).map(|envelope: Envelope| envelope.id).unwrap_or_default()
}

pub fn error(id: &Value, code: i32, problem: &dyn fmt::Display) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": format!("shutgate: not forwarded: {problem}")}})
}

/// A tool's error and not the protocol's, so that the model gets to read it.
pub fn refusal(id: &Value, reason: &str) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "result": {
        "content": [{"type": "text", "text": reason}], "isError": true, "resultType": "complete",
    }})
}

/// JSON in which no object has a key twice. Readers differ on which of the two counts.
struct Unambiguous;

impl<'de> Deserialize<'de> for Unambiguous {
    fn deserialize<D: Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
        json.deserialize_any(Self)
    }
}

macro_rules! accept {
    ($($visit:ident($($kind:ty)?)),*) => {
        $(fn $visit<E>(self $(, _: $kind)?) -> Result<Self, E> { Ok(self) })*
    };
}

impl<'de> Visitor<'de> for Unambiguous {
    type Value = Self;

    accept!(visit_unit(), visit_bool(bool), visit_i64(i64), visit_u64(u64), visit_f64(f64), visit_str(&str));

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("JSON")
    }

    fn visit_seq<S: SeqAccess<'de>>(self, mut items: S) -> Result<Self, S::Error> {
        while items.next_element::<Self>()?.is_some() {}
        Ok(self)
    }

    fn visit_map<M: MapAccess<'de>>(self, mut members: M) -> Result<Self, M::Error> {
        let mut keys = BTreeSet::new();
        while let Some((key, Self)) = members.next_entry::<String, Self>()? {
            if !keys.insert(key) {
                return Err(de::Error::custom("an object has a key twice"));
            }
        }
        Ok(self)
    }
}
