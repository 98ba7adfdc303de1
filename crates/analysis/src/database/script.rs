//! SQL as a connection runs it: which database each harmful statement reaches.

use model::{Gap, value};
use world::Kind;

use super::address;
use super::location::{Database, Engine, Server};
use super::sql::{self, Harm, Scope};
use crate::analyzer::{Analyzer, Origin};

pub use super::sql::may_harm;

/// An open connection.
pub struct Connection {
    /// The database that it was opened on, and then those that it has attached or switched to.
    databases: Vec<Database>,
}

impl Connection {
    pub fn new(database: Database) -> Self {
        Self { databases: vec![database] }
    }

    pub fn is_on(&self, database: &Database) -> bool {
        self.databases.first() == Some(database)
    }

    /// Returns what each harmful statement of `text` would do, with the database that it would do it to.
    pub fn run(&mut self, analyzer: &mut Analyzer, text: &str) -> Vec<(Database, String)> {
        let is_disposable = self.databases.iter().all(|database| *database == Database::Disposable);
        let text = if is_disposable { analyzer.read_in(text) } else { read_in(analyzer, text) };
        if self.databases.iter().any(|database| database.engine() == Engine::Embedded) {
            attached_files(&text).iter().for_each(|file| self.reach(address::embedded(analyzer, file)));
        }
        let summary = sql::read(&text);
        let mut harms = Vec::new();
        for harm in &summary.harms {
            harms.extend(self.databases.iter().map(|database| (reached(database, harm), harm.what.clone())));
        }
        if let Some(first) = self.databases.first() {
            self.reach(in_scope(first, &summary.last_scope));
        }
        if summary.is_cut_short && self.databases.iter().any(|database| *database != Database::Disposable) {
            analyzer.gap(Gap::Code("SQL that cannot be read to its end"));
        }
        harms
    }

    fn reach(&mut self, database: Database) {
        if !self.databases.contains(&database) {
            self.databases.push(database);
        }
    }
}

/// Returns what each harmful statement of `text` would do, whatever the database.
pub fn harms(analyzer: &mut Analyzer, text: &str) -> Vec<String> {
    Connection::new(Database::unknown()).run(analyzer, text).into_iter().map(|(_, what)| what).collect()
}

/// Returns whether a statement of `text` creates a table.
pub fn creates_table(text: &str) -> bool {
    sql::read(text).creates_table
}

/// Returns `text` with the files that it stands for read in. One that is too large to read is reported.
pub fn read_in(analyzer: &mut Analyzer, text: &str) -> String {
    let text = analyzer.read_in(text);
    let is_too_large = |origin: &Origin| {
        let Origin::Contents(file) = origin else { return false };
        let entry = analyzer.known(analyzer.world.entry(file)).flatten();
        entry.is_some_and(|entry| entry.kind == Kind::File && entry.size > world::MAX_TEXT)
    };
    if analyzer.origins(&text).any(is_too_large) {
        analyzer.gap(Gap::Code("statements from a file that is too large to read"));
    }
    text
}

fn in_scope(database: &Database, scope: &Scope) -> Database {
    match (scope, database) {
        (Scope::Database(name), _) => database.sibling(name),
        (Scope::Unknown, Database::Server(server)) => Database::Server(Server::unknown(server.engine)),
        _ => database.clone(),
    }
}

/// Returns the database that `harm` is done to on a connection to `database`.
fn reached(database: &Database, harm: &Harm) -> Database {
    let database = in_scope(database, &harm.scope);
    match (database.engine(), &harm.qualifiers[..]) {
        // What qualifies a table's name is a schema of the same database.
        (Engine::Postgres | Engine::Embedded, _) | (_, []) => database,
        (Engine::MySql, [name]) => database.sibling(name),
        _ => database.sibling(&value::unknown()),
    }
}

/// Returns the files that `ATTACH` and `.open` name. One that is computed is unknown.
fn attached_files(text: &str) -> Vec<String> {
    let lowered = text.to_ascii_lowercase();
    let after = |(at, verb): (usize, &str)| &text[at + verb.len()..];
    let attached = lowered.match_indices("attach").map(after).filter_map(attached_file);
    let opened = lowered.match_indices(".open ").map(after).filter_map(|rest| {
        let file = rest.lines().next()?.split_whitespace().find(|word| !word.starts_with('-'))?;
        Some(file.trim_matches(['\'', '"', ';']).to_owned())
    });
    attached.chain(opened).collect()
}

/// Reads what follows the word `ATTACH`.
fn attached_file(mut rest: &str) -> Option<String> {
    for keyword in ["database", "if", "not", "exists"] {
        if let Some((word, after)) = rest.trim_start().split_at_checked(keyword.len())
            && word.eq_ignore_ascii_case(keyword)
        {
            rest = after;
        }
    }
    let rest = rest.trim_start();
    match rest.chars().next()? {
        quote @ ('\'' | '"') => {
            let (file, after) = rest[1..].split_once(quote)?;
            Some(if after.trim_start().starts_with(['|', quote]) { value::unknown() } else { file.into() })
        }
        first => ("?:@$(".contains(first) || value::is_hole(first)).then(value::unknown),
    }
}
