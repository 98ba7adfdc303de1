//! SQL, by its tokens. Clients mix in commands of their own and dialects differ, so no grammar is
//! assumed: a verb counts wherever the words around it make it a statement.

use std::collections::HashSet;

use model::value;

use super::sql_tokens::{self, HOLE};

const VERBS: [&str; 4] = ["drop", "truncate", "delete", "update"];
/// What holds data or access. Anything else that is dropped can be made again, unless it cascades.
const DATA_HOLDERS: [&str; 9] =
    ["table", "database", "schema", "keyspace", "tablespace", "owned", "partition", "user", "role"];
/// What `ALTER ... DROP` can take away without losing data.
const TABLE_PROPERTIES: [&str; 10] =
    ["constraint", "default", "not", "index", "key", "primary", "foreign", "check", "identity", "expression"];
/// After these, a verb names an event or a lock.
const EVENT_WORDS: [&str; 8] = ["on", "for", "do", "key", "before", "after", "or", "of"];
/// A condition in more brackets than this is taken to hold for every row.
const MAX_BRACKETS: usize = 32;
/// A harm is compared with this many earlier ones to tell whether it is a repeat.
const MAX_COMPARED: usize = 64;

/// The database that a statement runs in.
#[derive(Clone, Default, PartialEq)]
pub enum Scope {
    /// The one that the connection was opened on.
    #[default]
    Connected,
    /// Another on the same server.
    Database(String),
    /// The client has connected anew.
    Unknown,
}

#[derive(Clone, PartialEq)]
pub struct Harm {
    /// What it would do, such as "drop the table users".
    pub what: String,
    pub scope: Scope,
    /// The names that stand before its table's, as `shop` does in `shop.users`.
    pub qualifiers: Vec<String>,
}

/// What the statements of one text do.
#[derive(Default)]
pub struct Summary {
    pub harms: Vec<Harm>,
    /// Where any later statement would run.
    pub last_scope: Scope,
    pub creates_table: bool,
    /// A limit was reached, so some harm may be missing.
    pub is_cut_short: bool,
}

/// Returns whether `text` has a harmful verb anywhere in it. It is a quick test that errs on the side of yes.
pub fn may_harm(text: &str) -> bool {
    mentions(text, &VERBS)
}

fn mentions(text: &str, words: &[&str]) -> bool {
    let lowered = text.to_ascii_lowercase();
    words.iter().any(|word| lowered.contains(word))
}

/// Reads the statements of `text`, which may have holes.
pub fn read(text: &str) -> Summary {
    let mut summary = Summary::default();
    if !may_harm(text) && !mentions(text, &["create", "use", "\\"]) {
        return summary;
    }
    for reading in sql_tokens::readings(text) {
        let words: Vec<&str> = reading.words.iter().map(String::as_str).collect();
        let mut script = Script::default();
        words.split(|word| *word == ";").for_each(|statement| script.statement(statement));
        script.harms.append(&mut script.uncommitted.unwrap_or_default());
        // Each reading finds much the same, and only the first few are ever shown.
        script.harms.retain(|harm| !summary.harms.iter().take(MAX_COMPARED).any(|seen| seen == harm));
        summary.harms.append(&mut script.harms);
        if script.scope != Scope::Connected {
            summary.last_scope = script.scope;
        }
        summary.creates_table |= script.creates_table;
        summary.is_cut_short |= reading.is_cut_short && may_harm(text);
    }
    summary
}

#[derive(Default)]
struct Script {
    harms: Vec<Harm>,
    scope: Scope,
    /// Inside a transaction, what a rollback would undo in every database.
    uncommitted: Option<Vec<Harm>>,
    /// Tables that the text has made itself, and left empty or filled with copies.
    made: HashSet<String>,
    creates_table: bool,
}

impl Script {
    fn statement(&mut self, words: &[&str]) {
        match words {
            ["use", rest @ ..] => self.switch(self.on_same_server(&name(rest))),
            ["\\", "c" | "connect" | "r" | "u", ..] | ["connect", ..] => self.switch(Scope::Unknown),
            _ => {}
        }
        match words {
            ["begin"] | ["begin" | "start", "transaction", ..] => {
                _ = self.uncommitted.get_or_insert_default()
            }
            ["rollback"] => self.uncommitted = None,
            ["commit" | "end", ..] => self.harms.append(&mut self.uncommitted.take().unwrap_or_default()),
            ["create", "table", "if", ..] => self.creates_table = true,
            ["create", "table", rest @ ..] | ["create", "temp" | "temporary", "table", rest @ ..] => {
                self.creates_table = true;
                self.made.insert(name(rest));
            }
            ["grant" | "revoke", ..] | ["create", "trigger" | "policy" | "rule" | "or", ..] => {}
            ["explain", ..] if !words.contains(&"analyze") && !words.contains(&"analyse") => {}
            _ => self.verbs(words),
        }
    }

    fn switch(&mut self, scope: Scope) {
        self.scope = scope;
        self.made.clear();
    }

    fn on_same_server(&self, database: &str) -> Scope {
        if self.scope == Scope::Unknown { Scope::Unknown } else { Scope::Database(database.into()) }
    }

    fn harm(&self, verb: &str, name: &str) -> Harm {
        let mut qualifiers: Vec<String> = name.split('.').map(String::from).collect();
        qualifiers.pop();
        Harm { what: format!("{verb} {}", value::display(name)), scope: self.scope.clone(), qualifiers }
    }

    /// Notes `DROP kind rest`, which may list several names.
    fn drop(&mut self, kind: &str, rest: &[&str]) {
        for name in rest.split(|word| *word == ",").map(name).filter(|name| !self.made.contains(name)) {
            let mut harm = self.harm(&format!("drop the {kind}"), &name);
            match kind {
                "database" | "keyspace" => harm.scope = self.on_same_server(&name),
                // To MySQL a schema is a database.
                "schema" => harm.qualifiers.push(name),
                // These belong to the whole server.
                "user" | "role" | "tablespace" => harm.scope = self.on_same_server("*"),
                _ => {}
            }
            self.harms.push(harm);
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
                (["drop", what, ..], Some(table)) if !TABLE_PROPERTIES.contains(what) => {
                    (table.clone(), "drop data from the table")
                }
                (["drop", kind, rest @ ..], None)
                    if DATA_HOLDERS.contains(kind) || rest.contains(&"cascade") =>
                {
                    self.drop(kind, rest);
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
                let harm = self.harm(harm, &table);
                let undoable = self.uncommitted.as_mut().filter(|_| matches!(clause[0], "delete" | "update"));
                undoable.unwrap_or(&mut self.harms).push(harm);
            }
        }
    }
}

/// Returns the dotted name that `words` begin with.
fn name(words: &[&str]) -> String {
    let mut words = words.iter().skip_while(|word| ["table", "if", "exists", "only", "`"].contains(word));
    let mut name = words.next().map_or(String::new(), |word| word.to_string());
    while let (Some(&"."), Some(part)) = (words.next(), words.next()) {
        name.extend([".", part]);
    }
    name.replace(['"', '`'], "").replace(HOLE, &value::unknown())
}

/// Returns whether a `WHERE` or a `LIMIT` leaves some rows out.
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
        ["(", ref inner @ .., ")"] => depth == MAX_BRACKETS || is_always_true(inner, depth + 1),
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
