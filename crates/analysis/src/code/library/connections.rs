//! Which database a call into a library opens, configures or works on.

use std::rc::Rc;

use model::words::listed;

use crate::code::evaluator::Evaluator;
use crate::code::language::Language;
use crate::code::value::{Arguments, Object, Value};
use crate::database::address;
use crate::database::environment::{self, ADDRESS_VARIABLES};
use crate::database::location::{Database, Engine, Server};

/// Calls that open the database which their arguments name.
const OPENERS: &str = "connect createconnection createengine createasyncengine database sqlitedatabase \
                       bettersqlite3 sequelize fromurl new persistentclient pdo knex datasource mongo";
/// The same, but only in a library that is known to be a database's.
const DRIVER_OPENERS: &str = "client pool createpool createclient connection open redis strictredis ioredis postgres sqlite mongoclient asynciomotorclient";
/// The options that hold an address, or a record of further options.
const ADDRESS_OPTIONS: [&str; 11] = [
    "url",
    "uri",
    "dsn",
    "conninfo",
    "connectionString",
    "connection",
    "db_url",
    "filename",
    "storage",
    "NAME",
    "path",
];
/// Calls that work on the connection which they are given, rather than on their receiver's.
const GIVEN_A_CONNECTION: &str = "tosql dropall createall drop";

impl Evaluator<'_, '_> {
    /// Returns the database that the result of a call is bound to. `chain` is the callee's name, in plain lower case.
    pub fn bound_database(
        &mut self,
        callee: &Object,
        chain: &[&str],
        arguments: &Arguments,
    ) -> Option<Rc<Database>> {
        let verb = *chain.last()?;
        let mut given = None;
        arguments.all().visit(&mut |value| match value {
            Value::Object(object) if given.is_none() => given.clone_from(&object.database),
            _ => {}
        });
        let own = callee.database.clone();
        let inherited = if listed(GIVEN_A_CONNECTION, verb) { given.or(own) } else { own.or(given) };
        let engine = chain.iter().find_map(|link| Engine::named(link));
        let opens = listed(OPENERS, verb) || (engine.is_some() && listed(DRIVER_OPENERS, verb));
        let has_address = matches!(arguments.0.first(), Some(Value::Text(_) | Value::Either(_)));
        if opens
            && (inherited.is_none() || has_address)
            && let Some(database) = self.opened_by(engine.unwrap_or(Engine::Other), arguments)
        {
            // Most calls of `new` and `connect` have nothing to do with databases.
            if engine.is_some() || verb != "new" || database != Database::unknown() {
                self.databases.open(&database);
            }
            return Some(database.into());
        }
        self.mongo_database(callee, verb, inherited.as_deref(), arguments).map(Rc::new).or(inherited)
    }

    /// Returns the database that an opener's arguments name. `None` where it has none, and no default is known.
    fn opened_by(&mut self, engine: Engine, arguments: &Arguments) -> Option<Database> {
        let engine = if self.language == Language::Mongo { Engine::Mongo } else { engine };
        let database =
            match (arguments.plain().first(), arguments.0.iter().find(|it| matches!(it, Value::Record(_)))) {
                (None, None) if engine == Engine::Other => return None,
                (None, None) if engine == Engine::Embedded => Database::Disposable,
                (None, None) => Database::Server(Server::new(engine)),
                (None, Some(options)) => self.database_in_options(options, engine),
                (Some(address), options) => match (self.database_at(address, engine), options) {
                    // Drivers differ on whether an option overrides the address.
                    (Database::Server(server), Some(options))
                        if server_in(options, engine) != Server::new(engine) =>
                    {
                        Database::Server(Server::unknown(server.engine))
                    }
                    (database, _) => database,
                },
            };
        Some(match database {
            Database::Server(server) => {
                Database::Server(environment::complete(self.analyzer, self.call, server))
            }
            database => database,
        })
    }

    pub fn is_disposable_database(&self, address: &Value) -> bool {
        self.database_at(address, Engine::Other) == Database::Disposable
    }

    fn database_at(&self, address: &Value, engine: Engine) -> Database {
        let parse = |text: &String| address::parse(self.analyzer, text, engine, self.language.third_slash());
        the_one(address.texts().iter().map(|text| parse(text).unwrap_or_else(Database::unknown)))
    }

    fn database_in_options(&self, options: &Value, engine: Engine) -> Database {
        let named = |key| Engine::named(options.field(key)?.text().rsplit('.').next()?);
        let engine =
            ["ENGINE", "dialect", "client", "type", "adapter"].into_iter().find_map(named).unwrap_or(engine);
        let file = options.field("database").filter(|_| engine == Engine::Embedded);
        match ADDRESS_OPTIONS.iter().find_map(|key| options.field(key)).or(file) {
            _ if options.field("").is_some() => Database::unknown(),
            Some(inner @ Value::Record(_)) => self.database_in_options(inner, engine),
            Some(address) => self.database_at(address, engine),
            None if matches!(engine, Engine::Embedded | Engine::Other) => Database::unknown(),
            None => Database::Server(server_in(options, engine)),
        }
    }

    /// Returns the database that a call picks on a MongoDB server, as in `client.db("shop")` or `client.shop.users`.
    fn mongo_database(
        &mut self,
        callee: &Object,
        verb: &str,
        client: Option<&Database>,
        arguments: &Arguments,
    ) -> Option<Database> {
        let client = client.cloned().unwrap_or_else(|| self.databases.default_for(&callee.name));
        if client.engine() != Engine::Mongo {
            return None;
        }
        let named = arguments.plain().first().map(|name| client.sibling(&name.text()));
        match verb {
            "db" | "getdb" | "getdatabase" | "getsiblingdb" | "usedb" | "dropdatabase" if named.is_some() => {
                named
            }
            "use" => {
                self.configure_database(named?);
                None
            }
            _ => {
                let (_, below) =
                    callee.name.split_once("Client.").filter(|_| self.language == Language::Python)?;
                let (name, _) = below.split_once('.').filter(|(name, _)| !name.starts_with("get_"))?;
                Some(client.sibling(name))
            }
        }
    }

    /// Follows a call that tells a framework which database its models use.
    pub fn follow_configuration(&mut self, chain: &[&str], arguments: &Arguments) {
        let database = match chain {
            [.., "settings", "configure"] => match arguments.option("DATABASES") {
                Some(Value::Record(all)) => {
                    the_one(all.iter().map(|(_, it)| self.database_in_options(it, Engine::Other)))
                }
                _ => return,
            },
            ["flask", "flask", "config", "update" | "frommapping"] => {
                match arguments.option("SQLALCHEMY_DATABASE_URI") {
                    Some(address) => self.database_at(address, Engine::Other),
                    None => return,
                }
            }
            [.., "establishconnection"] | ["tortoise", .., "init"] | ["mongoose", "connect"] => {
                self.opened_by(Engine::Other, arguments).unwrap_or_else(Database::unknown)
            }
            _ => return,
        };
        self.configure_database(database);
    }

    /// Follows an assignment that tells a framework which database its models use.
    pub fn follow_setting(&mut self, object: &Value, key: &str, address: &Value) {
        let slash = self.language.third_slash();
        let database = || {
            the_one(address.texts().iter().map(|text| environment::of_setting(self.analyzer, text, slash)))
        };
        match object {
            Value::Environment(_) if listed(ADDRESS_VARIABLES, key) => {
                let database = if self.branch.is_conditional { Database::unknown() } else { database() };
                self.databases.configure_later(database);
            }
            // An imported app has its engine already, whatever is put in its configuration afterwards.
            Value::Object(config) if key == "SQLALCHEMY_DATABASE_URI" => {
                let database =
                    if config.name == "flask.Flask.config" { database() } else { Database::unknown() };
                self.configure_database(database);
            }
            _ => {}
        }
    }

    /// In a branch, an earlier setting may still hold.
    fn configure_database(&mut self, database: Database) {
        let earlier = self.databases.default_for("");
        let is_ambiguous =
            self.branch.is_conditional && earlier != database && earlier != Database::unknown();
        self.databases.configure(if is_ambiguous { Database::unknown() } else { database });
    }
}

fn server_in(options: &Value, engine: Engine) -> Server {
    let mut server = Server::new(engine);
    if let Value::Record(fields) = options {
        fields.iter().for_each(|(key, value)| address::set(&mut server, key, &value.text()));
    }
    server
}

/// Returns the database that all of `databases` are, and an unknown one where they differ.
fn the_one(mut databases: impl Iterator<Item = Database>) -> Database {
    databases.next().filter(|first| databases.all(|other| other == *first)).unwrap_or_else(Database::unknown)
}
