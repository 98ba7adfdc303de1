//! Words, quotes, and the stretches of text that brackets enclose.

use super::cursor::ends_word;
use super::parser::{Parsed, Parser};
use crate::syntax::{Part, Word};

/// What ends an enclosed stretch. Blanks and operators are plain text in all of them.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Until {
    /// The `)` of arithmetic.
    Parenthesis,
    /// The `]` of a subscript or of `$[`.
    Bracket,
    /// The same inside `${`, where `}` ends it too.
    BracketOrBrace,
    /// The `}` after an operand.
    Brace(Quoting),
    /// The `/` or `}` after the pattern of a replacement.
    SlashOrBrace,
}

/// How the text around an expansion is read.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Quoting {
    Unquoted,
    /// Inside `${}` in double quotes, or in arithmetic. Single quotes pair up but protect nothing.
    Weak,
    Double,
    Heredoc,
}

/// Which `(` belongs to a word.
#[derive(Clone, Copy, PartialEq)]
enum Parentheses {
    /// That of an extended pattern, as in `@(a|b)`.
    Extended,
    /// Also that of zsh's groups and qualifiers, as in `*.(a|b)` and `*.md(N)`.
    Zsh,
    /// Every one, in a regular expression.
    All,
}

fn starts_expansion_or_quote(byte: u8) -> bool {
    matches!(byte, b'\\' | b'\'' | b'"' | b'$' | b'`')
}

pub(super) fn push_bare(parts: &mut Vec<Part>, text: &str) {
    match parts.last_mut() {
        Some(Part::Bare(last)) => last.push_str(text),
        _ => parts.push(Part::Bare(text.into())),
    }
}

pub(super) fn push_quoted(parts: &mut Vec<Part>, text: &str) {
    match parts.last_mut() {
        Some(Part::Quoted(last)) => last.push_str(text),
        _ => parts.push(Part::Quoted(text.into())),
    }
}

/// Returns the text without its quotes, if it holds no expansion.
pub(super) fn literal(parts: &[Part]) -> Option<String> {
    let text = |part: &Part| match part {
        Part::Bare(text) | Part::Quoted(text) => Some(text.clone()),
        Part::DoubleQuoted(inner) => literal(inner),
        _ => None,
    };
    parts.iter().map(text).collect()
}

impl<'a> Parser<'a> {
    pub(super) fn at_word(&mut self) -> bool {
        self.peek().is_some_and(|byte| !ends_word(byte)) || self.at_process()
    }

    pub(super) fn at_process(&mut self) -> bool {
        matches!(self.peek(), Some(b'<' | b'>')) && self.peek_second() == Some(b'(')
    }

    /// Returns the next word. `wanted` names it if there is none.
    pub(super) fn word(&mut self, wanted: &str) -> Parsed<Word> {
        self.skip_blanks();
        if self.at_word() {
            self.finish_word(Vec::with_capacity(1), self.at)
        } else {
            Err(self.expected(wanted))
        }
    }

    pub(super) fn finish_word(&mut self, parts: Vec<Part>, start: usize) -> Parsed<Word> {
        self.unquoted(parts, start, Parentheses::Extended)
    }

    /// Returns whether a word that names files comes next. In zsh it may begin with a group.
    pub(super) fn at_glob(&mut self) -> bool {
        self.at_word() || self.at_zsh_group(true)
    }

    /// Like [`Self::finish_word`], for a word that names files.
    pub(super) fn finish_glob(&mut self, parts: Vec<Part>, start: usize) -> Parsed<Word> {
        self.unquoted(parts, start, Parentheses::Zsh)
    }

    /// Returns the operand of `=~`, in which `|` and any `(` are text.
    pub(super) fn regular_expression(&mut self) -> Parsed<Word> {
        self.unquoted(Vec::new(), self.at, Parentheses::All)
    }

    fn unquoted(&mut self, mut parts: Vec<Part>, start: usize, parentheses: Parentheses) -> Parsed<Word> {
        let regex = parentheses == Parentheses::All;
        if self.pass.zsh && parts.is_empty() && self.sees("=(") {
            self.eat("=");
            self.process(&mut parts, false)?;
        }
        // The open parentheses of an extended pattern, inside which nothing ends the word.
        let mut groups = 0_usize;
        while let Some(byte) = self.peek() {
            if starts_expansion_or_quote(byte) || self.at_process() {
                self.special(&mut parts, Quoting::Unquoted)?;
                continue;
            }
            if !ends_word(byte) {
                push_bare(&mut parts, self.run(|byte| !ends_word(byte) && !starts_expansion_or_quote(byte)));
                continue;
            }
            match byte {
                b'(' if groups > 0 || regex || opens_pattern(&parts) => groups += 1,
                b'(' if parentheses == Parentheses::Zsh
                    && !ends_in_equals(&parts)
                    && self.at_zsh_group(parts.is_empty()) =>
                {
                    groups += 1
                }
                b')' if groups > 0 => groups -= 1,
                b'|' if regex => {}
                _ if groups > 0 => {}
                _ => break,
            }
            push_bare(&mut parts, self.character());
        }
        if groups > 0 {
            return Err(self.unclosed("a pattern's `(`", start));
        }
        self.give_back_group_end(&mut parts);
        Ok(Word { parts, span: self.span(start) })
    }

    /// Reads up to the closer, and leaves it.
    pub(super) fn enclosed(&mut self, until: Until) -> Parsed<Vec<Part>> {
        let (quoting, opener) = match until {
            Until::Parenthesis => (Quoting::Weak, "`((`"),
            Until::Bracket | Until::BracketOrBrace => (Quoting::Weak, "`[`"),
            Until::Brace(quoting) => (quoting, "`${`"),
            Until::SlashOrBrace => (Quoting::Unquoted, "`${`"),
        };
        let push = if until == Until::Brace(Quoting::Weak) { push_quoted } else { push_bare };
        let (start, mut parts, mut open) = (self.at, Vec::new(), 0_usize);
        while let Some(byte) = self.peek() {
            if starts_expansion_or_quote(byte) || (quoting == Quoting::Unquoted && self.at_process()) {
                self.special(&mut parts, quoting)?;
                continue;
            }
            match (until, byte) {
                (Until::Parenthesis, b'(') | (Until::Bracket | Until::BracketOrBrace, b'[') => open += 1,
                (Until::Parenthesis, b')') | (Until::Bracket | Until::BracketOrBrace, b']') => match open {
                    0 => return Ok(parts),
                    _ => open -= 1,
                },
                (Until::BracketOrBrace | Until::Brace(_), b'}') | (Until::SlashOrBrace, b'/' | b'}') => {
                    return Ok(parts);
                }
                _ => {}
            }
            push(&mut parts, self.character());
            push(
                &mut parts,
                self.run(|byte| !starts_expansion_or_quote(byte) && !b"()[]}/<>".contains(&byte)),
            );
        }
        Err(self.unclosed(opener, start))
    }

    /// Reads text in which only `$`, backticks and backslashes mean anything, up to a closing double
    /// quote or the end.
    pub(super) fn expandable(&mut self, parts: &mut Vec<Part>, quoting: Quoting) -> Parsed<()> {
        while self.peek().is_some_and(|byte| byte != b'"' || quoting == Quoting::Heredoc) {
            self.expandable_piece(parts, quoting)?;
        }
        Ok(())
    }

    pub(super) fn expandable_piece(&mut self, parts: &mut Vec<Part>, quoting: Quoting) -> Parsed<()> {
        let ends_run =
            |byte| matches!(byte, b'\\' | b'$' | b'`') || (byte == b'"' && quoting == Quoting::Double);
        if self.peek().is_some_and(ends_run) {
            return self.special(parts, quoting);
        }
        push_quoted(parts, self.run(|byte| !ends_run(byte)));
        Ok(())
    }

    /// One escape, quotation or expansion.
    fn special(&mut self, parts: &mut Vec<Part>, quoting: Quoting) -> Parsed<()> {
        let byte = self.peek();
        self.at += 1;
        match byte {
            Some(b'$') => self.dollar(parts, quoting),
            Some(b'`') => self.backticks(parts, quoting),
            Some(b'"') => self.double_quoted(parts),
            Some(b'\'') => self.single_quoted(parts, quoting),
            Some(b'\\') => {
                self.escape(parts, quoting);
                Ok(())
            }
            _ => self.process(parts, byte == Some(b'>')),
        }
    }

    fn process(&mut self, parts: &mut Vec<Part>, output: bool) -> Parsed<()> {
        self.eat("(");
        self.substitution(")").map(|body| parts.push(Part::Process { output, body }))
    }

    fn escape(&mut self, parts: &mut Vec<Part>, quoting: Quoting) {
        let escaped = self.character();
        let drops_backslash = match escaped {
            "" => false,
            "$" | "`" | "\\" => true,
            "\"" => quoting != Quoting::Heredoc,
            "}" => matches!(quoting, Quoting::Unquoted | Quoting::Weak),
            _ => quoting == Quoting::Unquoted,
        };
        if !drops_backslash {
            push_quoted(parts, "\\");
        }
        push_quoted(parts, escaped);
    }

    pub(super) fn double_quoted(&mut self, parts: &mut Vec<Part>) -> Parsed<()> {
        let (start, mut inner) = (self.at - 1, Vec::with_capacity(1));
        self.expandable(&mut inner, Quoting::Double)?;
        if !self.eat("\"") {
            return Err(self.unclosed("a double quote", start));
        }
        parts.push(Part::DoubleQuoted(inner));
        Ok(())
    }

    fn single_quoted(&mut self, parts: &mut Vec<Part>, quoting: Quoting) -> Parsed<()> {
        let start = self.at;
        let Some(length) = memchr::memchr(b'\'', &self.text.as_bytes()[start..]) else {
            self.at = self.text.len();
            return Err(self.unclosed("a single quote", start - 1));
        };
        self.at += length + 1;
        if quoting == Quoting::Weak {
            return self.within(start - 1, self.at)?.expandable(parts, Quoting::Heredoc);
        }
        push_quoted(parts, &self.text[start..start + length]);
        Ok(())
    }
}

fn opens_pattern(parts: &[Part]) -> bool {
    matches!(parts.last(), Some(Part::Bare(text)) if text.ends_with(['?', '*', '+', '@', '!']))
}

/// Returns whether a `(` after `parts` would open an array.
pub(super) fn ends_in_equals(parts: &[Part]) -> bool {
    matches!(parts.last(), Some(Part::Bare(text)) if text.ends_with('='))
}
