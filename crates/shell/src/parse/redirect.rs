//! Redirections, and finding where a here-document ends.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::rc::Rc;

use super::parser::{Error, Heredoc, Parsed, Parser};
use super::word::literal;
use crate::syntax::{Operation, Part, Redirect, Word};

/// Longest first.
const OPERATORS: [&str; 12] = ["&>>", "&>", "<<<", "<<-", "<<", "<&", "<>", "<", ">>", ">&", ">|", ">"];

impl<'a> Parser<'a> {
    pub(super) fn at_redirect(&mut self) -> bool {
        match self.peek() {
            Some(b'<' | b'>') => !self.at_process(),
            Some(b'&') => self.sees("&>"),
            Some(b'0'..=b'9' | b'{') => {
                let start = self.at;
                let found = self.descriptor().is_some()
                    && matches!(self.peek(), Some(b'<' | b'>'))
                    && !self.at_process();
                self.at = start;
                found
            }
            _ => false,
        }
    }

    fn descriptor(&mut self) -> Option<u32> {
        if self.eat("{") {
            let named = self.name().starts_with(|first: char| !first.is_ascii_digit());
            if self.eat("[") {
                self.name();
                self.eat("]");
            }
            return (named && self.eat("}")).then_some(Redirect::NAMED);
        }
        self.name().parse::<i32>().ok().map(i32::unsigned_abs)
    }

    pub(super) fn redirect(&mut self, redirects: &mut Vec<Redirect>) -> Parsed<()> {
        let start = self.at;
        let descriptor = self.descriptor();
        let operator = OPERATORS.into_iter().find(|operator| self.eat(operator)).unwrap_or_default();
        self.skip_blanks();
        let target_start = self.at;
        // The `-` that closes a descriptor is a token of its own: `>&-x` runs `x`.
        let target = if operator.ends_with('&') && self.eat("-") {
            Word { parts: vec![Part::Bare("-".into())], span: self.span(target_start) }
        } else {
            self.word("a word after the redirection")?
        };
        let operation = self.operation(operator, target, target_start)?;
        let with_errors = operator.starts_with('&');
        redirects.push(Redirect { descriptor, operation, with_errors, span: self.span(start) });
        Ok(())
    }

    fn operation(&mut self, operator: &str, target: Word, target_start: usize) -> Parsed<Operation> {
        Ok(match operator {
            "<" => Operation::Read(target),
            "<>" => Operation::ReadWrite(target),
            "<<<" => Operation::Text(target),
            "<&" | ">&" => Operation::Duplicate { target, output: operator == ">&" },
            "<<" | "<<-" => {
                let source = &self.text[target_start..self.at];
                let quoted = source.replace("\\\n", "").contains(['\'', '"', '\\']);
                let delimiter = literal(&target.parts)
                    .or_else(|| {
                        (!source.contains(['\'', '\\', '(', '{', '`'])).then(|| source.replace('"', ""))
                    })
                    .ok_or(Error::Limit("a here-document's delimiter holds an expansion"))?;
                let (body, strips_tabs) = (Rc::new(OnceCell::new()), operator == "<<-");
                self.pending.push(Heredoc { delimiter, quoted, strips_tabs, body: Rc::clone(&body) });
                Operation::Heredoc(body)
            }
            _ => Operation::Write { target, append: operator.ends_with(">>") },
        })
    }

    pub(super) fn heredoc_bodies(&mut self) -> Parsed<()> {
        for heredoc in std::mem::take(&mut self.pending) {
            let start = self.at;
            let parts = match self.heredoc_text(&heredoc) {
                text if heredoc.quoted => vec![Part::Quoted(text.into_owned())],
                Cow::Borrowed(text) => self.within(start, start + text.len())?.heredoc_parts()?,
                Cow::Owned(text) => self.over_copy(&text, start)?.heredoc_parts()?,
            };
            heredoc.fill(parts);
        }
        Ok(())
    }

    /// Takes the body and its delimiter. As in bash, the end of the text will do for one.
    fn heredoc_text(&mut self, heredoc: &Heredoc) -> Cow<'a, str> {
        let start = self.at;
        let mut body = Cow::Borrowed("");
        while self.at < self.text.len() {
            let line_start = self.at;
            let whole = if heredoc.quoted { Cow::Borrowed(self.line()) } else { self.continued_line() };
            let line = if heredoc.strips_tabs { whole.trim_start_matches('\t') } else { &whole };
            let untouched = line.len() == self.at - line_start;
            // Inside a substitution, `EOF)` ends the body too.
            if let Some(rest) = line.strip_prefix(&heredoc.delimiter)
                && self.in_substitution
                && rest.contains(')')
            {
                self.back_over(rest);
                break;
            }
            self.character();
            if line == heredoc.delimiter || whole == heredoc.delimiter {
                break;
            }
            match &mut body {
                Cow::Borrowed(text) if untouched => *text = &self.text[start..self.at],
                body => body.to_mut().extend([line, "\n"]),
            }
        }
        body
    }

    /// Steps back over the end of a line that was read with its continuations removed.
    fn back_over(&mut self, rest: &str) {
        for _ in 0..rest.len() {
            while self.byte(self.at - 1) == Some(b'\n') {
                self.at -= 2;
            }
            self.at -= 1;
        }
    }

    fn continued_line(&mut self) -> Cow<'a, str> {
        let mut whole = Cow::Borrowed("");
        loop {
            let line = self.line();
            let backslashes = line.len() - line.trim_end_matches('\\').len();
            if backslashes.is_multiple_of(2) || self.at == self.text.len() {
                return whole + line;
            }
            whole += &line[..line.len() - 1];
            self.at += 1;
        }
    }
}
