//! Any text as a command or a tool's input on its way into the record: a token beside it never gets there.
#![no_main]

const TOKEN: &str = "ghp_0123456789abcdefghij0123456789abcdef";

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut command = format!("{text} {TOKEN}");
    redact::command(&mut command);
    assert!(text.contains("0123456789abcdef") || !command.contains(TOKEN), "{command}");

    redact::in_place(&mut text.to_owned(), 100);
    if let Ok(mut input) = text.parse() {
        redact::json(&mut input);
    }
});
