//! Backticks and the bodies of here-documents, which bash parses only when it runs them.
//!
//! A syntax error there (Markdown in a commit message, say) does not stop the command around it,
//! and bash has run what came before the error. What comes after is shown too: if the error is
//! only ours, nothing is hidden by it.

use super::parser::{Error, Parsed, Parser};
use super::word::{Quoting, push_quoted};
use crate::syntax::{List, Part};

impl<'a> Parser<'a> {
    /// Takes the text before `closer`, and the closer.
    pub(super) fn up_to_unescaped(&mut self, closer: u8, opener: &str) -> Parsed<&'a str> {
        let start = self.at;
        loop {
            self.run(|byte| byte != closer && byte != b'\\');
            match self.character() {
                "" => return Err(self.unclosed(opener, start - 1)),
                "\\" => _ = self.character(),
                _ => return Ok(&self.text[start..self.at - 1]),
            }
        }
    }

    pub(super) fn backticks(&mut self, parts: &mut Vec<Part>, quoting: Quoting) -> Parsed<()> {
        let start = self.at - 1;
        let script = unescape(self.up_to_unescaped(b'`', "a backtick")?, quoting);
        parts.push(Part::Substitution(self.over_copy(&script, start)?.nested(Parser::forgiving_script)?));
        Ok(())
    }

    fn forgiving_script(&mut self) -> Parsed<List> {
        let mut list = Vec::new();
        loop {
            self.skip_lines()?;
            if self.peek().is_none() {
                self.heredoc_bodies()?;
                return Ok(list);
            }
            let (start, complete) = (self.at, list.len());
            if !forgive(self.item(&mut list))?.is_some_and(|separated| separated || self.peek().is_none()) {
                self.pass.may_be_zsh.set(true);
                list.truncate(complete);
                self.pending.drain(..).for_each(|heredoc| heredoc.fill(Vec::new()));
                self.rewind(start)?;
                self.line();
            }
        }
    }

    pub(super) fn heredoc_parts(&mut self) -> Parsed<Vec<Part>> {
        let mut parts = Vec::new();
        while self.peek().is_some() {
            let start = self.at;
            if forgive(self.expandable_piece(&mut parts, Quoting::Heredoc))?.is_none() {
                self.pass.may_be_zsh.set(true);
                self.rewind(start)?;
                push_quoted(&mut parts, self.character());
            }
        }
        Ok(parts)
    }
}

/// A syntax error becomes `None`. A limit stays an error.
pub(super) fn forgive<T>(result: Parsed<T>) -> Parsed<Option<T>> {
    match result {
        Err(error) if matches!(*error, Error::Syntax { .. }) => Ok(None),
        result => result.map(Some),
    }
}

fn unescape(text: &str, quoting: Quoting) -> String {
    let mut script = String::with_capacity(text.len());
    let mut rest = text;
    while let Some((before, after)) = rest.split_once('\\') {
        script.push_str(before);
        rest = after;
        match after.as_bytes().first() {
            Some(b'\\') => {
                script.push('\\');
                rest = &after[1..];
            }
            Some(b'\n') => rest = &after[1..],
            Some(b'$' | b'`') => {}
            Some(b'"') if quoting == Quoting::Double => {}
            _ => script.push('\\'),
        }
    }
    script + rest
}
