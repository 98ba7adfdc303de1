//! One tokenizer for the languages that have no parser here. Its job is to tell code from strings,
//! comments and regular expressions.

use model::value;
use model::words::listed;

use crate::code::language::Language;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Token<'s> {
    /// A name with its sigil, or a number. In PowerShell, any bare argument.
    Word(&'s str),
    /// Quoted text with its escapes still in it.
    Text(Quote, &'s str),
    /// An operator, a bracket or a newline.
    Symbol(&'s str),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Quote {
    Plain,
    Interpolated,
    Command,
    /// A list of words.
    Words,
    Pattern,
}

const LONG_SYMBOLS: [&str; 12] = ["->", "=>", "::", "==", "!=", "=~", "!~", "<=", ">=", "&&", "||", ">>"];

pub fn tokenize(source: &str, language: Language) -> Vec<Token<'_>> {
    let mut scanner = Scanner { rest: source, language, has_open_quote: false };
    let mut tokens = Vec::new();
    while let Some(token) = scanner.token(tokens.last().copied()) {
        tokens.push(token);
    }
    tokens
}

/// Returns whether one of `words` stands in the code of `source`, outside its strings, patterns and comments.
pub fn has_word(language: Language, source: &str, words: &str) -> bool {
    tokenize(source, language).iter().any(|token| matches!(token, Token::Word(word) if listed(words, word)))
}

/// Returns whether `source` is nothing but patterns and substitutions, whose replacements are not code.
pub fn only_substitutes(language: Language, source: &str) -> bool {
    let tokens = tokenize(source, language);
    tokens.split(|token| matches!(token, Token::Symbol(";" | "\n"))).all(|statement| match statement {
        [] | [Token::Text(Quote::Pattern, _)] => true,
        [Token::Text(Quote::Pattern, _), Token::Word(flags)] => {
            flags.chars().all(|flag| "gimsx".contains(flag))
        }
        _ => false,
    })
}

struct Scanner<'s> {
    rest: &'s str,
    language: Language,
    /// A quote was never closed, so something that is not understood here has quotes in it, such as a heredoc.
    /// From then on each quotation ends with its line, so that the code on later lines is still seen.
    has_open_quote: bool,
}

impl<'s> Scanner<'s> {
    fn take(&mut self, length: usize) -> &'s str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        taken
    }

    fn take_while(&mut self, keep: impl Fn(char) -> bool) -> &'s str {
        self.take(self.rest.find(|c| !keep(c)).unwrap_or(self.rest.len()))
    }

    fn skip_blanks_and_comments(&mut self) {
        let (line, block) = match self.language {
            Language::Php => ("//", Some(("/*", "*/"))),
            Language::AppleScript => ("--", Some(("(*", "*)"))),
            Language::PowerShell => ("#", Some(("<#", "#>"))),
            _ => ("#", None),
        };
        loop {
            self.take_while(|c| c != '\n' && c.is_whitespace());
            if self.rest.starts_with('#') || self.rest.starts_with(line) {
                self.take_while(|c| c != '\n');
            } else if let Some((_, close)) = block.filter(|(open, _)| self.rest.starts_with(open)) {
                self.rest = self.rest.split_once(close).map_or("", |(_, rest)| rest);
            } else {
                return;
            }
        }
    }

    fn token(&mut self, previous: Option<Token>) -> Option<Token<'s>> {
        use Language::{AppleScript, Awk, Perl, Php, PowerShell, Ruby};
        self.skip_blanks_and_comments();
        let first = self.rest.chars().next()?;
        let value_next = match previous {
            None | Some(Token::Word("if" | "unless" | "and" | "or" | "not" | "split" | "grep" | "when")) => {
                true
            }
            Some(Token::Symbol(symbol)) => !matches!(symbol, ")" | "]"),
            Some(_) => false,
        };
        Some(match (first, self.language) {
            ('"', AppleScript | Awk) | ('\'', Perl | Ruby | Php | PowerShell) => self.quoted(Quote::Plain),
            ('"', _) => self.quoted(Quote::Interpolated),
            ('`', Perl | Ruby | Php) => self.quoted(Quote::Command),
            ('/', Perl | Ruby | Awk) if value_next => self.quoted(Quote::Pattern),
            ('%', Ruby) if value_next => {
                self.take(1);
                let quote = match self.take_while(|c| c.is_ascii_alphabetic()) {
                    "w" | "W" | "i" => Quote::Words,
                    "x" => Quote::Command,
                    "r" => Quote::Pattern,
                    _ => Quote::Interpolated,
                };
                self.quoted(quote)
            }
            ('\n' | ';' | '|' | '&' | '(' | ')' | '{' | '}' | ',' | '=' | '>', PowerShell) => {
                self.symbol(first)
            }
            (_, PowerShell) => {
                Token::Word(self.take_while(|c| !c.is_whitespace() && !";|&(){},=>\"'".contains(c)))
            }
            ('$' | '@', _) | ('%', Perl) => self.word(),
            // What the shell has put before a name may be a statement of its own.
            _ if value::is_hole(first) => Token::Word(self.take_while(value::is_hole)),
            _ if in_name(first) => match (self.word(), previous) {
                (Token::Word(word), None | Some(Token::Word(_))) => self.perl_quote(word),
                (Token::Word(word), Some(Token::Symbol(symbol))) if !matches!(symbol, "->" | "-") => {
                    self.perl_quote(word)
                }
                (word, _) => word,
            },
            _ => self.symbol(first),
        })
    }

    fn symbol(&mut self, first: char) -> Token<'s> {
        let long = LONG_SYMBOLS.iter().any(|symbol| self.rest.starts_with(symbol));
        Token::Symbol(self.take(if long { 2 } else { first.len_utf8() }))
    }

    fn word(&mut self) -> Token<'s> {
        let start = self.rest;
        self.take_while(|c| "$@%".contains(c));
        if self.take_while(in_name).is_empty() && self.rest.starts_with(['#', '/', '\'', '`']) {
            // Perl's punctuation variables.
            self.take(1);
        }
        if self.language == Language::Ruby
            && self.rest.starts_with(['?', '!'])
            && !self.rest[1..].starts_with('=')
        {
            self.take(1);
        }
        Token::Word(&start[..start.len() - self.rest.len()])
    }

    /// `word`, or the quotation that it opens in Perl.
    fn perl_quote(&mut self, word: &'s str) -> Token<'s> {
        if self.language != Language::Perl
            || self.rest.starts_with(|c: char| c.is_whitespace() || "=;)}".contains(c))
        {
            return Token::Word(word);
        }
        match word {
            "q" => self.quoted(Quote::Plain),
            "qq" => self.quoted(Quote::Interpolated),
            "qx" => self.quoted(Quote::Command),
            "qw" => self.quoted(Quote::Words),
            "m" | "qr" => self.quoted(Quote::Pattern),
            "s" | "tr" | "y" => {
                let opener = self.rest.chars().next().unwrap_or('/');
                let pattern = self.quoted(Quote::Pattern);
                if closer(opener) == opener {
                    self.until(opener, opener);
                } else {
                    self.take_while(char::is_whitespace);
                    self.quoted(Quote::Plain);
                }
                pattern
            }
            _ => Token::Word(word),
        }
    }

    fn quoted(&mut self, quote: Quote) -> Token<'s> {
        let Some(opener) = self.rest.chars().next() else { return Token::Text(quote, "") };
        self.take(opener.len_utf8());
        Token::Text(quote, self.until(opener, closer(opener)))
    }

    fn until(&mut self, opener: char, closer: char) -> &'s str {
        let escape = if self.language == Language::PowerShell { '`' } else { '\\' };
        let (mut open, mut characters) = (0_usize, self.rest.char_indices());
        while let Some((at, c)) = characters.next() {
            match c {
                _ if c == escape => _ = characters.next(),
                _ if c == closer && open == 0 => return &self.take(at + c.len_utf8())[..at],
                '\n' if self.has_open_quote => return self.take(at),
                _ if c == closer => open -= 1,
                _ if c == opener => open += 1,
                _ => {}
            }
        }
        self.has_open_quote = true;
        self.take_while(|c| c != '\n')
    }
}

pub fn in_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || value::is_hole(c)
}

fn closer(opener: char) -> char {
    match opener {
        '(' => ')',
        '[' => ']',
        '{' => '}',
        '<' => '>',
        _ => opener,
    }
}

pub fn unescape(text: &str) -> String {
    let (mut plain, mut characters) = (String::new(), text.chars());
    while let Some(c) = characters.next() {
        match (c, (c == '\\').then(|| characters.next()).flatten()) {
            (_, Some('n')) => plain.push('\n'),
            (_, Some('t')) => plain.push('\t'),
            (c, escaped) => plain.push(escaped.unwrap_or(c)),
        }
    }
    plain
}
