//! Consoles that run code against a database: MongoDB's shell, and those of web frameworks.

use model::value;
use model::words::listed;

use crate::analyzer::{Analyzer, Call};
use crate::code::{self, Language};
use crate::database::address;
use crate::database::location::{Database, Engine, Server};
use crate::database::script::{self, Connection};

pub fn mongo(analyzer: &mut Analyzer, call: &Call) -> String {
    let options = call.options(
        "--eval -f --file --host --port -u --username -p --password --authenticationDatabase \
         --authenticationMechanism --apiVersion --tlsCAFile --tlsCertificateKeyFile --tlsCertificateKeyFilePassword",
    );
    let (files, addresses): (Vec<&str>, Vec<&str>) =
        options.operands.iter().partition(|word| word.ends_with(".js"));
    let mut lines: Vec<String> =
        options.values("--eval").map(String::from).chain([call.stdin.into()]).collect();
    lines.extend(options.values("-f --file").chain(files).map(|file| analyzer.contents(file)));
    let mut flags = options
        .value("--host")
        .map_or(Server::new(Engine::Mongo), |host| address::host_and_port(host, Engine::Mongo));
    address::set(&mut flags, "port", options.value("--port").unwrap_or_default());
    let server = match addresses[..] {
        [] => flags,
        [address] => mongo_address(address).or(flags),
        _ => Server::unknown(Engine::Mongo),
    };
    let Some(text) = console_code(analyzer, &lines.join("\n")) else { return value::unknown() };
    code::run_connected(analyzer, Language::Mongo, &text, Database::Server(server), &call.with_arguments(&[]))
}

/// Reads a URL, `host[:port][/database]`, or the name of a database alone.
fn mongo_address(text: &str) -> Server {
    address::server(text, Engine::Mongo).unwrap_or_else(|| match text {
        _ if !value::is_known(text) => Server::unknown(Engine::Mongo),
        _ if text.contains(['/', ':', '.']) => address::url(text, Engine::Mongo),
        _ => Server { database: Some(text.into()), ..Server::new(Engine::Mongo) },
    })
}

/// Follows the consoles of Rails, Django, Laravel and Flask. Their other verbs are in the table.
pub fn console(analyzer: &mut Analyzer, call: &Call) -> String {
    let options = call.options("-c --command --execute -e --environment");
    let verb = options.operand(0).unwrap_or("");
    if listed("dbshell dbconsole db", verb) && options.operands.len() == 1 {
        for (database, what) in Connection::new(Database::unknown()).run(analyzer, call.stdin) {
            database.destroy(analyzer, &what);
        }
    }
    if !listed("runner r console c shell shell_plus tinker", verb) {
        return value::unknown();
    }
    let language = match call.name {
        "rails" => Language::Ruby,
        "artisan" => Language::Php,
        _ => Language::Python,
    };
    let inline =
        options.attached("-c --command --execute").or(options.operand(1).filter(|code| *code != "-"));
    let Some(text) = console_code(analyzer, inline.unwrap_or(call.stdin)) else { return value::unknown() };
    code::run(analyzer, language, &text, &call.with_arguments(&[]))
}

/// Returns the code in `text`, unless none of it is known. That is no gap: a console is fed its project's own scripts.
fn console_code(analyzer: &mut Analyzer, text: &str) -> Option<String> {
    let text = script::read_in(analyzer, text);
    if text.trim().chars().all(value::is_hole) { None } else { analyzer.visible_code(&text) }
}
