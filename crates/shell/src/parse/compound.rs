//! Compound commands, functions and coprocesses.

use std::rc::Rc;

use super::parser::{Parsed, Parser};
use super::word::{Until, literal};
use crate::syntax::{Arm, Command, Form, List, Part, Word};

impl Parser<'_> {
    pub(super) fn at_compound(&mut self) -> bool {
        self.peek() == Some(b'(')
            || self.at_tight_group()
            || matches!(
                self.keyword(),
                Some("{" | "[[" | "if" | "while" | "until" | "for" | "select" | "case")
            )
    }

    pub(super) fn compound(&mut self) -> Parsed<Command> {
        let start = self.at;
        let keyword = self.keyword().unwrap_or(if self.sees("{") { "{" } else { "(" });
        self.eat(keyword);
        let form = self.nested(match keyword {
            "{" => Self::group,
            "[[" => Self::conditional,
            "if" => Self::branches,
            "while" => |parser: &mut Self| parser.while_loop(false),
            "until" => |parser: &mut Self| parser.while_loop(true),
            "for" | "select" => Self::for_loop,
            "case" => Self::case,
            _ => Self::parenthesised,
        })?;
        let mut command = Command { form, redirects: Vec::new(), span: self.span(start) };
        while self.skip_blanks().is_some() && self.at_redirect() {
            self.redirect(&mut command.redirects)?;
            command.span = self.span(start);
        }
        Ok(command)
    }

    fn body_until(&mut self, closer: &str) -> Parsed<List> {
        let body = self.body()?;
        self.expect_keyword(closer)?;
        Ok(body)
    }

    fn group(&mut self) -> Parsed<Form> {
        let mut body = self.group_body()?;
        if self.pass.zsh && self.skip_blanks().is_some() && self.eat_word("always") {
            self.skip_blanks();
            self.expect("{")?;
            body.append(&mut self.group_body()?);
        }
        Ok(Form::Group(body))
    }

    /// Reads what follows a `{`, with its `}`.
    fn group_body(&mut self) -> Parsed<List> {
        let outer = std::mem::replace(&mut self.in_group, true);
        let body = self.body_until("}");
        self.in_group = outer;
        body
    }

    fn parenthesised(&mut self) -> Parsed<Form> {
        if let Some(expression) = self.arithmetic()? {
            return Ok(Form::Arithmetic(expression));
        }
        let body = self.body()?;
        self.expect(")")?;
        Ok(Form::Subshell(body))
    }

    /// After one `(`: the expression, if a second follows and both close together. Otherwise the
    /// second opens a subshell, and nothing is taken.
    pub(super) fn arithmetic(&mut self) -> Parsed<Option<Vec<Part>>> {
        let start = self.at;
        if self.eat("(") {
            let expression = self.enclosed(Until::Parenthesis)?;
            if self.eat("))") {
                return Ok(Some(expression));
            }
            self.rewind(start)?;
        }
        Ok(None)
    }

    fn branches(&mut self) -> Parsed<Form> {
        let mut branches = Vec::new();
        while branches.is_empty() || self.eat_word("elif") {
            branches.push((self.body_until("then")?, self.body()?));
        }
        let otherwise = if self.eat_word("else") { self.body()? } else { Vec::new() };
        self.expect_keyword("fi")?;
        Ok(Form::If { branches, otherwise })
    }

    fn while_loop(&mut self, until: bool) -> Parsed<Form> {
        Ok(Form::While { until, condition: self.body_until("do")?, body: self.body_until("done")? })
    }

    fn for_loop(&mut self) -> Parsed<Form> {
        self.skip_blanks();
        if self.eat("(") {
            let header =
                self.arithmetic()?.ok_or_else(|| self.expected("`((...))` or a name after `for`"))?;
            return Ok(Form::ArithmeticFor { header, body: self.loop_body()? });
        }
        let mut names = vec![literal(&self.word("a name")?.parts).unwrap_or_default()];
        while let Some(name) = self.further_loop_name() {
            names.push(name);
        }
        self.skip_lines()?;
        let words = if self.eat_word("in") { Some(self.words()?) } else { self.parenthesised_words()? };
        Ok(Form::For { names, words, body: self.loop_body()? })
    }

    pub(super) fn words(&mut self) -> Parsed<Vec<Word>> {
        let mut words = Vec::new();
        while self.skip_blanks().is_some() && self.at_glob() {
            words.push(self.finish_glob(Vec::with_capacity(1), self.at)?);
        }
        Ok(words)
    }

    fn loop_body(&mut self) -> Parsed<List> {
        self.skip_blanks();
        self.eat(";");
        self.skip_lines()?;
        if self.eat_word("{") {
            return self.group_body();
        }
        if self.pass.zsh && self.keyword() != Some("do") {
            return Ok(vec![self.and_or()?]);
        }
        self.expect_keyword("do")?;
        self.body_until("done")
    }

    fn case(&mut self) -> Parsed<Form> {
        let subject = self.word("a word after `case`")?;
        self.skip_lines()?;
        self.expect_keyword("in")?;
        let mut arms = Vec::new();
        loop {
            self.skip_lines()?;
            if self.eat_word("esac") {
                return Ok(Form::Case { subject, arms });
            }
            let (patterns, body) = (self.patterns()?, self.list()?);
            let falls_through = self.eat(";;&") || self.eat(";&");
            if !falls_through && !self.eat(";;") && self.keyword() != Some("esac") {
                return Err(self.expected("`;;` or `esac`"));
            }
            arms.push(Arm { patterns, body, falls_through });
        }
    }

    fn patterns(&mut self) -> Parsed<Vec<Word>> {
        self.eat("(");
        let mut patterns = Vec::new();
        while patterns.is_empty() || self.eat("|") {
            patterns.push(self.word("a pattern or `esac`")?);
            self.skip_blanks();
        }
        self.expect(")")?;
        Ok(patterns)
    }

    /// The order of operators is not checked: every operand is kept, so nothing can hide there.
    fn conditional(&mut self) -> Parsed<Form> {
        let mut words: Vec<Word> = Vec::new();
        loop {
            self.skip_lines()?;
            if !words.is_empty() && self.eat_word("]]") {
                return Ok(Form::Conditional(words));
            }
            let after_match = words
                .last()
                .is_some_and(|word| matches!(&word.parts[..], [Part::Bare(text)] if text == "=~"));
            words.push(if after_match { self.regular_expression()? } else { self.test_token()? });
        }
    }

    fn test_token(&mut self) -> Parsed<Word> {
        let start = self.at;
        if !self.at_word()
            && let Some(operator) = ["&&", "||", "(", ")", "<", ">"].into_iter().find(|token| self.eat(token))
        {
            return Ok(Word { parts: vec![Part::Bare(operator.into())], span: self.span(start) });
        }
        self.word("`]]`")
    }

    pub(super) fn keyword_function(&mut self) -> Parsed<Command> {
        let start = self.at;
        self.eat("function");
        let name = self.word("a function's name")?;
        self.skip_blanks();
        let after_name = self.at;
        if !(self.eat("(") && self.skip_blanks().is_some() && self.eat(")")) {
            self.at = after_name;
        }
        self.function(&name, start)
    }

    pub(super) fn function(&mut self, name: &Word, start: usize) -> Parsed<Command> {
        self.skip_lines()?;
        if !self.at_compound() {
            return Err(self.expected("a function's body"));
        }
        let body = Rc::new(self.compound()?);
        let form = Form::Function { name: literal(&name.parts).unwrap_or_default(), body };
        Ok(Command { form, redirects: Vec::new(), span: self.span(start) })
    }

    pub(super) fn coprocess(&mut self) -> Parsed<Command> {
        let start = self.at;
        self.eat("coproc");
        self.skip_blanks();
        // A first word names the coprocess only if a compound command follows it.
        let first = self.at;
        if !self.at_compound() {
            self.name();
            if !(matches!(self.peek(), Some(b' ' | b'\t'))
                && self.skip_blanks().is_some()
                && self.at_compound())
            {
                self.at = first;
            }
        }
        let form = Form::Coprocess(Box::new(self.command()?));
        Ok(Command { form, redirects: Vec::new(), span: self.span(start) })
    }
}
