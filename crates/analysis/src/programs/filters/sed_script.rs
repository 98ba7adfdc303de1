//! Parses a `sed` script, and works out how much of its input it prints.

use model::secrets::{Dialect, Regex};
use model::value;

/// Blocks nest at most this deep.
const MAX_DEPTH: usize = 16;

/// How much of a line is left, from least to most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kept {
    Nothing,
    /// What stands before its first `=`.
    Name,
    Line,
    /// The line, in which the first `=` may no longer be the one after the name.
    Scrambled,
}

/// What a script does besides printing.
pub enum SideEffect {
    Reads(String),
    Writes(String),
    Runs(String),
    /// Runs the line that it has built.
    RunsLine,
}

pub struct Script {
    commands: Vec<Command>,
    pub side_effects: Vec<SideEffect>,
}

/// What a script prints.
pub struct Printed<'s> {
    pub kept: Kept,
    /// A value is hidden only in the lines that these match.
    pub masks: Vec<&'s Regex>,
}

/// Which of the lines that are not blank a command applies to.
#[derive(Clone, Copy, PartialEq)]
enum Lines {
    None,
    Some,
    All,
}

struct Command {
    lines: Lines,
    action: Action,
}

enum Action {
    Block(Vec<Command>),
    Print,
    /// Prints the line unless `-n` is given.
    Quit,
    /// Empties the line, or ends the cycle without printing it.
    Drop,
    Substitute(Substitution),
    /// Jumps, keeps the line for later, or changes it in a way that is not followed.
    Scramble,
    Other,
}

struct Substitution {
    regex: Option<Regex>,
    /// The most that is left of a line that matches, where that is less than the line.
    leaves: Option<Kept>,
    prints: bool,
}

/// Returns whether the Perl one-liner `code` is nothing but a substitution like `s/=.*//`.
pub fn drops_values(code: &str) -> bool {
    let Some(script) = Script::parse(code, Dialect::Perl) else { return false };
    script.commands.len() == 1 && script.side_effects.is_empty() && script.printed(false).kept == Kept::Name
}

impl Script {
    pub fn parse(text: &str, dialect: Dialect) -> Option<Self> {
        let mut parser = Parser { rest: text, dialect, side_effects: Vec::new() };
        let commands = parser.commands(0)?;
        Some(Self { commands, side_effects: parser.side_effects })
    }

    /// Follows one line through the script. `quiet` is `-n`.
    pub fn printed(&self, quiet: bool) -> Printed<'_> {
        let mut cycle =
            Cycle { printed: Printed { kept: Kept::Nothing, masks: Vec::new() }, quiet, is_lost: false };
        let left = cycle.run(&self.commands, Kept::Line);
        cycle.flush(left);
        if cycle.is_lost && (!quiet || can_print(&self.commands)) {
            cycle.printed.kept = Kept::Scrambled;
        }
        cycle.printed
    }
}

fn can_print(commands: &[Command]) -> bool {
    commands.iter().any(|command| match &command.action {
        Action::Block(inner) => can_print(inner),
        Action::Substitute(substitution) => substitution.prints,
        action => matches!(action, Action::Print),
    })
}

struct Cycle<'s> {
    printed: Printed<'s>,
    quiet: bool,
    /// The script has done something that is not followed.
    is_lost: bool,
}

impl<'s> Cycle<'s> {
    fn print(&mut self, line: Kept) {
        self.printed.kept = self.printed.kept.max(line);
    }

    fn flush(&mut self, line: Kept) {
        if !self.quiet {
            self.print(line);
        }
    }

    /// Returns what is left of `line` after `commands`.
    fn run(&mut self, commands: &'s [Command], mut line: Kept) -> Kept {
        for command in commands.iter().filter(|command| command.lines != Lines::None) {
            let after = self.apply(&command.action, line);
            line = if command.lines == Lines::All { after } else { line.max(after) };
        }
        line
    }

    fn apply(&mut self, action: &'s Action, line: Kept) -> Kept {
        match action {
            Action::Block(inner) => return self.run(inner, line),
            Action::Substitute(substitution) => return self.substitute(substitution, line),
            Action::Drop => return Kept::Nothing,
            Action::Print => self.print(line),
            Action::Quit => self.flush(line),
            Action::Scramble => self.is_lost = true,
            Action::Other => {}
        }
        line
    }

    fn substitute(&mut self, substitution: &'s Substitution, line: Kept) -> Kept {
        let (matched, any) = match (&substitution.regex, substitution.leaves) {
            _ if line < Kept::Line => (line, line),
            (_, Some(Kept::Nothing)) => (Kept::Nothing, Kept::Nothing),
            (Some(regex), Some(_)) if line == Kept::Line && regex.fits_any_name() => {
                // Under `-n` with `p`, a line that does not match is not printed at all.
                self.printed.masks.extend((!self.quiet || !substitution.prints).then_some(regex));
                (Kept::Name, Kept::Name)
            }
            (_, Some(_)) if line == Kept::Line => (Kept::Name, line),
            (Some(regex), _) if !regex.can_match('=') => (line, line),
            _ => (Kept::Scrambled, Kept::Scrambled),
        };
        if substitution.prints {
            self.print(matched);
        }
        any
    }
}

enum Address {
    /// The first line, or the place before it.
    First,
    Last,
    Matching(Lines),
}

struct Parser<'t> {
    rest: &'t str,
    dialect: Dialect,
    side_effects: Vec<SideEffect>,
}

impl<'t> Parser<'t> {
    fn next(&mut self) -> Option<char> {
        let c = self.rest.chars().next()?;
        self.rest = &self.rest[c.len_utf8()..];
        Some(c)
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'t str {
        let (taken, rest) = self.rest.split_at(self.rest.find(|c| !wanted(c)).unwrap_or(self.rest.len()));
        self.rest = rest;
        taken
    }

    /// Skips blanks, and then `c` if it comes next.
    fn eat(&mut self, c: char) -> bool {
        self.take_while(|c| c == ' ' || c == '\t');
        self.rest.strip_prefix(c).map(|rest| self.rest = rest).is_some()
    }

    fn rest_of_line(&mut self) -> String {
        self.take_while(|c| c != '\n').trim_start().into()
    }

    fn commands(&mut self, depth: usize) -> Option<Vec<Command>> {
        let mut commands = Vec::new();
        loop {
            self.take_while(|c| c.is_whitespace() || c == ';');
            if self.rest.is_empty() {
                return (depth == 0).then_some(commands);
            }
            if self.eat('}') {
                return (depth > 0).then_some(commands);
            }
            let lines = self.lines()?;
            commands.push(Command { lines, action: self.action(depth)? });
        }
    }

    /// Reads the addresses before a command.
    fn lines(&mut self) -> Option<Lines> {
        let Some(first) = self.address()? else {
            return Some(if self.eat('!') { Lines::None } else { Lines::All });
        };
        let last = if self.eat(',') { Some(self.address()??) } else { None };
        let lines = match (first, last) {
            (Address::First, Some(Address::Last)) | (Address::Matching(Lines::All), _) => Lines::All,
            (Address::Matching(Lines::None), None) => Lines::None,
            _ => Lines::Some,
        };
        Some(match (lines, self.eat('!')) {
            (Lines::All, true) => Lines::None,
            (Lines::None, true) => Lines::All,
            (lines, _) => lines,
        })
    }

    /// Reads an address, if one comes next. The outer `None` is a syntax error.
    fn address(&mut self) -> Option<Option<Address>> {
        if self.eat('$') {
            return Some(Some(Address::Last));
        }
        let delimiter = if self.eat('\\') { self.next() } else { self.eat('/').then_some('/') };
        let Some(delimiter) = delimiter else {
            return Some(
                match self.take_while(|c| c.is_ascii_digit() || "~+".contains(c) || value::is_hole(c)) {
                    "" => None,
                    "0" | "1" => Some(Address::First),
                    "0~1" | "1~1" => Some(Address::Matching(Lines::All)),
                    _ => Some(Address::Matching(Lines::Some)),
                },
            );
        };
        let regex = self.regex(delimiter)?;
        self.take_while(|c| c == 'I' || c == 'M');
        Some(Some(Address::Matching(match regex {
            Some(regex) if regex.matches_every_line() => Lines::All,
            Some(regex) if regex.matches_only_blank_lines() => Lines::None,
            _ => Lines::Some,
        })))
    }

    /// Reads a regular expression up to `delimiter`. The inner `None` is one that is not understood.
    fn regex(&mut self, delimiter: char) -> Option<Option<Regex>> {
        let pattern = self.delimited(delimiter, true)?;
        // An empty one repeats the last that was used.
        Some(Regex::parse(pattern, self.dialect).filter(|_| !pattern.is_empty()))
    }

    /// Reads up to `delimiter`, which does not count after a backslash, nor in a regular expression's brackets.
    fn delimited(&mut self, delimiter: char, is_regex: bool) -> Option<&'t str> {
        let start = self.rest;
        loop {
            let length = start.len() - self.rest.len();
            match self.next()? {
                c if c == delimiter => return Some(&start[..length]),
                '\\' => _ = self.next()?,
                '[' if is_regex => self.skip_bracket()?,
                _ => {}
            }
        }
    }

    fn skip_bracket(&mut self) -> Option<()> {
        self.rest = self.rest.strip_prefix('^').unwrap_or(self.rest);
        self.rest = self.rest.strip_prefix(']').unwrap_or(self.rest);
        loop {
            match self.next()? {
                ']' => return Some(()),
                '[' if self.rest.starts_with(':') => self.rest = self.rest.split_once(":]")?.1,
                _ => {}
            }
        }
    }

    fn action(&mut self, depth: usize) -> Option<Action> {
        self.take_while(|c| c == ' ' || c == '\t');
        let letter = self.next()?;
        match letter {
            '{' if depth < MAX_DEPTH => return Some(Action::Block(self.commands(depth + 1)?)),
            's' => return self.substitution().map(Action::Substitute),
            'y' => {
                let delimiter = self.next()?;
                self.delimited(delimiter, false)?;
                self.delimited(delimiter, false)?;
            }
            'a' | 'i' | 'c' => self.skip_text(),
            '#' => _ = self.rest_of_line(),
            ':' | 'b' | 't' | 'T' | 'v' => _ = self.take_while(|c| !";\n}".contains(c)),
            'q' | 'Q' | 'l' => _ = self.take_while(|c| c == ' ' || c.is_ascii_digit()),
            'r' | 'R' | 'w' | 'W' | 'e' => self.side_effect(letter),
            '=' | 'd' | 'D' | 'F' | 'g' | 'G' | 'h' | 'H' | 'n' | 'N' | 'p' | 'P' | 'x' | 'z' => {}
            _ => return None,
        }
        Some(match letter {
            'p' | 'P' | 'l' => Action::Print,
            'q' => Action::Quit,
            'd' | 'D' | 'c' | 'Q' | 'z' => Action::Drop,
            'b' | 't' | 'T' | 'h' | 'H' | 'n' | 'N' | 'x' | 'y' => Action::Scramble,
            _ => Action::Other,
        })
    }

    /// Skips the text of `a`, `i` or `c`, which ends at a line break that has no backslash before it.
    fn skip_text(&mut self) {
        while let Some(c) = self.next().filter(|c| *c != '\n') {
            if c == '\\' {
                self.next();
            }
        }
    }

    fn side_effect(&mut self, letter: char) {
        let argument = self.rest_of_line();
        self.side_effects.push(match letter {
            'r' | 'R' => SideEffect::Reads(argument),
            'w' | 'W' => SideEffect::Writes(argument),
            _ if argument.is_empty() => SideEffect::RunsLine,
            _ => SideEffect::Runs(argument),
        });
    }

    fn substitution(&mut self) -> Option<Substitution> {
        let delimiter = self.next()?;
        let regex = self.regex(delimiter)?;
        let replacement = self.delimited(delimiter, false)?;
        let flags = self.take_while(|c| c.is_ascii_digit() || "gpiImMe ".contains(c));
        if flags.contains('e') {
            self.side_effects.push(SideEffect::RunsLine);
        }
        if self.eat('w') {
            self.side_effect('w');
        }
        let from_first_match = matches!(flags.trim_matches(|c: char| !c.is_ascii_digit()), "" | "1");
        let leaves = match regex.as_ref().filter(|_| from_first_match) {
            Some(regex) if regex.erases(replacement, flags.contains('g')) => Some(Kept::Nothing),
            Some(regex) if regex.masks(replacement, self.dialect) => Some(Kept::Name),
            _ => None,
        };
        Some(Substitution { regex, leaves, prints: flags.contains('p') })
    }
}
