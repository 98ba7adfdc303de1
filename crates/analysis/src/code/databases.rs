//! The databases that a snippet works on, and the harm to them that only its end can settle.

use std::collections::{BTreeMap, BTreeSet};

use crate::analyzer::Analyzer;
use crate::database::location::Database;
use crate::database::script::{self, Connection};

pub struct Databases {
    /// The one that models use, which are given no connection.
    default: Database,
    /// The libraries that the snippet has loaded, each with the default at that time. An app reads its settings once.
    loaded: BTreeMap<String, Database>,
    /// All that the snippet has opened itself.
    opened: Vec<Database>,
    connections: Vec<Connection>,
    /// The deletes that a query builder has begun, and that have no `where` yet.
    pub open_deletes: Vec<Database>,
    /// Harm to files that did not exist. An earlier program may have made one unseen, unless the snippet fills it.
    on_absent_files: Vec<(String, String)>,
    /// The files in which the snippet creates tables.
    filled: BTreeSet<String>,
}

impl Databases {
    pub fn new(default: Database) -> Self {
        Self {
            default,
            loaded: BTreeMap::new(),
            opened: Vec::new(),
            connections: Vec::new(),
            open_deletes: Vec::new(),
            on_absent_files: Vec::new(),
            filled: BTreeSet::new(),
        }
    }

    /// Notes that the library with the dotted `name` has been loaded.
    pub fn load(&mut self, name: &str) {
        if !self.loaded.contains_key(root(name)) {
            self.loaded.insert(root(name).into(), self.default.clone());
        }
    }

    /// Returns the database of the models that the library with the dotted `name` holds.
    pub fn default_for(&self, name: &str) -> Database {
        self.loaded.get(root(name)).unwrap_or(&self.default).clone()
    }

    /// Sets the default for the libraries that are yet to be loaded.
    pub fn configure_later(&mut self, database: Database) {
        self.default = database;
    }

    /// Sets the default for every library.
    pub fn configure(&mut self, database: Database) {
        self.loaded.clear();
        self.default = database;
    }

    pub fn open(&mut self, database: &Database) {
        if !self.opened.contains(database) {
            self.opened.push(database.clone());
        }
    }

    /// Returns the database of a connection that was not followed, which the snippet must have made itself.
    pub fn of_unknown_connection(&self) -> Database {
        match &self.opened[..] {
            [] => self.default.clone(),
            [Database::Disposable] => Database::Disposable,
            _ => Database::unknown(),
        }
    }

    /// Follows the SQL `text` on a connection to `database`.
    pub fn run_sql(&mut self, analyzer: &mut Analyzer, database: &Database, text: &str) {
        let known = self.connections.iter().position(|connection| connection.is_on(database));
        let mut connection =
            known.map_or_else(|| Connection::new(database.clone()), |at| self.connections.swap_remove(at));
        for (database, what) in connection.run(analyzer, text) {
            self.destroy(analyzer, &database, what);
        }
        self.connections.push(connection);
        if matches!(database, Database::File(_)) && script::creates_table(text) {
            self.create_tables(database);
        }
    }

    pub fn create_tables(&mut self, database: &Database) {
        if let Database::File(file) = database {
            self.filled.insert(file.clone());
        }
    }

    pub fn destroy(&mut self, analyzer: &mut Analyzer, database: &Database, what: String) {
        match database {
            Database::File(file) if analyzer.disk().is_absent(file) => {
                self.on_absent_files.push((file.clone(), what))
            }
            _ => database.destroy(analyzer, &what),
        }
    }

    pub fn finish(mut self, analyzer: &mut Analyzer) {
        for database in std::mem::take(&mut self.open_deletes) {
            self.destroy(analyzer, &database, "delete every row of a table".into());
        }
        for (file, what) in self.on_absent_files {
            if !self.filled.contains(&file) {
                Database::File(file).destroy(analyzer, &what);
            }
        }
    }
}

fn root(name: &str) -> &str {
    name.trim_start_matches(['.', '/']).split('.').next().unwrap_or(name)
}
