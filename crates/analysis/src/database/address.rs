//! Reads the address of a database: a URL, a list of settings, or the name of a file.

use model::words::listed;
use model::{path, value};

use super::location::{Database, Engine, Server};
use crate::analyzer::Analyzer;

/// What the third slash of `sqlite:///app.db` is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ThirdSlash {
    /// It only ends the empty host, as in SQLAlchemy and Django, so the path is relative.
    Separator,
    Root,
}

/// Returns the database at `address`, for a client of `engine`. `None` where the text is no address.
pub fn parse(analyzer: &Analyzer, address: &str, engine: Engine, slash: ThirdSlash) -> Option<Database> {
    if engine == Engine::Embedded || address == ":memory:" || address.starts_with("file:") {
        return Some(embedded(analyzer, address));
    }
    if let Some(file) = sqlite_url(address, slash) {
        return Some(embedded(analyzer, &format!("file:{file}")));
    }
    let is_file = listed("db sqlite sqlite3 duckdb", path::extension(address))
        || (address.starts_with('/') && address.contains(value::FRESH));
    server(address, engine)
        .map(Database::Server)
        .or_else(|| is_file.then(|| Database::file(analyzer, address)))
}

/// Returns the database that SQLite or DuckDB opens by this name.
pub fn embedded(analyzer: &Analyzer, name: &str) -> Database {
    let Some(uri) = name.strip_prefix("file:") else {
        return match name {
            "" | ":memory:" => Database::Disposable,
            // DuckDB's names for a shared database in memory, and for its hosted service.
            _ if name.strip_prefix(":memory:").is_some_and(is_word) => Database::Disposable,
            _ if name.starts_with("md:") || name.contains("://") => Database::unknown(),
            _ => Database::file(analyzer, name),
        };
    };
    let (file, query) = uri.split_once('?').unwrap_or((uri, ""));
    let mode = query.split('&').filter_map(|setting| setting.strip_prefix("mode=")).next_back();
    match file {
        "" | ":memory:" | "/:memory:" => Database::Disposable,
        _ if mode == Some("memory") => Database::Disposable,
        _ if file.contains('%') => Database::unknown(),
        _ => Database::file(analyzer, file),
    }
}

/// Returns what follows the scheme in a URL such as `sqlite+aiosqlite:///app.db` or `dbi:SQLite:dbname=app.db`.
fn sqlite_url(url: &str, slash: ThirdSlash) -> Option<&str> {
    let url = ["dbi:", "DBI:", "jdbc:"].iter().find_map(|prefix| url.strip_prefix(prefix)).unwrap_or(url);
    let (scheme, rest) = url.split_once(':')?;
    engine_of(scheme).filter(|engine| *engine == Engine::Embedded)?;
    let prefixes = [if slash == ThirdSlash::Separator { "///" } else { "//" }, "//", "dbname="];
    let file = prefixes.iter().find_map(|prefix| rest.strip_prefix(prefix)).unwrap_or(rest);
    Some(file.strip_prefix("file:").unwrap_or(file))
}

fn engine_of(scheme: &str) -> Option<Engine> {
    Engine::named(&scheme.split('+').next()?.to_ascii_lowercase())
}

fn is_word(text: &str) -> bool {
    text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// Returns the server that a URL or a list such as `host=db dbname=app` names.
pub fn server(address: &str, engine: Engine) -> Option<Server> {
    match (address.split_once('='), address.split_once("://")) {
        (Some((key, _)), _) if is_word(key.trim()) => {
            Some(conninfo(address, engine).unwrap_or_else(|| Server::unknown(engine)))
        }
        (_, Some((scheme, rest))) => Some(url(rest, engine_of(scheme).unwrap_or(engine))),
        _ => None,
    }
}

/// Reads `[user:password@]host[:port][/database][?settings]`.
pub fn url(rest: &str, engine: Engine) -> Server {
    let (authority, tail) = rest.split_at(rest.find(['/', '?']).unwrap_or(rest.len()));
    // The password has a slash in it, so clients differ on where the host begins.
    if tail.contains('@') {
        return Server::unknown(engine);
    }
    let (database, query) = tail.split_once('?').unwrap_or((tail, ""));
    let mut server = host_and_port(authority.rsplit('@').next().unwrap_or_default(), engine);
    set(&mut server, "database", database.trim_start_matches('/'));
    for (key, text) in query.split('&').filter_map(|setting| setting.split_once('=')) {
        set(&mut server, key, text);
    }
    // A hole may hold more settings.
    if value::is_known(query) { server } else { Server::unknown(engine) }
}

/// Reads `host[:port]`.
pub fn host_and_port(address: &str, engine: Engine) -> Server {
    let (host, port) =
        address.rsplit_once(':').filter(|(_, port)| !port.ends_with(']')).unwrap_or((address, ""));
    // What stands after the colon is no port, so this may be a user and a password.
    if !port.chars().all(|c| c.is_ascii_digit()) {
        return Server::unknown(engine);
    }
    let mut server = Server::new(engine);
    set(&mut server, "host", host);
    set(&mut server, "port", port);
    server
}

/// Reads libpq's `key=value key='other value'`.
fn conninfo(mut rest: &str, engine: Engine) -> Option<Server> {
    let mut server = Server::new(engine);
    while !rest.trim().is_empty() {
        let (key, after) = rest.split_once('=').filter(|(key, _)| is_word(key.trim()))?;
        let after = after.trim_start();
        let (text, after) = match after.strip_prefix('\'') {
            Some(quoted) => quoted.split_once('\'')?,
            None => after.split_once(char::is_whitespace).unwrap_or((after, "")),
        };
        // An escape moves the value's end, and other drivers part their settings with semicolons.
        if text.contains(['\\', ';']) {
            return None;
        }
        set(&mut server, key.trim(), text);
        rest = after;
    }
    Some(server)
}

/// Applies one setting of a connection, under any of the names that drivers give it. An empty one is not set.
pub fn set(server: &mut Server, key: &str, text: &str) {
    let (part, text) = match key.to_ascii_lowercase().as_str() {
        _ if text.is_empty() => return,
        "host" | "hostname" => (&mut server.host, text.into()),
        "port" => (&mut server.port, text.into()),
        "database" | "dbname" | "db" => (&mut server.database, text.into()),
        // These say where the server is in a way that is not followed, whatever the host is called.
        "hostaddr" | "service" | "socket" | "unix_socket" | "socketpath" | "read_default_file" => {
            (&mut server.port, value::unknown())
        }
        _ => return,
    };
    if part.as_deref().is_none_or(value::is_known) {
        *part = Some(text);
    }
}
