//! Lists of words that are written as one string, such as `"-o --output"`.

/// Returns whether `word` is one of the words of `list`.
pub fn listed(list: &str, word: &str) -> bool {
    !word.is_empty() && list.split(' ').any(|item| item == word)
}
