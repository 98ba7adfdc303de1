//! Lists and pipelines.

use super::parser::{Error, Parsed, Parser};
use crate::syntax::{Command, Connector, Item, List, Pipeline};

impl Parser<'_> {
    pub(super) fn script(&mut self) -> Parsed<List> {
        let list = self.list()?;
        if self.peek().is_some() {
            return Err(self.unexpected());
        }
        self.heredoc_bodies()?;
        Ok(list)
    }

    /// Reads up to whatever closes a list, which the caller checks.
    pub(super) fn list(&mut self) -> Parsed<List> {
        let mut list = Vec::new();
        loop {
            self.skip_lines()?;
            if self.at_list_end() || !self.item(&mut list)? {
                return Ok(list);
            }
        }
    }

    /// A list that may not be empty.
    pub(super) fn body(&mut self) -> Parsed<List> {
        let list = self.list()?;
        if list.is_empty() { Err(self.expected("a command")) } else { Ok(list) }
    }

    /// Returns the list of a substitution, with its closer. It has here-documents of its own.
    pub(super) fn substitution(&mut self, closer: &str) -> Parsed<List> {
        let outer = (std::mem::take(&mut self.pending), self.in_substitution, self.in_group);
        (self.in_substitution, self.in_group) = (true, false);
        let list = self.nested(Self::list).and_then(|list| self.close_substitution(closer).map(|()| list));
        (self.pending, self.in_substitution, self.in_group) = outer;
        list
    }

    fn close_substitution(&mut self, closer: &str) -> Parsed<()> {
        self.expect(closer)?;
        if !self.pending.is_empty() {
            // Some versions of bash take the next lines for the body, and others run them.
            self.reread(self.text.len() - self.at)?;
            if self.text[self.at..].trim_end().contains('\n') {
                return Err(Error::Limit("a here-document does not end inside its substitution").into());
            }
        }
        self.pending.drain(..).for_each(|heredoc| heredoc.fill(Vec::new()));
        Ok(())
    }

    fn at_list_end(&mut self) -> bool {
        matches!(self.peek(), None | Some(b')' | b';'))
            || matches!(self.keyword(), Some("then" | "elif" | "else" | "fi" | "do" | "done" | "esac" | "}"))
    }

    /// Adds one item to `list`, and says whether a separator followed it.
    pub(super) fn item(&mut self, list: &mut List) -> Parsed<bool> {
        let mut item = self.and_or()?;
        item.background = self.eat("&");
        if item.background && self.pass.zsh {
            // `&|` disowns the job.
            self.eat("|");
        }
        let separated = item.background || self.sees("\n") || self.eat_semicolon();
        list.push(item);
        Ok(separated)
    }

    /// Reads pipelines that `&&` and `||` connect, and leaves the separator after them.
    pub(super) fn and_or(&mut self) -> Parsed<Item> {
        let mut item = Item { first: self.pipeline()?, rest: Vec::new(), background: false };
        while let Some(connector) = self.connector() {
            self.skip_lines()?;
            item.rest.push((connector, self.pipeline()?));
        }
        Ok(item)
    }

    fn eat_semicolon(&mut self) -> bool {
        !matches!(self.peek_second(), Some(b';' | b'&')) && self.eat(";")
    }

    fn connector(&mut self) -> Option<Connector> {
        match self.skip_blanks()? {
            b'&' if self.eat("&&") => Some(Connector::And),
            b'|' if self.eat("||") => Some(Connector::Or),
            _ => None,
        }
    }

    fn pipeline(&mut self) -> Parsed<Pipeline> {
        let mut pipeline = Pipeline { negated: false, commands: Vec::with_capacity(1) };
        if self.prefixes(&mut pipeline.negated) && matches!(self.peek(), None | Some(b';' | b'\n' | b')')) {
            return Ok(pipeline);
        }
        loop {
            pipeline.commands.push(self.command()?);
            if self.skip_blanks() != Some(b'|') || self.sees("||") {
                return Ok(pipeline);
            }
            self.at += 1;
            self.eat("&");
            self.skip_lines()?;
        }
    }

    /// Skips `!` and `time`, and says whether there were any. `!(x)` counts as a negated subshell,
    /// since that is what bash runs unless `extglob` is on.
    fn prefixes(&mut self, negated: &mut bool) -> bool {
        let mut any = false;
        loop {
            self.skip_blanks();
            if self.eat_word("!") {
                *negated = !*negated;
            } else if !self.eat_time() {
                return any;
            }
            any = true;
        }
    }

    /// With any other option than `-p`, the program `time` is meant.
    fn eat_time(&mut self) -> bool {
        let start = self.at;
        if !self.eat_word("time") {
            return false;
        }
        for option in ["-p", "--"] {
            self.skip_blanks();
            self.eat_word(option);
        }
        if self.skip_blanks() == Some(b'-') {
            self.at = start;
        }
        self.at != start
    }

    pub(super) fn command(&mut self) -> Parsed<Command> {
        if self.at_compound() {
            return self.compound();
        }
        match self.keyword() {
            Some("function") => self.keyword_function(),
            Some("coproc") => self.nested(Self::coprocess),
            None | Some("time") => self.simple(),
            Some(_) => Err(self.unexpected()),
        }
    }
}
