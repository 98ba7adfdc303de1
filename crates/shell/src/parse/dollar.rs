//! All that starts with `$`.

use super::ansi;
use super::cursor::in_name;
use super::deferred::forgive;
use super::parser::{Parsed, Parser};
use super::word::{Quoting, Until, push_bare, push_quoted};
use crate::syntax::{Operator, Parameter, Part};

fn is_special_parameter(byte: u8) -> bool {
    matches!(byte, b'@' | b'*' | b'#' | b'?' | b'-' | b'$' | b'!')
}

impl Parser<'_> {
    /// Reads what follows a `$`.
    pub(super) fn dollar(&mut self, parts: &mut Vec<Part>, quoting: Quoting) -> Parsed<()> {
        let quotes_open = matches!(quoting, Quoting::Unquoted | Quoting::Weak);
        let part = match self.peek() {
            Some(b'(') => self.parenthesised_expansion(),
            Some(b'{') => self.braced(quoting),
            Some(b'[') => self.nested(Self::bracketed_arithmetic),
            Some(b'\'') if quotes_open => return self.ansi_quoted(parts, quoting),
            // A translated string reads like any other in double quotes.
            Some(b'"') if quotes_open => return Ok(()),
            _ => return self.unbraced_in_either_shell(parts, quoting),
        };
        part.map(|part| parts.push(part))
    }

    pub(super) fn unbraced(&mut self, parts: &mut Vec<Part>, quoting: Quoting) {
        let name = match self.peek() {
            Some(byte) if byte.is_ascii_digit() || is_special_parameter(byte) => self.character().into(),
            Some(byte) if in_name(byte) => self.name(),
            _ if quoting == Quoting::Unquoted => return push_bare(parts, "$"),
            _ => return push_quoted(parts, "$"),
        };
        parts.push(Part::Parameter(Box::new(Parameter { name, index: None, operator: Operator::Plain })));
    }

    fn parenthesised_expansion(&mut self) -> Parsed<Part> {
        self.at += 1;
        match self.nested(Self::arithmetic)? {
            Some(expression) => Ok(Part::Arithmetic(expression)),
            None => self.substitution(")").map(Part::Substitution),
        }
    }

    fn bracketed_arithmetic(&mut self) -> Parsed<Part> {
        self.at += 1;
        let expression = self.enclosed(Until::Bracket)?;
        self.at += 1;
        Ok(Part::Arithmetic(expression))
    }

    fn ansi_quoted(&mut self, parts: &mut Vec<Part>, quoting: Quoting) -> Parsed<()> {
        self.at += 1;
        let start = self.at;
        let text = ansi::decode(self.up_to_unescaped(b'\'', "`$'`")?);
        if quoting == Quoting::Weak {
            // Here bash expands the decoded text once more.
            return self.over_copy(&text, start)?.expandable(parts, Quoting::Heredoc);
        }
        push_quoted(parts, &text);
        Ok(())
    }

    fn braced(&mut self, quoting: Quoting) -> Parsed<Part> {
        self.at += 1;
        let start = self.at;
        if matches!(self.peek(), Some(b' ' | b'\t' | b'\n' | b'|')) {
            // Since bash 5.3, `${ list; }` and `${| list; }` substitute commands.
            self.eat("|");
            match forgive(self.substitution("}"))? {
                Some(list) => return Ok(Part::Substitution(list)),
                None => self.rewind(start)?,
            }
        }
        self.nested(|parser| parser.parameter(quoting)).map(Part::Parameter)
    }

    /// What bash calls a bad substitution is only an error when it runs, so it is `Other` here.
    fn parameter(&mut self, quoting: Quoting) -> Parsed<Box<Parameter>> {
        let quoting = if quoting == Quoting::Unquoted { quoting } else { Quoting::Weak };
        let prefix = self.prefix();
        let mut parameter =
            Box::new(Parameter { name: self.braced_name(), index: None, operator: Operator::Plain });
        if self.eat("[") {
            parameter.index = Some(self.enclosed(Until::BracketOrBrace)?);
            self.eat("]");
        }
        parameter.operator = match prefix {
            Some(operator) if self.sees("}") => operator,
            Some(Operator::Flags { flags, .. }) => {
                Operator::Flags { flags, operands: self.enclosed(Until::Brace(Quoting::Weak))? }
            }
            None if !parameter.name.is_empty() => self.operator(quoting)?,
            _ => self.other_operator(quoting)?,
        };
        self.expect("}")?;
        Ok(parameter)
    }

    /// Returns the `#` or `!` before a name, or zsh's flags.
    fn prefix(&mut self) -> Option<Operator> {
        let start = self.at;
        let operator = match self.peek()? {
            b'#' => Operator::Length,
            b'!' => Operator::Indirect,
            sign @ (b'=' | b'~' | b'^' | b'+') => {
                Operator::Flags { flags: char::from(sign).into(), operands: Vec::new() }
            }
            b'(' => {
                self.at += 1;
                let flags = self.run(|byte| !b")}$`'\"\\<>".contains(&byte)).into();
                self.eat(")");
                return Some(Operator::Flags { flags, operands: Vec::new() });
            }
            _ => return None,
        };
        self.at += 1;
        if self.sees("}") {
            self.at = start;
            return None;
        }
        Some(operator)
    }

    fn braced_name(&mut self) -> String {
        match self.peek() {
            // zsh nests expansions where a name would stand.
            Some(b'$') if matches!(self.peek_second(), Some(b'(' | b'{' | b'[' | b'\'' | b'$')) => {
                String::new()
            }
            Some(byte) if is_special_parameter(byte) => self.character().into(),
            _ => self.name(),
        }
    }

    fn operator(&mut self, quoting: Quoting) -> Parsed<Operator> {
        if let Some(modifiers) = self.braced_modifiers() {
            return Ok(Operator::Modifiers(modifiers));
        }
        let colon = matches!(self.peek_second(), Some(b'-' | b'=' | b'?' | b'+')) && self.eat(":");
        match self.peek() {
            Some(b'}') => Ok(Operator::Plain),
            Some(sign @ (b'-' | b'=' | b'?' | b'+')) => {
                self.at += 1;
                self.enclosed(Until::Brace(quoting)).map(|word| Operator::Default {
                    sign: sign.into(),
                    colon,
                    word,
                })
            }
            Some(sign @ (b'#' | b'%')) => {
                self.at += 1;
                let (suffix, longest) = (sign == b'%', self.eat(if sign == b'%' { "%" } else { "#" }));
                let pattern = self.enclosed(Until::Brace(Quoting::Unquoted));
                pattern.map(|pattern| Operator::Trim { suffix, longest, pattern })
            }
            Some(b'/') if !matches!(self.peek_second(), Some(b'#' | b'%')) => self.replacement(),
            Some(b'/' | b'^' | b',') => self.other_operator(Quoting::Unquoted),
            // The bounds of a slice are arithmetic.
            _ => self.other_operator(Quoting::Weak),
        }
    }

    fn replacement(&mut self) -> Parsed<Operator> {
        self.at += 1;
        let all = self.eat("/");
        let slash_first = all && self.eat("/");
        let mut pattern = self.enclosed(Until::SlashOrBrace)?;
        if slash_first {
            pattern.insert(0, Part::Quoted("/".into()));
        }
        self.eat("/");
        Ok(Operator::Replace { all, pattern, replacement: self.enclosed(Until::Brace(Quoting::Unquoted))? })
    }

    fn other_operator(&mut self, quoting: Quoting) -> Parsed<Operator> {
        self.enclosed(Until::Brace(quoting)).map(Operator::Other)
    }
}
