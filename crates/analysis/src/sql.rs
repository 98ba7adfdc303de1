//! SQL, by its tokens. Clients mix in commands of their own and dialects differ, so no grammar is
//! assumed: a verb counts wherever the words around it make it a statement.

use model::value;
use sqlparser::dialect::Dialect;
use sqlparser::tokenizer::{Token, Tokenizer};

const VERBS: [&str; 4] = ["drop", "truncate", "delete", "update"];
/// What holds data or access. Anything else that is dropped can be made again, unless it cascades.
const KEEPERS: [&str; 9] =
    ["table", "database", "schema", "keyspace", "tablespace", "owned", "partition", "user", "role"];
/// What `ALTER ... DROP` can take away without losing data.
const TRAITS: [&str; 10] =
    ["constraint", "default", "not", "index", "key", "primary", "foreign", "check", "identity", "expression"];
/// After these, a verb names an event or a lock.
const EVENT_WORDS: [&str; 8] = ["on", "for", "do", "key", "before", "after", "or", "of"];
/// Stands for a hole, which is no part of a name to the tokenizer.
const HOLE: &str = "_unknown_";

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

/// What each harmful statement in `text` would do, such as "drop the table users". `text` may have holes.
pub fn harms(text: &str) -> Vec<String> {
    let lowered = text.to_lowercase();
    if !VERBS.iter().any(|verb| lowered.contains(verb)) {
        return Vec::new();
    }
    let text = lowered.replace(value::is_hole, HOLE);
    let mut harms = harms_in(&words(&text, &Lexicon::Standard, true));
    // MySQL ends strings and comments at other places.
    if harms.is_empty() && (text.contains(['\\', '`', '#']) || text.contains("/*")) {
        harms = harms_in(&words(&text, &Lexicon::MySql, false));
    }
    harms.iter().map(|harm| harm.replace(HOLE, "…")).collect()
}

/// The tokens up to the first error, as text. Strings and quoted names keep their quotes.
fn words(text: &str, dialect: &Lexicon, with_blocks: bool) -> Vec<String> {
    let mut tokens = Vec::new();
    // A client runs the statements before an unclosed string.
    let _ = Tokenizer::new(dialect, text).tokenize_with_location_into_buf(&mut tokens);
    let runs_rows = with_blocks && text.contains("\\gexec");
    let mut all: Vec<String> = Vec::new();
    for token in tokens {
        match token.token {
            Token::Whitespace(_) => {}
            Token::DollarQuotedString(block)
                if with_blocks && all.last().is_some_and(|word| word == "do") =>
            {
                all.push(";".into());
                all.append(&mut words(&block.value, dialect, false));
            }
            // Text that is run as a statement, or that psql runs for each row.
            Token::SingleQuotedString(inner) if runs_rows || runs_text(&all) => {
                all.push(";".into());
                all.append(&mut words(&format!("{inner} {HOLE};"), dialect, false));
            }
            token => all.push(token.to_string()),
        }
    }
    all
}

fn runs_text(before: &[String]) -> bool {
    let last = |words: &[&str]| before.iter().rev().take(words.len()).eq(words.iter().rev());
    last(&["execute"]) || last(&["execute", "immediate"]) || last(&["execute", "format", "("])
}

fn harms_in(words: &[String]) -> Vec<String> {
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    let mut script = Script::default();
    words.split(|word| *word == ";").for_each(|statement| script.statement(statement));
    script.harms.append(&mut script.uncommitted.unwrap_or_default());
    script.harms
}

#[derive(Default)]
struct Script {
    harms: Vec<String>,
    /// Inside a transaction, what a rollback would undo in every database.
    uncommitted: Option<Vec<String>>,
    /// Tables that the text has made itself, and left empty or filled with copies.
    made: std::collections::HashSet<String>,
}

impl Script {
    fn statement(&mut self, words: &[&str]) {
        match words {
            ["begin"] | ["begin" | "start", "transaction", ..] => {
                _ = self.uncommitted.get_or_insert_default()
            }
            ["rollback"] => self.uncommitted = None,
            ["commit" | "end", ..] => self.harms.append(&mut self.uncommitted.take().unwrap_or_default()),
            ["create", "table", "if", ..] => {}
            ["create", "table", rest @ ..] | ["create", "temp" | "temporary", "table", rest @ ..] => {
                self.made.insert(name(rest));
            }
            ["grant" | "revoke", ..] | ["create", "trigger" | "policy" | "rule" | "or", ..] => {}
            ["explain", ..] if !words.contains(&"analyze") => {}
            _ => self.verbs(words),
        }
    }

    fn verbs(&mut self, words: &[&str]) {
        let altered =
            words.windows(2).position(|pair| pair == ["alter", "table"]).map(|at| name(&words[at + 2..]));
        let starts: Vec<usize> = (0..words.len()).filter(|&at| VERBS.contains(&words[at])).collect();
        for (index, &at) in starts.iter().enumerate() {
            let clause = &words[at..starts.get(index + 1).copied().unwrap_or(words.len())];
            if at > 0 && EVENT_WORDS.contains(&words[at - 1]) && matches!(clause, [_, "set" | "cascade", ..])
            {
                continue;
            }
            let (table, harm) = match (clause, &altered) {
                (["drop", what, ..], Some(table)) if !TRAITS.contains(what) => {
                    (table.clone(), "drop data from the table")
                }
                (["drop", kind, rest @ ..], None) if KEEPERS.contains(kind) || rest.contains(&"cascade") => {
                    if rest.contains(&",") || !self.made.contains(&name(rest)) {
                        self.harms.push(format!("drop the {kind} {}", name(rest)));
                    }
                    continue;
                }
                (["truncate", next, ..], _) if !["(", ")", ",", "on"].contains(next) => {
                    (name(&clause[1..]), "empty the table")
                }
                (["delete", "from", rest @ ..] | ["delete", _, "from", rest @ ..], _)
                    if !is_narrowed(rest) =>
                {
                    (name(rest), "delete every row of")
                }
                (["update", rest @ ..], _)
                    if rest.iter().skip(1).any(|it| *it == "set") && !is_narrowed(rest) =>
                {
                    (name(rest), "update every row of")
                }
                _ => continue,
            };
            if !self.made.contains(&table) {
                let undoable = self.uncommitted.as_mut().filter(|_| matches!(clause[0], "delete" | "update"));
                undoable.unwrap_or(&mut self.harms).push(format!("{harm} {table}"));
            }
        }
    }
}

/// The dotted name that `words` begin with.
fn name(words: &[&str]) -> String {
    let mut words = words.iter().skip_while(|word| ["table", "if", "exists", "only", "`"].contains(word));
    let mut name = words.next().map_or(String::new(), |word| word.to_string());
    while let (Some(&"."), Some(part)) = (words.next(), words.next()) {
        name.extend([".", part]);
    }
    name.replace(['"', '`'], "")
}

/// Whether a `WHERE` or a `LIMIT` leaves some rows out.
fn is_narrowed(words: &[&str]) -> bool {
    let words = split(words, &[")"])[0];
    let condition = split(split(words, &["returning", "order"])[0], &["where"]).get(1).copied();
    split(words, &["limit"]).len() > 1 || condition.is_some_and(|condition| !is_always_true(condition, 0))
}

/// Cuts at each of `separators` that is not in parentheses. There is always a first piece.
fn split<'w>(words: &'w [&'w str], separators: &[&str]) -> Vec<&'w [&'w str]> {
    let mut open = 0_usize;
    let separates = |word: &&str| {
        let outside = open == 0;
        open = (open + usize::from(*word == "(")).saturating_sub(usize::from(*word == ")"));
        outside && separators.contains(word)
    };
    words.split(separates).collect()
}

fn is_always_true(condition: &[&str], depth: usize) -> bool {
    let number = |word: &str| word.parse::<f64>().ok();
    let holds = |term: &[&str]| match *term {
        ["(", ref inner @ .., ")"] => depth < 8 && is_always_true(inner, depth + 1),
        ["true"] | ["not", "false"] | [_, "like" | "ilike", "'%'"] => true,
        ["id" | "rowid", "is", "not", "null"] | ["id" | "rowid", ">" | ">=" | "<>" | "!=", "0"] => true,
        [word] => number(word).is_some_and(|number| number != 0.0),
        [left, "=" | "==" | ">=" | "<=", right] if left == right => left != HOLE,
        [left, sign, right] => number(left).zip(number(right)).is_some_and(|(left, right)| match sign {
            "<" | "<=" => left < right,
            ">" | ">=" => left > right,
            "<>" | "!=" => left != right,
            _ => false,
        }),
        _ => false,
    };
    split(condition, &["or"]).into_iter().any(|terms| split(terms, &["and"]).into_iter().all(holds))
}
