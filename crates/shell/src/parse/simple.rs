//! Simple commands: assignments, words and redirections.

use super::parser::{Parsed, Parser};
use super::word::{Until, ends_in_equals, push_bare};
use crate::syntax::{Assignment, Command, Form, Part, Redirect, Word};

/// Commands whose arguments may assign arrays.
const DECLARERS: [&str; 8] = ["alias", "declare", "eval", "export", "let", "local", "readonly", "typeset"];

#[derive(Default)]
struct Pieces {
    assignments: Vec<Assignment>,
    words: Vec<Word>,
    redirects: Vec<Redirect>,
    end: usize,
}

impl Parser<'_> {
    pub(super) fn simple(&mut self) -> Parsed<Command> {
        let start = self.at;
        let mut pieces = Pieces { end: start, ..Pieces::default() };
        loop {
            self.skip_blanks();
            if self.at_redirect() {
                self.redirect(&mut pieces.redirects)?;
            } else if self.at_group_end() || !(self.at_word() || (!pieces.words.is_empty() && self.at_glob()))
            {
                return self.finish_simple(pieces, start);
            } else if pieces.words.is_empty() {
                self.assignment_or_name(&mut pieces)?;
            } else {
                self.argument(&mut pieces.words)?;
            }
            pieces.end = self.at;
        }
    }

    fn finish_simple(&mut self, pieces: Pieces, start: usize) -> Parsed<Command> {
        let Pieces { assignments, words, redirects, end } = pieces;
        if end == start {
            return Err(self.expected("a command"));
        }
        if words.len() == 1 && assignments.is_empty() && redirects.is_empty() && self.eat("(") {
            self.skip_blanks();
            self.expect(")")?;
            return self.function(&words[0], start);
        }
        self.at = end;
        Ok(Command { form: Form::Simple { assignments, words }, redirects, span: self.span(start) })
    }

    fn assignment_or_name(&mut self, pieces: &mut Pieces) -> Parsed<()> {
        let start = self.at;
        let mut parts = Vec::with_capacity(1);
        if self.peek().is_some_and(|byte| byte.is_ascii_alphabetic() || byte == b'_') {
            let name = self.name();
            let index = if self.eat("[") { Some(self.subscript()?) } else { None };
            let append = self.eat("+=");
            if append || self.eat("=") {
                let value = self.assigned_value()?;
                pieces.assignments.push(Assignment { name, index, append, value });
                return Ok(());
            }
            parts.push(Part::Bare(name));
            push_subscript(&mut parts, index);
        }
        pieces.words.push(self.finish_word(parts, start)?);
        Ok(())
    }

    fn subscript(&mut self) -> Parsed<Vec<Part>> {
        let index = self.enclosed(Until::Bracket)?;
        self.expect("]")?;
        Ok(index)
    }

    fn assigned_value(&mut self) -> Parsed<Word> {
        let start = self.at;
        let parts = if self.eat("(") { vec![self.nested(Self::array)?] } else { Vec::new() };
        self.finish_word(parts, start)
    }

    fn argument(&mut self, words: &mut Vec<Word>) -> Parsed<()> {
        let start = self.at;
        let mut word = self.finish_glob(Vec::with_capacity(1), start)?;
        if self.peek() == Some(b'(') && takes_array(&words[0], &word) {
            word.parts.append(&mut self.assigned_value()?.parts);
            word.span = self.span(start);
        }
        words.push(word);
        Ok(())
    }

    fn array(&mut self) -> Parsed<Part> {
        let mut words = Vec::new();
        loop {
            self.skip_lines()?;
            if !self.at_glob() {
                self.expect(")")?;
                return Ok(Part::Array(words));
            }
            let (start, mut parts) = (self.at, Vec::new());
            if self.eat("[") {
                push_subscript(&mut parts, Some(self.subscript()?));
            }
            words.push(self.finish_glob(parts, start)?);
        }
    }
}

fn takes_array(command: &Word, argument: &Word) -> bool {
    matches!(&command.parts[..], [Part::Bare(name)] if DECLARERS.contains(&name.as_str()))
        && ends_in_equals(&argument.parts)
}

/// Puts back a subscript that turned out to be part of a word.
fn push_subscript(parts: &mut Vec<Part>, index: Option<Vec<Part>>) {
    let Some(index) = index else { return };
    push_bare(parts, "[");
    for part in index {
        match part {
            Part::Bare(text) => push_bare(parts, &text),
            other => parts.push(other),
        }
    }
    push_bare(parts, "]");
}
