//! Database clients.

use model::words::listed;
use model::{Act, value};

use crate::analyzer::{Analyzer, Call};
use crate::database::address::{self, ThirdSlash};
use crate::database::location::{Database, Engine, Server};
use crate::database::script::{self, Connection};
use crate::database::{cypher, environment};
use crate::options::Options;

/// A client's options. Each field but the first lists flags that take a value.
struct Client {
    engine: Engine,
    /// Their values are statements.
    inline: &'static str,
    /// Their values are files of statements.
    files: &'static str,
    host: &'static str,
    port: &'static str,
    /// Their values are the name of a database, or a whole address.
    database: &'static str,
    /// They say where the server is in a way that is not followed.
    indirect: &'static str,
    other: &'static str,
}

const GENERIC: Client = Client {
    engine: Engine::Other,
    inline: "-e --execute -q --query",
    files: "-f --file --queries-file",
    host: "-h --host",
    port: "--port",
    database: "-d --database --url -k --keyspace",
    indirect: "-C --config --config-file --connection --cqlshrc",
    other: "-u --user --username --password --format",
};
const PSQL: Client = Client {
    engine: Engine::Postgres,
    inline: "-c --command",
    files: "-f --file",
    port: "-p --port",
    database: "-d --dbname",
    indirect: "-D --dsn",
    other: "-U --username -v --set --variable -o --output -L --log-file -P --pset -F --field-separator -R -T",
    ..GENERIC
};
const MYSQL: Client = Client {
    engine: Engine::MySql,
    inline: "-e --execute",
    files: "",
    port: "-P --port",
    database: "-D --database",
    indirect: "-S --socket --defaults-file --defaults-extra-file --defaults-group-suffix --login-path",
    other: "-u --user -p --protocol --default-character-set",
    ..GENERIC
};
const SQLCMD: Client = Client {
    inline: "-Q -q",
    files: "-i",
    host: "-S",
    database: "-d",
    indirect: "",
    other: "-U -P -o",
    ..GENERIC
};
const EMBEDDED: Client = Client {
    engine: Engine::Embedded,
    inline: "-cmd -c",
    files: "-init -f",
    host: "",
    port: "",
    database: "",
    indirect: "",
    other: "-separator -nullvalue -newline -vfs",
};
const REDIS: Client = Client {
    engine: Engine::Redis,
    inline: "",
    files: "",
    host: "-h",
    port: "-p",
    database: "-n -u",
    indirect: "-s",
    other: "-a --user --pass --pattern -r -i --cacert --cert --key --sni",
};
const NEO4J: Client = Client {
    inline: "",
    host: "",
    database: "-d --database",
    other: "-a --address --uri -u --username -p --password",
    ..GENERIC
};

impl Client {
    fn options<'w>(&self, words: &'w [String]) -> Options<'w> {
        let valued =
            [self.inline, self.files, self.host, self.port, self.database, self.indirect, self.other];
        Options::new(words, &valued.join(" "))
    }

    /// Returns the server that the options name. `operand` is a database or an address that is given without a flag.
    fn server(&self, options: &Options, operand: Option<&str>) -> Server {
        let mut server = Server::new(self.engine);
        address::set(&mut server, "host", options.value(self.host).unwrap_or_default());
        address::set(&mut server, "port", options.value(self.port).unwrap_or_default());
        for text in options.values(self.database).chain(operand) {
            let named = address::server(text, self.engine).unwrap_or_else(|| match text {
                // A hole may be a whole address, which overrides the flags.
                _ if !value::is_known(text) => Server::unknown(self.engine),
                _ => Server { database: Some(text.into()), ..Server::new(self.engine) },
            });
            server = named.or(server);
        }
        if options.value(self.indirect).is_some() {
            server.host = Some(value::unknown());
        }
        server
    }
}

/// Reports the harm that `text` would do to a database that only the program at hand can tell.
pub fn run_sql(analyzer: &mut Analyzer, text: &str, database: Option<&str>) {
    let Some(database) = database else { return };
    for harm in script::harms(analyzer, text) {
        analyzer.act(Act::DestroyData, format!("{harm} in {database}"));
    }
}

/// Like [`run_sql`], for Neo4j's language.
pub fn run_cypher(analyzer: &mut Analyzer, text: &str) {
    if cypher::wipes(text) {
        analyzer.act(Act::DestroyData, cypher::WIPE);
    }
}

/// Returns whether the call's variables and flags point a framework at a disposable database, and at no other.
pub fn is_disposable(analyzer: &Analyzer, call: &Call) -> bool {
    let is_python = listed("alembic flask manage.py", call.name);
    let slash = if is_python { ThirdSlash::Separator } else { ThirdSlash::Root };
    environment::of_framework(analyzer, call, slash) == Some(Database::Disposable)
}

pub fn sql_client(analyzer: &mut Analyzer, call: &Call) -> String {
    let client = match call.name {
        "psql" | "pgcli" | "usql" => PSQL,
        "mysql" | "mariadb" | "mycli" => MYSQL,
        "sqlcmd" => SQLCMD,
        "sqlite3" | "sqlite" | "duckdb" => EMBEDDED,
        _ => GENERIC,
    };
    // MySQL's `-p` alone prompts for the password.
    let prompts = |word: &&String| *word == "-p" && listed("mysql mariadb", call.name);
    let arguments: Vec<String> = call.arguments.iter().filter(|word| !prompts(word)).cloned().collect();
    let options = client.options(&arguments);
    let mut texts: Vec<String> = options.values(client.files).map(|file| analyzer.contents(file)).collect();
    texts.extend(options.values(client.inline).map(String::from));
    let database = if client.engine == Engine::Embedded {
        texts.extend(options.operands_from(1).iter().map(|text| text.to_string()));
        options.operand(0).into_iter().for_each(|file| analyzer.name(file));
        address::embedded(analyzer, options.operand(0).unwrap_or_default())
    } else {
        Database::Server(sql_server(analyzer, &client, &options, call))
    };
    texts.push(call.stdin.into());
    let mut connection = Connection::new(database.clone());
    // Files and statements run in the order of their flags, so either may have switched databases for the other.
    if options.value(client.files).is_some() {
        options.values(client.inline).for_each(|text| _ = connection.run(analyzer, text));
    }
    for text in &texts {
        let statements = included(analyzer, text) + text;
        for (database, what) in connection.run(analyzer, &statements) {
            database.destroy(analyzer, &what);
        }
        if client.engine == Engine::Embedded {
            let file = options.operand(0).filter(|_| database != Database::Disposable);
            dot_commands(analyzer, text, file);
        }
    }
    value::unknown()
}

fn sql_server(analyzer: &mut Analyzer, client: &Client, options: &Options, call: &Call) -> Server {
    // An operand right after an unknown option may be that option's value.
    let server = match (client.engine, &options.operands[..]) {
        (Engine::Postgres, [database, _]) if !options.after_option.contains(&true) => {
            client.server(options, Some(database))
        }
        (Engine::Postgres | Engine::MySql, []) => client.server(options, None),
        (Engine::Postgres | Engine::MySql, [database]) if options.value(client.database).is_none() => {
            client.server(options, Some(database))
        }
        // The other clients differ in their operands and defaults, so only a flag says where the server is.
        (Engine::Other, _) => client.server(options, None).or(Server::unknown(Engine::Other)),
        _ => Server::unknown(client.engine),
    };
    let mut server = environment::complete(analyzer, call, server);
    // PostgreSQL's default database is named after the user.
    if server.engine == Engine::Postgres && server.database.is_none() {
        let user = options.value("-U --username").map(String::from);
        server.database = user.or_else(|| environment::variable(analyzer, call, "PGUSER"));
    }
    server
}

/// Returns the statements of the files that `text` runs. Each client has its own word for that.
fn included(analyzer: &mut Analyzer, text: &str) -> String {
    let file =
        |line| ["\\i ", ".read ", "source "].iter().find_map(|verb| str::trim(line).strip_prefix(verb));
    text.lines().filter_map(file).map(|file| analyzer.contents(file.trim_end_matches(';')) + "\n;").collect()
}

/// Reports the files that SQLite's own commands write. `database` is the file that is open.
fn dot_commands(analyzer: &mut Analyzer, text: &str, database: Option<&str>) {
    for line in text.lines() {
        match (&line.split_whitespace().collect::<Vec<_>>()[..], database) {
            (&[".backup" | ".save" | ".output" | ".once", .., file], _) if file != "stdout" => {
                analyzer.write(file.trim_matches(['\'', '"']), &value::unknown());
            }
            ([".restore", _, ..], Some(file)) => analyzer.write(file, &value::unknown()),
            _ => {}
        }
    }
}

pub fn redis(analyzer: &mut Analyzer, call: &Call) -> String {
    let options = REDIS.options(call.arguments);
    let mut database = Database::Server(REDIS.server(&options, None));
    let lines = [options.operands.join(" "), script::read_in(analyzer, call.stdin)].join("\n").to_lowercase();
    for line in lines.lines() {
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            ["select", number] => database = database.sibling(number),
            ["flushdb", ..] => database.destroy(analyzer, "erase every key"),
            ["flushall", ..] => database.sibling("*").destroy(analyzer, "erase every key"),
            // The keys come from a scan, so they could be all of them.
            ["del" | "unlink", ..] if line.split(' ').any(|key| key.starts_with(value::UNKNOWN)) => {
                database.destroy(analyzer, "delete keys in bulk");
            }
            ["eval", ..] if line.contains("'flush") || line.contains("\"flush") => {
                database.sibling("*").destroy(analyzer, "erase every key");
            }
            ["shutdown", ..] => analyzer.act(Act::Stop, "stop the server"),
            _ => {}
        }
    }
    value::unknown()
}

/// Neo4j's client.
pub fn cypher(analyzer: &mut Analyzer, call: &Call) -> String {
    let input = script::read_in(analyzer, call.stdin);
    if !call.arguments.iter().chain([&input]).any(|text| cypher::wipes(text)) {
        return value::unknown();
    }
    let options = NEO4J.options(call.arguments);
    let mut variable = |name| environment::variable(analyzer, call, name);
    let address = options.value("-a --address --uri").map(String::from);
    let address =
        address.or_else(|| variable("NEO4J_ADDRESS")).or_else(|| variable("NEO4J_URI")).unwrap_or_default();
    let mut server =
        address::url(address.split_once("://").map_or(&*address, |(_, rest)| rest), Engine::Other);
    server.database = options.value(NEO4J.database).map(String::from).or_else(|| variable("NEO4J_DATABASE"));
    Database::Server(server).destroy(analyzer, cypher::WIPE);
    value::unknown()
}
