//! The forms that only zsh has.

use super::cursor::{ends_word, in_name};
use super::parser::{Parsed, Parser};
use super::word::Quoting;
use crate::syntax::{Operator, Parameter, Part, Word};

/// The modifiers that take no argument.
const MODIFIERS: &[u8] = b"aAcehlPqQrtu";

impl Parser<'_> {
    /// Returns whether a `(` comes next that opens a group or the qualifiers of a glob. At a word's start it must
    /// hold alternatives, since `echo a (b)` is an error in zsh too.
    pub(super) fn at_zsh_group(&mut self, starts_word: bool) -> bool {
        if !self.pass.zsh || self.peek() != Some(b'(') {
            return false;
        }
        let inside = &self.text[self.at + 1..];
        if starts_word {
            inside.bytes().find(|&byte| ends_word(byte)).is_some_and(|byte| matches!(byte, b'|' | b'('))
        } else {
            !inside.trim_start().starts_with(')')
        }
    }

    /// Returns whether a group opens with no blank after its brace, as in `{ls -l}`.
    pub(super) fn at_tight_group(&mut self) -> bool {
        let Some(rest) = self.text[self.at..].strip_prefix('{') else { return false };
        let mut word = rest.bytes().take_while(|&byte| !ends_word(byte)).peekable();
        // With a comma or a closing brace, the word may be a brace expansion or a named descriptor.
        if word.peek().is_none() || word.any(|byte| matches!(byte, b',' | b'}')) {
            return false;
        }
        self.pass.may_be_zsh.set(true);
        self.pass.zsh
    }

    /// Returns whether a `}` comes next that closes a group although no `;` is before it.
    pub(super) fn at_group_end(&mut self) -> bool {
        self.pass.zsh && self.in_group && self.keyword() == Some("}") && self.is_command_end(self.at + 1)
    }

    /// Takes a group's `}` off the end of a word, as in `{ls -l}`, and steps back to it.
    pub(super) fn give_back_group_end(&mut self, parts: &mut [Part]) {
        if !(self.pass.zsh
            && self.in_group
            && self.text[..self.at].ends_with('}')
            && self.is_command_end(self.at))
        {
            return;
        }
        let count = |brace: char| -> usize {
            parts
                .iter()
                .map(|part| if let Part::Bare(text) = part { text.matches(brace).count() } else { 0 })
                .sum()
        };
        if count('}') > count('{')
            && let Some(Part::Bare(last)) = parts.last_mut()
            && last.ends_with('}')
        {
            last.pop();
            self.at -= 1;
        }
    }

    /// Returns whether no further argument stands at `at`. Bash would pass one to the command, so it must stay there.
    fn is_command_end(&self, at: usize) -> bool {
        let rest = self.text[at..].trim_start_matches([' ', '\t']);
        let operator = rest.trim_start_matches(|c: char| c.is_ascii_digit());
        rest.bytes().next().is_none_or(|byte| ends_word(byte) || matches!(byte, b'#' | b'}'))
            || operator.starts_with(['<', '>'])
            || rest.starts_with("always {")
    }

    /// Reads one more name of a loop such as `for key value in`.
    pub(super) fn further_loop_name(&mut self) -> Option<String> {
        let at_name = self.pass.zsh && self.skip_blanks().is_some_and(in_name) && self.keyword().is_none();
        at_name.then(|| self.name())
    }

    /// Reads the words of `for name (words)`.
    pub(super) fn parenthesised_words(&mut self) -> Parsed<Option<Vec<Word>>> {
        if !(self.pass.zsh && self.eat("(")) {
            return Ok(None);
        }
        let mut words = self.words()?;
        while self.peek() == Some(b'\n') {
            self.skip_lines()?;
            words.append(&mut self.words()?);
        }
        self.expect(")")?;
        Ok(Some(words))
    }

    /// Reads a parameter without braces, along with the flag, index or modifiers that zsh sees around it.
    pub(super) fn unbraced_in_either_shell(&mut self, parts: &mut Vec<Part>, quoting: Quoting) -> Parsed<()> {
        let start = self.at;
        let zsh = if quoting == Quoting::Heredoc { None } else { self.zsh_parameter() };
        let end = std::mem::replace(&mut self.at, start);
        let Some(zsh) = zsh else {
            self.unbraced(parts, quoting);
            return Ok(());
        };
        let (mut inner, mut bash) = (self.within(start, end)?, Vec::new());
        inner.unbraced(&mut bash, quoting);
        if quoting == Quoting::Unquoted {
            bash = inner.finish_word(bash, start)?.parts;
        } else {
            inner.expandable(&mut bash, Quoting::Heredoc)?;
        }
        self.at = end;
        parts.push(Part::Ambiguous { bash, zsh });
        Ok(())
    }

    /// Returns `None` where zsh reads the parameter as bash does.
    fn zsh_parameter(&mut self) -> Option<Box<Parameter>> {
        let flags = self.run(|byte| matches!(byte, b'=' | b'~' | b'^'));
        let name = match self.byte(self.at)? {
            b'0'..=b'9' => self.run(|byte| byte.is_ascii_digit()),
            b'@' | b'*' => self.character(),
            _ => self.run(in_name),
        };
        if name.is_empty() {
            return None;
        }
        let index = self.unbraced_index();
        let operator = match (flags, self.modifiers()) {
            ("", None) if index.is_none() => return None,
            ("", None) => Operator::Plain,
            ("", Some(modifiers)) => Operator::Modifiers(modifiers),
            (_, modifiers) => Operator::Flags {
                flags: flags.into(),
                operands: modifiers.map(Part::Quoted).into_iter().collect(),
            },
        };
        Some(Box::new(Parameter { name: name.into(), index, operator }))
    }

    /// Reads `[2]`, `[-1]`, `[1,3]`, `[@]`, `[key]` or `[$i]`. A class such as `[0-9]` is left to be a glob.
    fn unbraced_index(&mut self) -> Option<Vec<Part>> {
        let rest = self.text[self.at..].strip_prefix('[')?;
        let length = rest.bytes().position(|byte| !in_name(byte) && !b"$,-+@*#".contains(&byte))?;
        let index = &rest[..length];
        let is_class =
            !index.contains('$') && index.split(',').any(|bound| bound.rfind('-').is_some_and(|at| at > 0));
        if index.is_empty() || is_class || !rest[length..].starts_with(']') {
            return None;
        }
        self.at += length + 2;
        Some(vec![match index.strip_prefix('$').filter(|name| name.bytes().all(in_name)) {
            Some(name) => Part::Parameter(Box::new(Parameter {
                name: name.into(),
                index: None,
                operator: Operator::Plain,
            })),
            None => Part::Bare(index.into()),
        }])
    }

    /// Reads the modifiers of `${name:h}`, where nothing else is before the `}`.
    pub(super) fn braced_modifiers(&mut self) -> Option<String> {
        let start = self.at;
        let modifiers = self.modifiers().filter(|_| self.sees("}"));
        if modifiers.is_none() {
            self.at = start;
        }
        modifiers
    }

    /// Reads `:h:t` and the like. One that runs on into a word, as in `$image:latest`, is taken for text:
    /// zsh makes a name of it that nothing has.
    fn modifiers(&mut self) -> Option<String> {
        let start = self.at;
        while let Some(rest) = self.text[self.at..].strip_prefix(':') {
            let letters = &rest[..rest.bytes().take_while(u8::is_ascii_alphanumeric).count()];
            self.at += 1 + match letters.as_bytes() {
                [letter] if MODIFIERS.contains(letter) => 1,
                [b'h' | b't', digits @ ..] if digits.iter().all(u8::is_ascii_digit) => letters.len(),
                b"s" | b"gs" if rest[letters.len()..].starts_with('/') => {
                    rest.bytes().take_while(|&byte| !ends_word(byte) && !b"\\'\"$`{}".contains(&byte)).count()
                }
                _ => break,
            };
        }
        (self.at > start).then(|| self.text[start + 1..self.at].into())
    }
}
