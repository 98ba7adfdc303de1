//! Any line from an MCP client: what the proxy would forward unjudged holds no tool call for another JSON reader,
//! and the call that it judges is the one that such a reader finds.
#![no_main]

use gate::mcp::message::{self, Message};
use serde_json::{Value, json};

/// As a reader that ignores case finds it.
fn is_call(message: &Value) -> bool {
    let says = |text: &str, word: &str| text.trim().to_uppercase() == word;
    let mut members = message.as_object().into_iter().flatten();
    members.any(|(key, value)| {
        key.to_uppercase() == "METHOD" && value.as_str().is_some_and(|it| says(it, "TOOLS/CALL"))
    })
}

libfuzzer_sys::fuzz_target!(|line: &[u8]| {
    message::id_of_long(line);
    let plain = serde_json::from_slice::<Value>(line);
    match message::read(line) {
        Err(answer) => assert!(answer["error"].is_object() || answer[0]["error"].is_object(), "{answer}"),
        Ok(Message::Call { id, name, arguments }) => {
            let plain = plain.unwrap();
            let given = Some(&plain["params"]["arguments"]).filter(|it| !it.is_null());
            assert!(is_call(&plain) && id == plain["id"] && name == plain["params"]["name"]);
            assert_eq!(&arguments, given.unwrap_or(&json!({})));
        }
        Ok(Message::Cancel(_) | Message::Other) => {
            let plain = plain.unwrap();
            assert!(!plain.as_array().into_iter().flatten().chain([&plain]).any(is_call));
        }
    }
});
