//! Database clients and framework consoles.

use model::words::listed;
use model::{Act, value};

use super::interpreters::interpret;
use crate::analyzer::{Analyzer, Call};
use crate::code::Language;
use crate::sql;

/// Reports the harm that `text` would do to `database`. `None` is one in memory or in scratch.
pub fn run_sql(analyzer: &mut Analyzer, text: &str, database: Option<&str>) {
    let Some(database) = database else { return };
    for harm in sql::harms(&analyzer.read_in(text)) {
        analyzer.act(Act::DestroyData, format!("{harm} in {database}"));
    }
}

pub fn sql_client(analyzer: &mut Analyzer, call: &Call) -> String {
    let in_file = matches!(call.name, "sqlite3" | "sqlite" | "duckdb");
    let (inline, files) = match call.name {
        "psql" | "pgcli" | "usql" => ("-c --command", "-f --file"),
        "mysql" | "mariadb" => ("-e --execute", ""),
        "sqlcmd" => ("-Q -q", "-i"),
        _ if in_file => ("-cmd -c", "-init -f"),
        _ => ("-e --execute -q --query", "-f --file --queries-file"),
    };
    // In `-ualice` or `-Usvc`, the last letter is no flag that takes the next word.
    let login = match call.name {
        "psql" => "-h -U -d -p",
        "mysql" | "mariadb" => "-h -u -D -P -p",
        _ => "",
    };
    // MySQL's `-p` alone prompts for the password.
    let prompts = |word: &&String| *word == "-p" && listed("mysql mariadb", call.name);
    let arguments: Vec<String> = call.arguments.iter().filter(|word| !prompts(word)).cloned().collect();
    let options =
        call.with_arguments(&arguments).options(&format!("{inline} {files} {login} -separator -nullvalue"));
    let mut texts: Vec<String> =
        options.values(inline).map(String::from).chain([call.stdin.into()]).collect();
    texts.extend(options.values(files).map(|file| analyzer.contents(file)));
    let mut database = Some("the database");
    if in_file {
        texts.extend(options.operands_from(1).iter().map(|text| text.to_string()));
        database = options.operand(0).filter(|file| *file != ":memory:" && !analyzer.is_scratch(file));
        let opens_another = |text: &String| {
            let words = text.split_whitespace().filter(|word| !word.eq_ignore_ascii_case("database"));
            words.clone().zip(words.skip(1)).any(|(verb, file)| {
                let file = file.trim_matches(['\'', '"', ';']);
                listed("attach ATTACH .open", verb.trim_start_matches(';'))
                    && file != ":memory:"
                    && !analyzer.is_scratch(file)
            })
        };
        database = database.or(texts.iter().any(opens_another).then_some("a database that it opens"));
        options.operand(0).into_iter().for_each(|file| analyzer.name(file));
    }
    for text in &texts {
        // Each client has its own word for running a file.
        let included = text.lines().filter_map(|line| {
            ["\\i ", ".read ", "source "].iter().find_map(|verb| line.trim().strip_prefix(verb))
        });
        let included: String =
            included.map(|file| analyzer.contents(file.trim_end_matches(';')) + ";").collect();
        run_sql(analyzer, &format!("{included}{text}"), database);
        for line in text.lines().filter(|_| in_file) {
            match line.split_whitespace().collect::<Vec<_>>()[..] {
                [".backup" | ".save" | ".output" | ".once", .., file] if file != "stdout" => {
                    analyzer.write(file.trim_matches(['\'', '"']), &value::unknown());
                }
                [".restore", _, ..] if database.is_some() => {
                    analyzer.write(options.operand(0).unwrap_or(""), &value::unknown());
                }
                _ => {}
            }
        }
    }
    value::unknown()
}

/// Whether the call's variables and flags point a program at SQLite in memory or in scratch, and at nothing else.
pub fn is_disposable(analyzer: &Analyzer, call: &Call) -> bool {
    let variables = ["DATABASE_URL", "DB_URL", "DB_DATABASE", "SQLALCHEMY_DATABASE_URI", "GOOSE_DBSTRING"];
    let variables = variables.iter().filter_map(|name| call.variables.exported(name));
    // What was loaded may have replaced them.
    let mut places: Vec<String> = variables.filter(|_| !analyzer.loaded_secrets).collect();
    let is_sqlite = |file: &str| listed("db sqlite sqlite3", model::path::extension(file));
    places.extend(call.arguments.iter().filter(|word| word.contains("://") || is_sqlite(word)).cloned());
    let is_it = |place: &String| {
        let file = place.rsplit(['=', ':']).next().unwrap_or_default();
        place.contains(":memory:") || (file.starts_with('/') && analyzer.is_scratch(file))
    };
    !places.is_empty() && places.iter().all(is_it)
}

pub fn redis(analyzer: &mut Analyzer, call: &Call) -> String {
    let options = call.options("-h -p -a -n -u -s --user --pass --pattern -r -i");
    let lines = [options.operands.join(" "), analyzer.read_in(call.stdin)].join("\n").to_lowercase();
    for line in lines.lines() {
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            ["flushall" | "flushdb", ..] => analyzer.act(Act::DestroyData, "erase every key"),
            // The keys come from a scan, so they could be all of them.
            ["del" | "unlink", ..] if line.split(' ').any(|key| key.starts_with(value::UNKNOWN)) => {
                analyzer.act(Act::DestroyData, "delete keys in bulk");
            }
            ["eval", ..] if line.contains("'flush") || line.contains("\"flush") => {
                analyzer.act(Act::DestroyData, "erase every key");
            }
            ["shutdown", ..] => analyzer.act(Act::Stop, "stop the server"),
            _ => {}
        }
    }
    value::unknown()
}

/// Neo4j's client.
pub fn cypher(analyzer: &mut Analyzer, call: &Call) -> String {
    let text = [call.arguments.join(";"), analyzer.read_in(call.stdin)].join(";");
    run_cypher(analyzer, &text);
    value::unknown()
}

/// A match that has no label, property or `WHERE` takes every node.
pub fn run_cypher(analyzer: &mut Analyzer, text: &str) {
    let text = text.to_lowercase();
    let wipes = |statement: &str| match statement.split_once("delete ") {
        Some((matched, _)) => {
            matched.contains("match") && !matched.contains(['{', ':']) && !matched.contains("where")
        }
        None => statement.trim_start().starts_with("drop database"),
    };
    if text.split(';').any(wipes) {
        analyzer.act(Act::DestroyData, "delete every node of the graph");
    }
}

pub fn mongo(analyzer: &mut Analyzer, call: &Call) -> String {
    let options = call.options("--eval -f --file");
    let mut lines: Vec<String> =
        options.values("--eval").map(String::from).chain([call.stdin.into()]).collect();
    let files = options
        .values("-f --file")
        .chain(options.operands.iter().copied().filter(|word| word.ends_with(".js")));
    lines.extend(files.map(|file| analyzer.contents(file)));
    console_code(analyzer, Language::Mongo, &lines.join("\n"), call)
}

/// The consoles of Rails, Django, Laravel and Flask. Their other verbs are in the table.
pub fn console(analyzer: &mut Analyzer, call: &Call) -> String {
    let options = call.options("-c --command --execute -e --environment");
    let verb = options.operand(0).unwrap_or("");
    if listed("dbshell dbconsole db", verb) && options.operands.len() == 1 {
        run_sql(analyzer, call.stdin, Some("the database"));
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
    console_code(analyzer, language, inline.unwrap_or(call.stdin), call)
}

/// A file that cannot be read is let be here: a console is fed its project's own scripts.
fn console_code(analyzer: &mut Analyzer, language: Language, text: &str, call: &Call) -> String {
    let text = analyzer.read_in(text);
    if text.trim().chars().all(value::is_hole) {
        return value::unknown();
    }
    interpret(analyzer, language, Some(&text), &[], call)
}
