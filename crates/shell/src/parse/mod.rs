//! A strict bash parser: what it does not understand, it refuses.
//!
//! Bash has no context-free tokens, so one [`Parser`] descends straight over the bytes. `cursor`
//! moves it, `list`, `simple` and `compound` read commands, `word` and `dollar` read what they are
//! made of, and `redirect` and `deferred` read the text that bash only parses when it runs it.

mod ansi;
mod compound;
mod cursor;
mod deferred;
mod dollar;
mod list;
mod redirect;
mod simple;
mod word;

use std::cell::Cell;

use model::Span;

use crate::syntax::List;

const MAX_BYTES: usize = 1 << 20;
const MAX_DEPTH: usize = 200;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// `at` is a byte offset.
    #[error("{problem}")]
    Syntax { problem: String, at: usize },
    /// Bash might run this, but it is past what can be read with certainty.
    #[error("{0}")]
    Limit(&'static str),
}

/// The error is boxed to keep the frames of the descent small.
type Parsed<T> = Result<T, Box<Error>>;

pub fn parse(text: &str) -> Result<List, Error> {
    if text.len() > MAX_BYTES {
        return Err(Error::Limit("the command is longer than 1 MiB"));
    }
    if let Some(at) = memchr::memchr(0, text.as_bytes()) {
        return Err(Error::Syntax { problem: "the command holds a NUL byte".into(), at });
    }
    let allowance = Cell::new(8 * text.len() + (1 << 16));
    Parser::new(text, &allowance).script().map_err(|error| *error)
}

struct Parser<'a> {
    text: &'a str,
    at: usize,
    depth: usize,
    /// Here-documents whose bodies start after the current line.
    pending: Vec<redirect::Heredoc>,
    in_substitution: bool,
    /// Where `text` came from, when it is an unescaped copy and its own offsets mean nothing.
    origin: Option<Span>,
    /// How many more bytes may be read a second time. It keeps the whole parse linear.
    allowance: &'a Cell<usize>,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str, allowance: &'a Cell<usize>) -> Self {
        Self { text, at: 0, depth: 0, pending: Vec::new(), in_substitution: false, origin: None, allowance }
    }

    /// A parser for a stretch of this one's text.
    fn within(&self, start: usize, end: usize) -> Parsed<Self> {
        self.reread(end - start)?;
        let parser = Self::new(&self.text[..end], self.allowance);
        Ok(Self { at: start, depth: self.depth, origin: self.origin, ..parser })
    }

    /// A parser for an unescaped copy of the text from `start` to here.
    fn over_copy<'b>(&'b self, copy: &'b str, start: usize) -> Parsed<Parser<'b>> {
        self.reread(copy.len())?;
        Ok(Parser { depth: self.depth, origin: Some(self.span(start)), ..Parser::new(copy, self.allowance) })
    }

    fn reread(&self, bytes: usize) -> Parsed<()> {
        let left = self.allowance.get().checked_sub(bytes);
        self.allowance.set(left.ok_or(Error::Limit("the command nests too much ambiguous syntax"))?);
        Ok(())
    }

    /// Goes back, to read the same text another way.
    fn rewind(&mut self, to: usize) -> Parsed<()> {
        self.reread(self.at.saturating_sub(to))?;
        self.at = to;
        Ok(())
    }

    /// Every cycle of the descent passes through here.
    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == MAX_DEPTH {
            return Err(Error::Limit("the command nests deeper than 200 levels").into());
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }
}
