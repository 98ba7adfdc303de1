//! The databases that variables point a program at.

use model::value;
use model::words::listed;

use super::address::{self, ThirdSlash};
use super::location::{Database, Engine, Server};
use crate::analyzer::{Analyzer, Call};

/// The variables from which frameworks take the address of their database.
pub const ADDRESS_VARIABLES: &str = "DATABASE_URL DB_URL DB_DATABASE SQLALCHEMY_DATABASE_URI GOOSE_DBSTRING";

/// Returns the database of a framework, where the call's variables and arguments all name the same one.
pub fn of_framework(analyzer: &Analyzer, call: &Call, slash: ThirdSlash) -> Option<Database> {
    // What was loaded may have replaced the variables.
    let names = ADDRESS_VARIABLES.split(' ').filter(|_| !analyzer.loaded_secrets);
    let variables = names.filter_map(|name| call.variables.exported(name));
    let mut databases: Vec<Database> = variables.map(|text| of_setting(analyzer, &text, slash)).collect();
    for word in call.arguments {
        let text = word.strip_prefix('-').and_then(|flag| flag.split_once('=')).map_or(&**word, |it| it.1);
        databases.extend(match text.split_once('=') {
            Some((key, text)) if !key.contains(':') && !listed("host dbname", key) => {
                address::parse(analyzer, text, Engine::Other, slash)
            }
            _ => address::parse(analyzer, text, Engine::Other, slash),
        });
    }
    databases.dedup();
    databases.pop().filter(|_| databases.is_empty())
}

/// Returns the database that a framework's setting names.
pub fn of_setting(analyzer: &Analyzer, text: &str, slash: ThirdSlash) -> Database {
    let file = || text.starts_with('/').then(|| Database::file(analyzer, text));
    address::parse(analyzer, text, Engine::Other, slash).or_else(file).unwrap_or_else(Database::unknown)
}

/// Returns a variable as the program finds it. After a file of settings has been loaded, it could be anything.
pub fn variable(analyzer: &mut Analyzer, call: &Call, name: &str) -> Option<String> {
    if analyzer.loaded_secrets {
        return Some(value::unknown());
    }
    call.variables.exported(name).or_else(|| analyzer.variable(name)).filter(|text| !text.is_empty())
}

/// Fills in what `server` leaves open from the variables that its engine's client library reads.
pub fn complete(analyzer: &mut Analyzer, call: &Call, mut server: Server) -> Server {
    let variables: &[(&str, &str)] = match server.engine {
        Engine::Postgres => &[("PGHOST", "host"), ("PGPORT", "port"), ("PGDATABASE", "database")],
        Engine::MySql => &[("MYSQL_HOST", "host"), ("MYSQL_TCP_PORT", "port")],
        _ => &[],
    };
    let mut defaults = Server::new(server.engine);
    for (name, key) in variables {
        address::set(&mut defaults, key, &variable(analyzer, call, name).unwrap_or_default());
    }
    if server.engine == Engine::Postgres {
        for (name, key) in [("PGHOSTADDR", "hostaddr"), ("PGSERVICE", "service")] {
            address::set(&mut server, key, &variable(analyzer, call, name).unwrap_or_default());
        }
    }
    server.or(defaults)
}
