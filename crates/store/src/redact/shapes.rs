//! Finds secrets in one pass over a text's words, with no pattern to compile.

use std::ops::Range;

pub fn is_secret_name(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    ["token", "secret", "password", "api_key", "authorization"].iter().any(|end| name.ends_with(end))
}

pub fn find(text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    let mut start = 0;
    for word in text.split(' ') {
        if let Some((name, _)) = word.split_once('=').filter(|(name, _)| is_secret_name(name)) {
            found.push(start + name.len() + 1..start + word.len());
        }
        start += word.len() + 1;
    }
    found
}
