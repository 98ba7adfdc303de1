//! Shows file names, which may hold any bytes.

use model::bytes;
use store::text;

/// Returns `text` on one line. A byte that is not UTF-8 is written as `\xe9`, so no two names look alike.
pub fn shown(text: &str) -> String {
    let bytes = bytes::decode(text);
    bytes
        .utf8_chunks()
        .map(|chunk| format!("{}{}", text::visible(chunk.valid()), chunk.invalid().escape_ascii()))
        .collect()
}
