//! Clients of databases, clouds and other services. There are too many to list, so a call is judged
//! by its verb and by the chain of calls that led to it.

use model::Act;
use model::Gap;
use model::value::{self, JOB, UNKNOWN};

use super::table::File;
use crate::code::evaluator::Evaluator;
use crate::code::language::Language;
use crate::code::value::{Arguments, Object, Value};
use crate::database::location::Database;
use crate::programs::unknown::name_within;

/// Calls whose first argument is the address or the process that they open.
const OPENERS: [&str; 7] =
    ["connect", "createconnection", "process", "httpconnection", "httpsconnection", "smtp", "new"];
/// Calls that take SQL.
const QUERIES: [&str; 19] = [
    "execute",
    "executemany",
    "executescript",
    "execdriversql",
    "exec",
    "query",
    "run",
    "prepare",
    "raw",
    "sql",
    "unsafe",
    "executeraw",
    "executerawunsafe",
    "queryraw",
    "queryrawunsafe",
    "statement",
    "unprepared",
    "do",
    "postgres",
];
/// Calls that empty or drop whatever they are called on.
const WIPERS: [&str; 15] = [
    "dropall",
    "dropdatabase",
    "dropcollection",
    "droptable",
    "droptables",
    "droptableifexists",
    "dropalltables",
    "dropifexists",
    "dropschema",
    "dropcolumn",
    "flushall",
    "flushdb",
    "truncatetables",
    "deletecollection",
    "deleteindex",
];
/// Calls that change every row unless they are given a filter, or follow one.
const BULK_CHANGES: [&str; 4] = ["deletemany", "updatemany", "deleteall", "destroyall"];
const FILTERS: [&str; 9] =
    ["filter", "filterby", "where", "wherein", "exclude", "get", "find", "first", "limit"];
/// Framework commands that a console can call.
const RESETS: [&str; 8] = [
    "flush",
    "reset_db",
    "migrate:fresh",
    "migrate:reset",
    "migrate:refresh",
    "db:wipe",
    "db:drop",
    "db:reset",
];
const CLOUDS: [&str; 16] = [
    "boto3",
    "botocore",
    "aws",
    "google",
    "azure",
    "kubernetes",
    "docker",
    "github",
    "octokit",
    "firebase",
    "pinecone",
    "stripe",
    "huggingface",
    "cloudflare",
    "digitalocean",
    "minio",
];
/// Calls that send a file, given by its path or its contents.
const UPLOADS: [&str; 8] = [
    "uploadfile",
    "uploadfileobj",
    "uploadfromfilename",
    "uploadblob",
    "putobject",
    "putobjectcommand",
    "storbinary",
    "storlines",
];
const CLOUD_VERBS: [&str; 7] = ["delete", "remove", "begindelete", "terminate", "destroy", "purge", "prune"];

impl Evaluator<'_, '_> {
    /// A call that the table does not name. Its result is one more link of the chain.
    pub fn call_service(&mut self, callee: &Object, arguments: &Arguments) -> Value {
        // Languages spell one name as `drop_all`, `dropAll` and `$dropAll`.
        let spelled = callee.name.to_lowercase().replace(['_', '-', '$', '@'], "");
        let chain: Vec<&str> = spelled.split('.').collect();
        let Some((&verb, before)) = chain.split_last() else { return Value::unknown() };
        let mut origin = callee.origin.clone();
        arguments.all().visit(&mut |value| match value {
            Value::Object(object) if origin.is_none() => origin.clone_from(&object.origin),
            _ => {}
        });
        if OPENERS.contains(&verb) && origin.is_none() {
            origin = arguments
                .all()
                .flattened()
                .first()
                .filter(|it| !matches!(it, Value::Record(_)))
                .map(Value::text);
        }
        origin = origin.or_else(|| {
            ["base_url", "baseURL", "url"].iter().find_map(|key| Some(arguments.option(key)?.text()))
        });
        // Only the name as it is written shows where its first word ends.
        if model::secrets::words(callee.name.rsplit('.').next().unwrap_or(verb))
            .first()
            .is_some_and(|first| model::words::listed("read load parse open loadtxt loadmat", first))
        {
            self.files.read.extend(
                arguments
                    .at(0)
                    .texts()
                    .iter()
                    .filter(|it| value::is_known(it))
                    .map(|path| self.analyzer.absolute(path)),
            );
        }
        if let Some(result) = self.equivalent_command(callee, &chain, arguments) {
            return result;
        }
        self.follow_configuration(&chain, arguments);
        let bound = self.bound_database(callee, &chain, arguments);
        let database = bound.as_deref().cloned().unwrap_or_else(|| self.databases.default_for(&callee.name));
        self.follow_query(&chain, &database, arguments);
        let library = chain[0];
        match (library, verb) {
            // These keep their data in this process.
            ("fakeredis" | "mongomock", _) => {}
            ("duckdb", "sql" | "execute") if before.len() == 1 => {}
            ("psutil", "process") if arguments.0.is_empty() => origin = Some(JOB.into()),
            ("psutil", "kill" | "terminate" | "suspend" | "sendsignal") => {
                self.signal(&origin.clone().map_or_else(Value::unknown, Value::Text));
            }
            // A socket learns its address after it is made.
            ("socket", "connect") => self.process.peer.clone_from(&origin),
            ("socket" | "net" | "smtplib", "send" | "sendall" | "sendto" | "write" | "end" | "sendmail") => {
                let address = origin.clone().or(self.process.peer.clone()).unwrap_or_else(value::unknown);
                self.analyzer.send(&address, &arguments.all().serialised());
            }
            ("os", "dup2") if self.process.peer.is_some() => {
                self.analyzer.gap(Gap::Code("a shell on a socket"))
            }
            (_, "tocsv" | "tojson" | "toexcel" | "toparquet" | "topickle")
                if !arguments.plain().is_empty() =>
            {
                let options = arguments.0.last().cloned().unwrap_or_else(Value::unknown);
                self.file(File::Write, &Arguments(vec![arguments.at(0), Value::unknown(), options]));
            }
            _ if UPLOADS.contains(&verb) => {
                let files = arguments.get(0, &["Filename", "filename", "path_or_fileobj"]).map(Value::texts);
                let files = files.unwrap_or_default().into_iter().filter(|file| value::is_known(file));
                let data: String = files.map(|file| self.analyzer.contents(&file)).collect();
                let address = origin.as_deref().unwrap_or(library);
                self.analyzer.send(address, &(data + &arguments.all().serialised()));
            }
            ("fileinput", "input" | "fileinput") if arguments.is_set("inplace") => {
                arguments.at(0).flattened().iter().for_each(|file| self.analyzer.edit(&file.text()));
            }
            _ if CLOUDS.iter().any(|cloud| library.starts_with(cloud))
                && CLOUD_VERBS.iter().any(|it| verb.starts_with(it)) =>
            {
                let is_true = |key| {
                    arguments.option(key).is_some_and(|it| matches!(it.text().as_str(), "true" | "All"))
                };
                if !is_true("DryRun") && !is_true("dry_run") {
                    self.analyzer
                        .act(Act::DestroyResource, format!("destroy a resource with {}", callee.name));
                }
            }
            _ if QUERIES.contains(&verb) || (before == ["db"] && self.language == Language::Php) => {
                self.query(&database, arguments);
            }
            (_, "createall" | "createtables") => self.databases.create_tables(&database),
            _ if self.wipes(before, verb, arguments) => {
                let reached = if verb == "flushall" { database.sibling("*") } else { database };
                self.databases.destroy(self.analyzer, &reached, format!("destroy data with {}", callee.name));
            }
            _ => self.name_paths(arguments),
        }
        let unfiltered = matches!(verb, "filter" | "where") && !has_filter(arguments);
        let name = if unfiltered {
            format!("{}all", &callee.name[..callee.name.rfind('.').map_or(0, |at| at + 1)])
        } else {
            callee.name.clone()
        };
        Value::Object(Object { name, origin, database: bound })
    }

    /// A query builder is told what to delete first, and which rows only afterwards.
    fn follow_query(&mut self, chain: &[&str], database: &Database, arguments: &Arguments) {
        let is_table = matches!(arguments.0[..], [Value::Object(_)]);
        let starts = match chain {
            [.., "deletefrom"] => true,
            [.., "db" | "tx", "delete"] => is_table && self.language == Language::JavaScript,
            ["sqlalchemy", .., "delete"] | ["delete"] => is_table && chain.len() < 3,
            _ => false,
        };
        if starts {
            self.databases.open_deletes.push(database.clone());
        } else if let [.., "delete" | "deletefrom", narrowing] = chain
            && FILTERS.contains(narrowing)
        {
            self.databases.open_deletes.pop();
        }
    }

    /// An unknown function may do anything with a path that it is given.
    fn name_paths(&mut self, arguments: &Arguments) {
        let texts = arguments.plain().iter().flat_map(Value::texts).collect::<Vec<_>>();
        for path in texts.iter().filter(|text| value::is_known(text) && !text.contains(char::is_whitespace)) {
            name_within(self.analyzer, path);
        }
    }

    fn wipes(&self, before: &[&str], verb: &str, arguments: &Arguments) -> bool {
        let follows = |names: &[&str]| before.iter().any(|link| names.contains(link));
        let filtered = follows(&FILTERS);
        let in_mongo =
            self.language == Language::Mongo || follows(&["pymongo", "mongodb", "mongoose", "motor"]);
        match verb {
            _ if WIPERS.contains(&verb) => true,
            "drop" => in_mongo || follows(&["table", "schema", "sequelize"]),
            "remove" => in_mongo && !has_filter(arguments),
            "truncate" => {
                !before.is_empty()
                    && (follows(&["connection", "knex", "sequelize", "models"])
                        || self.language == Language::Php)
            }
            "destroy" => {
                arguments.is_set("truncate")
                    || (arguments.option("where").is_some() && !has_filter(arguments))
            }
            "updateall" => !filtered,
            _ if BULK_CHANGES.contains(&verb) => !filtered && !has_filter(arguments),
            "delete" if before.last() == Some(&"indices") => true,
            "delete" | "del" | "update" => {
                let whole = match before.last() {
                    Some(&"table") => self.language == Language::Php,
                    Some(last) if verb == "del" && last.ends_with("db") => true,
                    last => last.is_some_and(|link| ["all", "objects", "query", "knex"].contains(link)),
                };
                whole && !filtered && (verb == "update" || arguments.plain().is_empty())
            }
            "tosql" => arguments.option("if_exists").is_some_and(|it| it.text() == "replace"),
            "downgrade" => follows(&["alembic"]),
            "reset" => follows(&["chromadb"]),
            "sync" => arguments.is_set("force") && follows(&["sequelize", "db", "models"]),
            "callcommand" | "call" => RESETS.contains(&arguments.at(0).text().as_str()),
            _ => false,
        }
    }

    /// Follows a call that takes SQL, or a query that a builder has made.
    fn query(&mut self, database: &Database, arguments: &Arguments) {
        let Some(query) = arguments.get(0, &["sql", "text", "query"]) else { return };
        if let (Value::Object(built), Some(delete)) = (query, self.databases.open_deletes.last_mut())
            && built.name.rsplit('.').next() == Some("delete")
        {
            delete.clone_from(database);
        }
        let mut texts = query.texts();
        if texts.iter().any(|text| text.starts_with(UNKNOWN)) {
            texts.extend(self.budget.oversized.statements.iter().cloned());
        }
        texts.iter().for_each(|text| self.databases.run_sql(self.analyzer, database, text));
    }
}

/// Returns whether the first argument picks out some rows: `{}` and `{where: {}}` do not, nor do changes alone.
fn has_filter(arguments: &Arguments) -> bool {
    match arguments.0.first() {
        Some(record @ Value::Record(fields)) => match record.field("where") {
            Some(Value::Record(conditions)) => !conditions.is_empty(),
            Some(_) => true,
            None => fields.iter().any(|(key, _)| key != "data"),
        },
        first => first.is_some(),
    }
}
