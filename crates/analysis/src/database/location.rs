//! Where a database is, and how harm to it is reported.

use model::value::{self, FRESH};
use model::{Act, Resource};

use crate::analyzer::{Analyzer, Follow, is_loopback};

/// The kind of a database, as far as it decides how an address is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Engine {
    /// SQLite or DuckDB, which keep a database in a file.
    Embedded,
    Postgres,
    MySql,
    Redis,
    Mongo,
    Other,
}

impl Engine {
    /// Returns the engine that a URL's scheme, a dialect or a driver of this name stands for.
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "sqlite" | "sqlite3" | "aiosqlite" | "bettersqlite3" | "bun:sqlite" | "sqlitedatabase"
            | "apsw" | "duckdb" | "libsql/client" => Self::Embedded,
            "postgres" | "postgresql" | "pg" | "pgsql" | "psycopg" | "psycopg2" | "asyncpg" => Self::Postgres,
            "mysql" | "mysql2" | "mariadb" | "pymysql" | "mysqldb" | "aiomysql" => Self::MySql,
            "redis" | "rediss" | "ioredis" | "valkey" => Self::Redis,
            "mongodb" | "pymongo" | "mongoose" | "motor" => Self::Mongo,
            _ => return None,
        })
    }

    fn default_port(self) -> Option<&'static str> {
        match self {
            Self::Postgres => Some("5432"),
            Self::MySql => Some("3306"),
            Self::Redis => Some("6379"),
            Self::Mongo => Some("27017"),
            Self::Embedded | Self::Other => None,
        }
    }

    fn default_database(self) -> Option<&'static str> {
        match self {
            Self::Redis => Some("0"),
            Self::Mongo => Some("test"),
            _ => None,
        }
    }
}

/// A database on a server. Each part may have holes, and is `None` where the client's default holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Server {
    pub engine: Engine,
    pub host: Option<String>,
    pub port: Option<String>,
    pub database: Option<String>,
}

impl Server {
    pub fn new(engine: Engine) -> Self {
        Self { engine, host: None, port: None, database: None }
    }

    pub fn unknown(engine: Engine) -> Self {
        Self { host: Some(value::unknown()), database: Some(value::unknown()), ..Self::new(engine) }
    }

    /// Fills in the missing parts from `defaults`.
    pub fn or(self, defaults: Self) -> Self {
        Self {
            engine: if self.engine == Engine::Other { defaults.engine } else { self.engine },
            host: self.host.or(defaults.host),
            port: self.port.or(defaults.port),
            database: self.database.or(defaults.database),
        }
    }

    /// Returns `host[:port]/database`. The engine's default port is left out.
    pub fn target(&self, from_remote: bool) -> String {
        let host = match self.host.as_deref().unwrap_or("localhost") {
            // The localhost of another machine or of a container is not the one that an exception means.
            host if from_remote && (host.starts_with('/') || is_loopback(host)) => value::unknown(),
            "127.0.0.1" | "::1" | "[::1]" => "localhost".into(),
            socket if socket.starts_with('/') => format!("unix:{}", checked(socket, "/:")),
            host if host.starts_with('[') => checked(host, "[]:"),
            host => checked(&host.to_lowercase(), ","),
        };
        let port = match self.port.as_deref().filter(|port| Some(*port) != self.engine.default_port()) {
            Some(port) if port.parse::<u16>().is_ok() => format!(":{port}"),
            Some(_) => format!(":{}", value::UNKNOWN),
            None => String::new(),
        };
        let database = self.database.as_deref().or(self.engine.default_database());
        format!("{host}{port}/{}", database.map_or_else(value::unknown, |name| checked(name, "*")))
    }
}

/// Returns `part` if it is a plain name, and otherwise a hole: a misread address may hold a password.
fn checked(part: &str, also_allowed: &str) -> String {
    let is_allowed = |c: char| c.is_alphanumeric() || "._-".contains(c) || also_allowed.contains(c);
    if !part.is_empty() && part.chars().all(is_allowed) { part.into() } else { value::unknown() }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Database {
    /// It is in memory or in a temporary file, so nothing is lost with it.
    Disposable,
    /// A file on this machine, by its resolved path.
    File(String),
    Server(Server),
}

impl Database {
    pub fn unknown() -> Self {
        Self::Server(Server::unknown(Engine::Other))
    }

    /// Returns the database in the file `path`.
    pub fn file(analyzer: &Analyzer, path: &str) -> Self {
        match analyzer.local(path, Follow::Link) {
            _ if analyzer.absolute(path).contains(FRESH) || analyzer.is_scratch(path) => Self::Disposable,
            Some(file) => Self::File(file),
            None => Self::unknown(),
        }
    }

    /// Returns the database `name` on the same server.
    pub fn sibling(&self, name: &str) -> Self {
        match self {
            Self::Server(server) => Self::Server(Server { database: Some(name.into()), ..server.clone() }),
            _ => self.clone(),
        }
    }

    pub fn engine(&self) -> Engine {
        match self {
            Self::Server(server) => server.engine,
            Self::Disposable | Self::File(_) => Engine::Embedded,
        }
    }

    /// Reports that data in it is destroyed. `what` completes "would ...".
    pub fn destroy(&self, analyzer: &mut Analyzer, what: &str) {
        let (shown, resource) = match self {
            Self::Disposable => return,
            Self::File(file) => {
                let project = analyzer.world.places().project.as_deref();
                let inside = project.and_then(|project| model::path::relative(file, project));
                (inside.unwrap_or(file).to_owned(), Resource::File(file.clone()))
            }
            Self::Server(server) => {
                let target = server.target(analyzer.is_remote());
                let is_blank = !target.contains(char::is_alphanumeric);
                (if is_blank { "the database".into() } else { target.clone() }, Resource::Named(target))
            }
        };
        analyzer.act_on(Act::DestroyData, format!("{what} in {shown}"), Some(resource));
    }
}
