//! Tool calls that are no shell command.

use serde_json::Value;
use shell::value::{self, from_text};

use crate::analyzer::Analyzer;
use crate::call::Action;
use crate::effect::{Act, Effect, Writing};
use crate::options::listed;
use crate::programs::{self, unknown};
use crate::secrets::words;

pub fn perform(analyzer: &mut Analyzer, action: &Action) {
    match action {
        Action::Shell { command } => analyzer.command(command),
        Action::Read { path } => {
            analyzer.blame("Read");
            let text = analyzer.contents(&from_home(analyzer, path));
            analyzer.show(&text);
        }
        Action::Search { path, glob } => {
            let path = from_home(analyzer, path);
            let mut text = analyzer.contents(&path);
            text.extend(glob.as_ref().map(|glob| programs::search_by_name(analyzer, &path, glob)));
            analyzer.show(&text);
        }
        Action::List { path } => analyzer.name(&from_home(analyzer, path)),
        Action::Write { path, content } => analyzer.write(&from_home(analyzer, path), &from_text(content)),
        Action::Edit { path, added } => {
            let path = from_home(analyzer, path);
            analyzer.fills(&path, &from_text(added));
            analyzer.edit(&path);
        }
        Action::Delete { path } => analyzer.delete(&[&from_home(analyzer, path)], true),
        Action::Move { from, to } => analyzer.rename(&from_home(analyzer, from), &from_home(analyzer, to)),
        Action::Fetch { url } => fetch(analyzer, url),
        Action::Delegate { brief } => analyzer.delegate(&from_text(brief)),
        Action::Other { server, name, input } => {
            other(analyzer, server.as_deref().unwrap_or(""), name, input)
        }
    }
}

fn from_home(analyzer: &Analyzer, path: &str) -> String {
    analyzer.expand_home(&from_text(path.strip_prefix("file://").unwrap_or(path)))
}

fn fetch(analyzer: &mut Analyzer, url: &str) {
    if url.starts_with("file://") {
        perform(analyzer, &Action::Read { path: url.into() });
    } else {
        analyzer.fetch(&from_text(url));
    }
}

const DELETING: &str = "delete remove rm unlink trash destroy erase rmdir";
const WRITING: &str = "write create save put overwrite";
const EDITING: &str = "edit append replace patch insert update modify";
const READING: &str = "read get view cat open show head tail";
const LOOKING: &str = "list search find query describe stat info tree glob grep check fetch resolve status";
const SENDING: &str = "send reply post comment message notify email";
/// Words in the name of a field that says whom a call acts for.
const ACTING: &str = "account user username profile login identity mailbox sender from as";

/// An MCP tool or an unknown one: the verb in its name says what happens to the paths in its input.
fn other(analyzer: &mut Analyzer, server: &str, name: &str, input: &Value) {
    analyzer.blame(name);
    let mut fields = Vec::new();
    strings("", input, &mut fields);
    let named = |keys: &'static str| {
        fields
            .iter()
            .filter(move |(key, _)| words(key).last().is_some_and(|word| listed(keys, word)))
            .map(|(_, text)| *text)
    };
    let is_acting = |key: &str| key == "email" || words(key).iter().any(|word| listed(ACTING, word));
    let accounts =
        fields.iter().filter(|(key, _)| is_acting(key)).map(|(_, text)| text.to_string()).collect();
    analyzer.emit(Effect::Tool { server: server.into(), name: name.into(), accounts });
    let parts = words(name);
    let verb = parts
        .iter()
        .find(|word| [DELETING, WRITING, EDITING, READING, LOOKING].iter().any(|verbs| listed(verbs, word)));
    let is = |verbs: &str| verb.is_some_and(|verb| listed(verbs, verb));
    let says = |verbs: &str| parts.iter().any(|word| listed(verbs, word));
    if input
        .as_object()
        .is_some_and(|input| input.iter().any(|(key, on)| words(key) == ["dry", "run"] && on == true))
    {
        return;
    }

    // With an owner and a repository, or a bucket, a path is not this machine's.
    let hosted = fields.iter().any(|(key, _)| listed("owner repo bucket project_id projectId", key));
    let paths: Vec<String> = named("path paths file files filename dir directory folder source destination")
        .map(|path| from_home(analyzer, path))
        .filter(|_| !hosted)
        .collect();
    match &paths[..] {
        [_, _] if says("move rename copy") => {
            let (from, to) = (named("source path").next(), named("destination").next());
            let [from, to] =
                [from.unwrap_or(&paths[0]), to.unwrap_or(&paths[1])].map(|path| from_home(analyzer, path));
            if says("copy") { analyzer.copy(&from, &to) } else { analyzer.rename(&from, &to) }
        }
        paths => {
            for path in paths {
                if is(WRITING) || is(EDITING) {
                    let new = |(key, _): &&(&str, &str)| {
                        !key.starts_with("old")
                            && words(key).last().is_some_and(|word| listed("content text string", word))
                    };
                    fields.iter().filter(new).for_each(|(_, text)| analyzer.fills(path, &from_text(text)));
                }
                if is(DELETING) {
                    analyzer.delete(&[path], true);
                } else if says("directory folder dir") {
                    analyzer.name(path);
                } else if is(WRITING) && input["mode"] != "append" {
                    analyzer.write(path, &value::unknown());
                } else if is(WRITING) || is(EDITING) {
                    analyzer.put(path, Writing::Edit, "");
                } else if is(READING) && !says("info") {
                    perform(analyzer, &Action::Read { path: path.clone() });
                } else if says("upload attach") || says(SENDING) {
                    let data = analyzer.contents(path);
                    analyzer.send(if server.is_empty() { name } else { server }, &data);
                } else {
                    analyzer.name(path);
                }
            }
        }
    }

    let runs = says("run exec execute shell bash terminal command process start spawn");
    let folder = named("cwd workdir").next();
    for command in named("command cmd script").filter(|_| runs && !says("javascript js python browser")) {
        analyzer.in_folder(folder, |analyzer| analyzer.command(command));
    }
    for code in named("code").filter(|_| runs && says("python code")) {
        analyzer.command(&format!("python -c {}", value::quote(code)));
    }
    if !says("search") {
        named("sql query statement statements")
            .for_each(|text| programs::run_sql(analyzer, &from_text(text), Some("the database")));
    }
    named("url uri").for_each(|url| fetch(analyzer, url));
    if says("kill") {
        analyzer.signal(&input.get("pid").map_or(value::unknown(), |id| id.to_string().replace('"', "")));
    }
    if says(SENDING) && !is(READING) && !is(LOOKING) && !is(DELETING) {
        analyzer.message(&from_text(
            &named("text body message content subject comment").collect::<Vec<_>>().join("\n"),
        ));
    }
    if paths.is_empty() && !is(READING) && !is(LOOKING) {
        let production = fields.iter().any(|(_, text)| unknown::names_production(text));
        if says("merge") {
            analyzer.act(Act::Ship, "merge a pull request");
        } else if input.get("repo").is_some() && says("push release file files") && !is(DELETING) {
            analyzer.act(Act::Ship, "push to a hosted repository, or release from it");
        }
        // Taking back one's own small things is routine.
        if !says("comment label reaction draft todo tab cookie cookies breakpoint pending drag") {
            unknown::by_verbs(analyzer, name, production, name);
        }
    }
}

/// Every string in `value`, with the key that it stands under.
fn strings<'v>(key: &'v str, value: &'v Value, found: &mut Vec<(&'v str, &'v str)>) {
    match value {
        Value::String(text) => found.push((key, text)),
        Value::Array(items) => items.iter().for_each(|item| strings(key, item, found)),
        Value::Object(fields) => fields.iter().for_each(|(key, value)| strings(key, value, found)),
        _ => {}
    }
}
