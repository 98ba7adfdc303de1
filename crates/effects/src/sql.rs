//! SQL, by its tokens.

/// What each harmful statement in `text` would do, such as "drop the table users". `text` may have holes.
pub fn harms(_text: &str) -> Vec<String> {
    Vec::new()
}
