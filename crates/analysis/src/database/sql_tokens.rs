//! Cuts SQL into words, in each way that some client or server would.

use model::value;
use sqlparser::dialect::Dialect;
use sqlparser::tokenizer::{Location, Token, Tokenizer};

/// Stands for a hole, which is no part of a name to the tokenizer.
pub const HOLE: &str = "_unknown_";
/// The tokenizer is started again after at most this many errors.
const MAX_ERRORS: usize = 32;
/// Statements in strings are read down to this depth.
const MAX_NESTING: usize = 8;

/// Where strings, names and comments end. The library's own dialects know that too, but each would link
/// its whole grammar into the hook, a quarter of the binary.
#[derive(Debug, PartialEq)]
enum Lexicon {
    Standard,
    MySql,
}

impl Dialect for Lexicon {
    fn is_identifier_start(&self, c: char) -> bool {
        c.is_ascii_alphabetic() || c == '_' || !c.is_ascii()
    }

    fn is_identifier_part(&self, c: char) -> bool {
        self.is_identifier_start(c) || c.is_ascii_digit() || c == '$'
    }

    fn is_delimited_identifier_start(&self, c: char) -> bool {
        c == if *self == Self::MySql { '`' } else { '"' }
    }

    fn supports_nested_comments(&self) -> bool {
        *self == Self::Standard
    }

    fn supports_string_escape_constant(&self) -> bool {
        *self == Self::Standard
    }

    fn supports_string_literal_backslash_escape(&self) -> bool {
        *self == Self::MySql
    }

    fn supports_hash_comment(&self) -> bool {
        *self == Self::MySql
    }

    fn supports_multiline_comment_hints(&self) -> bool {
        *self == Self::MySql
    }

    fn requires_single_line_comment_whitespace(&self) -> bool {
        *self == Self::MySql
    }
}

/// One reading of a text.
#[derive(Default)]
pub struct Words {
    /// Names and keywords are in lower case. Strings and quoted names keep their case and their quotes.
    pub words: Vec<String>,
    /// A limit was reached, so some of the text is missing.
    pub is_cut_short: bool,
    errors: usize,
}

/// Returns the readings of `text`, which may have holes. Its dialect is not known.
pub fn readings(text: &str) -> Vec<Words> {
    let text = text.replace(value::is_hole, HOLE);
    let mut readings = vec![Words::of(&text, &Lexicon::Standard)];
    // MySQL ends strings and comments at other places.
    if text.contains(['\\', '`', '#']) || text.contains("/*") {
        readings.push(Words::of(&text, &Lexicon::MySql));
    }
    // A client's own command ends with its line, even where a quote is still open.
    let has_quote = |line: &str| line.trim_start().starts_with(['\\', '.']) && line.contains(['\'', '"']);
    if text.lines().any(has_quote) {
        let statements: Vec<&str> = text.lines().filter(|line| !has_quote(line)).collect();
        readings.push(Words::of(&statements.join("\n"), &Lexicon::Standard));
    }
    readings
}

impl Words {
    fn of(text: &str, lexicon: &Lexicon) -> Self {
        let mut words = Self::default();
        words.read(text, lexicon, 0);
        words
    }

    fn read(&mut self, text: &str, lexicon: &Lexicon, depth: usize) {
        if depth > MAX_NESTING {
            self.is_cut_short = true;
            return;
        }
        let has_blocks = *lexicon == Lexicon::Standard;
        // With `\gexec`, psql runs each row of a result as a statement.
        let runs_rows = has_blocks && depth == 0 && text.contains("\\gexec");
        for token in self.tokenize(text, lexicon) {
            match token {
                Token::Whitespace(_) => {}
                Token::DollarQuotedString(block) if has_blocks && (self.runs_block() || self.runs_text()) => {
                    self.words.push(";".into());
                    self.read(&block.value, lexicon, depth + 1);
                }
                Token::SingleQuotedString(inner) if runs_rows || self.runs_text() => {
                    self.words.push(";".into());
                    self.read(&format!("{inner} {HOLE};"), lexicon, depth + 1);
                }
                // A client's own command, such as `\g`, ends the statement before it.
                Token::Backslash => self.words.extend([";".into(), "\\".into()]),
                Token::Word(word) if word.quote_style.is_none() => self.words.push(word.value.to_lowercase()),
                token => self.words.push(token.to_string()),
            }
        }
    }

    /// Returns the tokens of `text`. A character that begins no token is skipped, as the server may know more.
    fn tokenize(&mut self, mut text: &str, lexicon: &Lexicon) -> Vec<Token> {
        let mut all = Vec::new();
        loop {
            let mut tokens = Vec::new();
            let result = Tokenizer::new(lexicon, text).tokenize_with_location_into_buf(&mut tokens);
            let end = tokens.last().map_or(Location::new(1, 1), |token| token.span.end);
            all.extend(tokens.into_iter().map(|token| token.token));
            if result.is_ok() {
                return all;
            }
            self.errors += 1;
            if self.errors > MAX_ERRORS {
                self.is_cut_short = true;
                return all;
            }
            text = after(text, end);
        }
    }

    fn ends_with(&self, words: &[&str]) -> bool {
        self.words.iter().rev().take(words.len()).eq(words.iter().rev())
    }

    fn runs_block(&self) -> bool {
        self.ends_with(&["do"]) || self.ends_with(&["do", "language", "plpgsql"])
    }

    fn runs_text(&self) -> bool {
        [&["execute"][..], &["execute", "immediate"], &["execute", "format", "("]]
            .iter()
            .any(|words| self.ends_with(words))
    }
}

/// Returns what follows the character at `location`.
fn after(text: &str, location: Location) -> &str {
    let lines_before = text.split_inclusive('\n').take((location.line as usize).saturating_sub(1));
    let line = &text[lines_before.map(str::len).sum()..];
    line.char_indices().nth(location.column as usize).map_or("", |(at, _)| &line[at..])
}
