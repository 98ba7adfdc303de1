//! Moving over the text. A backslash and a newline vanish anywhere, even inside an operator.

use model::Span;

use super::parser::{Error, Parsed, Parser};

const KEYWORDS: [&str; 22] = [
    "!", "[[", "]]", "case", "coproc", "do", "done", "elif", "else", "esac", "fi", "for", "function", "if",
    "in", "select", "then", "time", "until", "while", "{", "}",
];

pub(super) fn ends_word(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\n' | b';' | b'&' | b'|' | b'(' | b')' | b'<' | b'>')
}

pub(super) fn in_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

impl<'a> Parser<'a> {
    /// Returns the first offset from `at` that is not a line continuation.
    fn joined(&self, mut at: usize) -> usize {
        while self.byte(at) == Some(b'\\') && self.byte(at + 1) == Some(b'\n') {
            at += 2;
        }
        at
    }

    pub(super) fn byte(&self, at: usize) -> Option<u8> {
        self.text.as_bytes().get(at).copied()
    }

    pub(super) fn peek(&mut self) -> Option<u8> {
        self.at = self.joined(self.at);
        self.byte(self.at)
    }

    pub(super) fn peek_second(&self) -> Option<u8> {
        self.byte(self.joined(self.joined(self.at) + 1))
    }

    /// Where `token` ends, if it comes next.
    fn end_of(&self, token: &str) -> Option<usize> {
        token.bytes().try_fold(self.at, |at, byte| {
            let at = self.joined(at);
            (self.byte(at) == Some(byte)).then_some(at + 1)
        })
    }

    pub(super) fn sees(&self, token: &str) -> bool {
        self.end_of(token).is_some()
    }

    pub(super) fn eat(&mut self, token: &str) -> bool {
        self.end_of(token).map(|end| self.at = end).is_some()
    }

    fn sees_word(&self, word: &str) -> bool {
        self.end_of(word).is_some_and(|end| self.byte(self.joined(end)).is_none_or(ends_word))
    }

    pub(super) fn eat_word(&mut self, word: &str) -> bool {
        self.sees_word(word) && self.eat(word)
    }

    /// Returns the reserved word that comes next.
    pub(super) fn keyword(&mut self) -> Option<&'static str> {
        let first = self.peek()?;
        KEYWORDS.into_iter().find(|word| word.as_bytes()[0] == first && self.sees_word(word))
    }

    /// Takes bytes while `keep` holds. It must treat all non-ASCII bytes alike.
    pub(super) fn run(&mut self, keep: impl Fn(u8) -> bool) -> &'a str {
        let rest = &self.text[self.at..];
        let length = rest.bytes().position(|byte| !keep(byte)).unwrap_or(rest.len());
        self.at += length;
        &rest[..length]
    }

    /// Takes the next character as it stands; nothing at the end of the text.
    pub(super) fn character(&mut self) -> &'a str {
        let start = self.at;
        self.at += self.text[start..].chars().next().map_or(0, char::len_utf8);
        &self.text[start..self.at]
    }

    /// Takes letters, digits and underscores.
    pub(super) fn name(&mut self) -> String {
        let mut name = String::new();
        while self.peek().is_some_and(in_name) {
            name.push_str(self.run(in_name));
        }
        name
    }

    /// Takes the rest of the line, without its newline.
    pub(super) fn line(&mut self) -> &'a str {
        let rest = &self.text[self.at..];
        let length = memchr::memchr(b'\n', rest.as_bytes()).unwrap_or(rest.len());
        self.at += length;
        &rest[..length]
    }

    /// Skips blanks and a comment, and returns the byte after them.
    pub(super) fn skip_blanks(&mut self) -> Option<u8> {
        loop {
            match self.peek() {
                Some(b' ' | b'\t') => self.at += 1,
                Some(b'#') => _ = self.line(),
                next => return next,
            }
        }
    }

    /// Also skips newlines, and reads the here-documents that follow them.
    pub(super) fn skip_lines(&mut self) -> Parsed<()> {
        while self.skip_blanks() == Some(b'\n') {
            self.at += 1;
            self.heredoc_bodies()?;
        }
        Ok(())
    }

    pub(super) fn span(&self, start: usize) -> Span {
        self.origin.unwrap_or(Span { start, end: self.at })
    }

    pub(super) fn expect(&mut self, token: &str) -> Parsed<()> {
        if self.eat(token) { Ok(()) } else { Err(self.expected(&format!("`{token}`"))) }
    }

    pub(super) fn expect_keyword(&mut self, word: &str) -> Parsed<()> {
        if self.eat_word(word) { Ok(()) } else { Err(self.expected(&format!("`{word}`"))) }
    }

    pub(super) fn expected(&self, wanted: &str) -> Box<Error> {
        self.error(format!("expected {wanted}, found {}", self.next_token()), self.at)
    }

    pub(super) fn unexpected(&self) -> Box<Error> {
        self.error(format!("unexpected {}", self.next_token()), self.at)
    }

    pub(super) fn unclosed(&self, what: &str, start: usize) -> Box<Error> {
        self.error(format!("{what} is never closed"), start)
    }

    fn error(&self, problem: String, at: usize) -> Box<Error> {
        Box::new(Error::Syntax { problem, at: self.origin.map_or(at, |origin| origin.start) })
    }

    fn next_token(&self) -> String {
        let rest = &self.text[self.at..];
        let token: String = match rest.bytes().next() {
            None => return "end of input".into(),
            Some(b'\n') => return "end of line".into(),
            Some(first) if ends_word(first) => {
                rest.chars().take(2).take_while(|&c| c == first.into()).collect()
            }
            Some(_) => rest.chars().take(20).take_while(|&c| !u8::try_from(c).is_ok_and(ends_word)).collect(),
        };
        format!("`{}`", token.escape_debug())
    }
}
