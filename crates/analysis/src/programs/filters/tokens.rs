//! Splits an `awk` program or a `jq` filter into tokens.

use model::value;

const PAIRS: [&str; 11] = ["==", "!=", "<=", ">=", "&&", "||", "!~", "//", "|=", "+=", ".."];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Token<'t> {
    /// A name or a number.
    Word(&'t str),
    /// A string, without its quotes and with its escapes as written.
    Text(&'t str),
    /// A regular expression, without its slashes.
    Regex(&'t str),
    Sign(&'t str),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    /// Has regular expressions between slashes, and a line break means `;`.
    Awk,
    Jq,
}

/// Returns the tokens of `source`, unless a part of it is unknown or a string has no end.
pub fn tokens(source: &str, syntax: Syntax) -> Option<Vec<Token<'_>>> {
    let (mut tokens, mut rest) = (Vec::new(), Some(source).filter(|source| value::is_known(source))?);
    let is_awk = syntax == Syntax::Awk;
    while let Some(first) = rest.chars().next() {
        let length = match first {
            '#' => rest.find('\n').unwrap_or(rest.len()),
            '\n' if is_awk => {
                tokens.push(Token::Sign(";"));
                1
            }
            _ if first.is_ascii_whitespace() => 1,
            '"' => {
                let text = quoted(rest, '"')?;
                tokens.push(Token::Text(text));
                text.len() + 2
            }
            '/' if is_awk && !tokens.last().is_some_and(ends_value) => {
                let pattern = quoted(rest, '/')?;
                tokens.push(Token::Regex(pattern));
                pattern.len() + 2
            }
            _ if is_word(first) => {
                let in_number = |c: char| c == '.' && first.is_ascii_digit();
                let length = rest.find(|c| !is_word(c) && !in_number(c)).unwrap_or(rest.len());
                tokens.push(Token::Word(&rest[..length]));
                length
            }
            _ => {
                let length =
                    if PAIRS.iter().any(|pair| rest.starts_with(pair)) { 2 } else { first.len_utf8() };
                tokens.push(Token::Sign(&rest[..length]));
                length
            }
        };
        rest = &rest[length..];
    }
    Some(tokens)
}

fn is_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// Returns whether a slash after `token` divides.
fn ends_value(token: &Token) -> bool {
    !matches!(token, Token::Sign(sign) if !matches!(*sign, ")" | "]" | "+" | "-"))
}

/// Returns what stands between the `quote` that `text` begins with and the next one.
fn quoted(text: &str, quote: char) -> Option<&str> {
    let mut chars = text.char_indices().skip(1);
    loop {
        match chars.next()? {
            (_, '\\') => _ = chars.next(),
            (at, c) if c == quote => return Some(&text[1..at]),
            _ => {}
        }
    }
}
