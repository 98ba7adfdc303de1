//! The parser's state, its limits and its entry points.

use std::cell::{Cell, OnceCell};
use std::rc::Rc;

use model::Span;

use crate::syntax::{List, Part};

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
pub(super) type Parsed<T> = Result<T, Box<Error>>;

/// Parses `text` as bash.
pub fn parse(text: &str) -> Result<List, Error> {
    Pass::new(text, false).parse(text)
}

/// Parses text that either bash or zsh may run. The forms of zsh are tried only where bash finds an error.
pub fn parse_with_zsh(text: &str) -> Result<List, Error> {
    let bash = Pass::new(text, false);
    match bash.parse(text) {
        Ok(list) if !bash.may_be_zsh.get() => Ok(list),
        Err(limit @ Error::Limit(_)) => Err(limit),
        as_bash => match Pass::new(text, true).parse(text) {
            Err(Error::Syntax { .. }) => as_bash,
            as_zsh => as_zsh,
        },
    }
}

/// What all the parsers of one pass over a text share.
pub(super) struct Pass {
    /// The forms of zsh are accepted as well as those of bash.
    pub zsh: bool,
    /// Bash would fail on some part only when it runs it, and zsh may run that part.
    pub may_be_zsh: Cell<bool>,
    /// How many more bytes may be read a second time. It keeps the whole parse linear.
    allowance: Cell<usize>,
}

impl Pass {
    fn new(text: &str, zsh: bool) -> Self {
        Self { zsh, may_be_zsh: Cell::new(false), allowance: Cell::new(8 * text.len() + (1 << 16)) }
    }

    fn parse(&self, text: &str) -> Result<List, Error> {
        if text.len() > MAX_BYTES {
            return Err(Error::Limit("the command is longer than 1 MiB"));
        }
        if let Some(at) = memchr::memchr(0, text.as_bytes()) {
            return Err(Error::Syntax { problem: "the command holds a NUL byte".into(), at });
        }
        Parser::new(text, self).script().map_err(|error| *error)
    }
}

/// A here-document whose body has yet to be read.
pub(super) struct Heredoc {
    pub delimiter: String,
    pub quoted: bool,
    pub strips_tabs: bool,
    pub body: Rc<OnceCell<Vec<Part>>>,
}

impl Heredoc {
    pub(super) fn fill(self, parts: Vec<Part>) {
        self.body.get_or_init(|| parts);
    }
}

pub(super) struct Parser<'a> {
    pub text: &'a str,
    pub at: usize,
    depth: usize,
    /// Here-documents whose bodies start after the current line.
    pub pending: Vec<Heredoc>,
    pub in_substitution: bool,
    /// The innermost list is that of a `{ }` group.
    pub in_group: bool,
    /// Where `text` came from, when it is an unescaped copy and its own offsets mean nothing.
    pub origin: Option<Span>,
    pub pass: &'a Pass,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str, pass: &'a Pass) -> Self {
        let pending = Vec::new();
        Self { text, at: 0, depth: 0, pending, in_substitution: false, in_group: false, origin: None, pass }
    }

    /// A parser for a stretch of this one's text.
    pub fn within(&self, start: usize, end: usize) -> Parsed<Self> {
        self.reread(end - start)?;
        let parser = Self::new(&self.text[..end], self.pass);
        Ok(Self { at: start, depth: self.depth, origin: self.origin, ..parser })
    }

    /// A parser for an unescaped copy of the text from `start` to here.
    pub fn over_copy<'b>(&'b self, copy: &'b str, start: usize) -> Parsed<Parser<'b>> {
        self.reread(copy.len())?;
        Ok(Parser { depth: self.depth, origin: Some(self.span(start)), ..Parser::new(copy, self.pass) })
    }

    pub fn reread(&self, bytes: usize) -> Parsed<()> {
        let left = self.pass.allowance.get().checked_sub(bytes);
        self.pass.allowance.set(left.ok_or(Error::Limit("the command nests too much ambiguous syntax"))?);
        Ok(())
    }

    /// Goes back, to read the same text another way.
    pub fn rewind(&mut self, to: usize) -> Parsed<()> {
        self.reread(self.at.saturating_sub(to))?;
        self.at = to;
        Ok(())
    }

    /// Every cycle of the descent passes through here.
    pub fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == MAX_DEPTH {
            return Err(Error::Limit("the command nests deeper than 200 levels").into());
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }
}
