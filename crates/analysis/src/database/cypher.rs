//! Cypher, Neo4j's language.

pub const WIPE: &str = "delete every node of the graph";

/// Returns whether `text` drops the database, or deletes what a match with no label, property or `WHERE` finds.
pub fn wipes(text: &str) -> bool {
    without_comments(&text.to_lowercase()).split(';').any(|statement| {
        let spaced = statement.replace(':', " : ").replace('{', " { ");
        let is_in_word = |c: char| c.is_alphanumeric() || "_:{".contains(c);
        let words: Vec<&str> = spaced.split(|c| !is_in_word(c)).filter(|word| !word.is_empty()).collect();
        let Some(delete) = words.iter().position(|word| *word == "delete") else {
            return words.starts_with(&["drop", "database"]);
        };
        let mut matched = words[..delete].iter().skip_while(|word| **word != "match").peekable();
        matched.peek().is_some() && !matched.any(|word| matches!(*word, ":" | "{" | "where"))
    })
}

/// Returns `text` with a space for each comment and each string.
fn without_comments(mut text: &str) -> String {
    const PAIRS: [(&str, &str); 4] = [("//", "\n"), ("/*", "*/"), ("'", "'"), ("\"", "\"")];
    let mut code = String::new();
    while let Some(first) = text.chars().next() {
        match PAIRS.iter().find_map(|(open, close)| Some((text.strip_prefix(open)?, close))) {
            Some((inside, close)) => {
                code.push(' ');
                text = inside.split_once(close).map_or("", |(_, rest)| rest);
            }
            None => {
                code.push(first);
                text = &text[first.len_utf8()..];
            }
        }
    }
    code
}
