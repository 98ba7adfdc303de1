//! One line of a transcript, for both of its readers.

use serde_json::Value;

/// Parses `line` if it holds one of `markers`. Most rows are large and of no interest, and the search is
/// far cheaper than the parse. A line that is torn or is no JSON is no row.
pub fn parse(line: &[u8], markers: &[&str]) -> Option<Value> {
    let line = str::from_utf8(line).ok().filter(|line| markers.iter().any(|marker| line.contains(marker)))?;
    serde_json::from_str(line.trim_start_matches('\u{feff}')).ok()
}

/// Returns the items of a list. Any other value has none.
pub fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}
