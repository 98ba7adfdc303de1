//! What stands in the place of text that was taken out.

/// What stands in a secret's place. It is a plain word to a shell, so a command still parses.
pub const MARK: &str = "REDACTED";

/// Returns what stands in the place of a file's contents.
pub fn omitted(bytes: usize) -> String {
    format!("[{bytes} bytes omitted]")
}

pub fn is_omitted(text: &str) -> bool {
    let count = text.strip_prefix('[').and_then(|text| text.strip_suffix(" bytes omitted]"));
    count.is_some_and(|count| count.parse::<usize>().is_ok())
}
