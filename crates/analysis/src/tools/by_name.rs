//! An MCP tool or an unknown one: the verb in its name says what happens to what its input names.

use model::secrets::words;
use model::value::{self, from_text};
use model::words::listed;
use model::{Act, Effect, Writing};
use serde_json::Value;

use super::files::{fetch, from_home, read, search};
use crate::analyzer::Analyzer;
use crate::programs::{databases, unknown};

const DELETING: &str = "delete remove rm unlink trash destroy erase rmdir";
const WRITING: &str = "write create save put overwrite";
const EDITING: &str = "edit append replace patch insert update modify";
const READING: &str = "read get view cat open show head tail";
const LOOKING: &str = "list search find query describe stat info tree glob grep check fetch resolve status";
const SENDING: &str = "send reply post comment message notify email";
/// Words in the name of a field that says whom a call acts for.
const ACTING: &str = "account user username profile login identity mailbox sender from as";
/// What a file holds. Deleting one is an edit.
const PARTS: &str = "line lines symbol cell row rows sheet";
/// Taking back one's own small things is routine.
const TRIFLES: &str = "comment label reaction draft todo tab cookie cookies breakpoint pending drag browser";
/// What is no trifle, whatever word stands before it.
const WHOLES: &str = "file files directory folder account user";
/// What follows one of these in a name is not what the tool acts on.
const PREPOSITIONS: &str = "from by with in on of for to";
/// What a host's own tools keep for one session.
const SESSIONS_OWN: &str = "team cron task";
const STARTS_SQL: &str =
    "select with insert update delete drop truncate alter create begin start do set use explain";

struct Tool<'t> {
    server: &'t str,
    name: &'t str,
    input: &'t Value,
    /// The words of its name.
    parts: Vec<String>,
    /// Every string in its input, with the key that it stands under.
    fields: Vec<(&'t str, &'t str)>,
}

pub fn perform(analyzer: &mut Analyzer, server: &str, name: &str, input: &Value) {
    analyzer.blame(name);
    let mut tool = Tool { server, name, input, parts: words(name), fields: Vec::new() };
    strings("", input, &mut tool.fields);
    let is_acting = |key: &str| key == "email" || words(key).iter().any(|word| listed(ACTING, word));
    let accounts =
        tool.fields.iter().filter(|(key, _)| is_acting(key)).map(|(_, text)| text.to_string()).collect();
    analyzer.emit(Effect::Tool { server: server.into(), name: name.into(), accounts });
    // A tool that has no dry run ignores the field, so it excuses no code and no reading.
    let is_dry_run = input
        .as_object()
        .is_some_and(|input| input.iter().any(|(key, on)| words(key) == ["dry", "run"] && on == true));
    tool.run_code(analyzer);
    if is_dry_run && !tool.is(READING) {
        return;
    }
    let has_paths = tool.on_paths(analyzer);
    tool.named("url uri").for_each(|url| fetch(analyzer, url));
    if tool.says("kill") {
        analyzer.signal(&input.get("pid").map_or(value::unknown(), |id| id.to_string().replace('"', "")));
    }
    if tool.is(READING) || tool.is(LOOKING) {
        return;
    }
    if tool.says(SENDING) && !tool.is(DELETING) {
        let text: Vec<&str> = tool.named("text body message content subject comment").collect();
        analyzer.message(&from_text(&text.join("\n")));
    }
    if !has_paths {
        tool.on_service(analyzer);
    }
}

impl<'t> Tool<'t> {
    fn says(&self, list: &str) -> bool {
        self.parts.iter().any(|word| listed(list, word))
    }

    /// Returns whether what it acts on is one of `things`. `delete_draft_database` acts on no draft.
    fn acts_on(&self, things: &str) -> bool {
        let object: Vec<&String> = self.parts.iter().take_while(|word| !listed(PREPOSITIONS, word)).collect();
        let is_whole = |word: &&&String| listed(WHOLES, word) || listed(unknown::PRECIOUS, word);
        let noun = object.iter().rfind(|word| listed(things, word) || is_whole(word));
        noun.is_some_and(|noun| listed(things, noun))
    }

    /// Returns whether its verb is one of `verbs`. That is the first in its name, or in `find_and_delete` the last.
    fn is(&self, verbs: &str) -> bool {
        let is_verb = |word: &&String| {
            [DELETING, WRITING, EDITING, READING, LOOKING].iter().any(|all| listed(all, word))
        };
        let mut clauses = self.parts.rsplit(|word| word == "and");
        clauses.find_map(|clause| clause.iter().find(is_verb)).is_some_and(|verb| listed(verbs, verb))
    }

    /// Returns the strings under each key that ends in one of `keys`.
    fn named(&self, keys: &'static str) -> impl Iterator<Item = &'t str> {
        let is_wanted = move |key: &str| {
            key == "pathInProject" && listed(keys, "path")
                || words(key).last().is_some_and(|word| listed(keys, word))
        };
        self.fields.iter().filter(move |(key, _)| is_wanted(key)).map(|(_, text)| *text)
    }

    /// Returns whether it names any path on this machine.
    fn on_paths(&self, analyzer: &mut Analyzer) -> bool {
        // With an owner and a repository, or a bucket, a relative path is not this machine's.
        let is_hosted =
            self.fields.iter().any(|(key, _)| listed("owner repo bucket project_id projectId", key));
        let paths = self.named("path paths file files filename dir directory folder source destination");
        let paths: Vec<String> = paths
            .map(|path| from_home(analyzer, path))
            .filter(|path| !is_hosted || path.starts_with('/'))
            .collect();
        match &paths[..] {
            [first, second] if self.says("move rename copy") && !self.says(PARTS) => {
                let (from, to) = (self.named("source path").next(), self.named("destination").next());
                let [from, to] =
                    [from.unwrap_or(first), to.unwrap_or(second)].map(|path| from_home(analyzer, path));
                if self.says("copy") { analyzer.copy(&from, &to) } else { analyzer.rename(&from, &to) }
            }
            paths => paths.iter().for_each(|path| self.on_path(analyzer, path)),
        }
        !paths.is_empty() && !is_hosted
    }

    fn on_path(&self, analyzer: &mut Analyzer, path: &str) {
        let edits = self.is(EDITING) || (self.is(DELETING) && (self.acts_on(PARTS) || self.acts_on(TRIFLES)));
        if self.is(WRITING) || edits {
            let is_new = |(key, _): &&(&str, &str)| {
                let words = words(key);
                words.first().is_some_and(|word| word != "old")
                    && words.last().is_some_and(|word| listed("content text string", word))
            };
            self.fields.iter().filter(is_new).for_each(|(_, text)| analyzer.fills(path, &from_text(text)));
        }
        if self.is(DELETING) && !edits {
            analyzer.delete(&[path], true);
        } else if self.says("directory folder dir") {
            analyzer.name(path);
        } else if self.is(WRITING) && self.input["mode"] != "append" {
            analyzer.write(path, &value::unknown());
        } else if self.is(WRITING) || edits {
            analyzer.put(path, Writing::Edit, "");
        } else if self.says("grep pattern") {
            search(analyzer, path, None);
        } else if self.is(READING) && !self.says("info") {
            read(analyzer, path);
        } else if self.says("upload attach") || self.says(SENDING) {
            let data = analyzer.contents(path);
            analyzer.send(if self.server.is_empty() { self.name } else { self.server }, &data);
        } else {
            analyzer.name(path);
        }
    }

    /// The commands, Python and SQL in its input.
    fn run_code(&self, analyzer: &mut Analyzer) {
        let runs = self.says("run exec execute shell bash terminal command process start spawn call cli");
        let mut commands: Vec<String> = Vec::new();
        if runs && !self.says("javascript js python browser lldb gdb redis") {
            commands.extend(self.named("command cmd script").map(String::from));
        }
        if runs && self.says("python code") {
            commands.extend(self.named("code").flat_map(notebook_cell));
        }
        if self.parts == ["git", "reset"] && (self.input["mode"] == "hard" || self.input["hard"] == true) {
            commands.push("git reset --hard".into());
        }
        let directory = self.named("cwd workdir").next().or(self.input["repo_path"].as_str());
        for command in commands {
            analyzer.in_directory(directory, |analyzer| analyzer.command(&command));
        }
        // As often, a query is a question in plain words.
        let is_sql = |text: &&str| {
            let start = text.trim_start().split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
            (start.is_empty() || listed(STARTS_SQL, &start.to_lowercase()) || text.contains(';'))
                && !self.says("docs documentation ask question library find search")
        };
        for text in self.named("sql statement statements").chain(self.named("query").filter(is_sql)) {
            databases::run_sql(analyzer, &from_text(text), Some("the database"));
        }
        self.named("query")
            .filter(|_| self.says("cypher"))
            .for_each(|text| databases::run_cypher(analyzer, text));
    }

    fn on_service(&self, analyzer: &mut Analyzer) {
        if self.says("merge") {
            analyzer.act(Act::Ship, "merge a pull request");
        } else if self.input.get("repo").is_some()
            && self.says("push release file files")
            && !self.is(DELETING)
        {
            analyzer.act(Act::Ship, "push to a hosted repository, or release from it");
        }
        let is_filtered = self.input["filter"].as_object().is_some_and(|filter| !filter.is_empty());
        if self.parts == ["update", "many"] && !is_filtered {
            analyzer.act(Act::DestroyData, "update every document");
        }
        if self.says("reset") && self.says("branch parent") {
            analyzer.act(Act::DestroyData, "throw away what a database's branch holds");
        }
        if self.acts_on(TRIFLES) || (self.server.is_empty() && self.says(SESSIONS_OWN)) {
            return;
        }
        // A tool that does many things is told which by one word.
        let told = self
            .named("action operation command")
            .chain(self.input["operation_name"].as_str())
            .find(|verb| !verb.contains(char::is_whitespace));
        let verbs = told.map_or(self.name.into(), |verb| format!("{} {verb}", self.name));
        let production = self.fields.iter().any(|(_, text)| unknown::names_production(text));
        unknown::by_verbs(analyzer, None, &verbs, production, &verbs);
    }
}

/// Returns the commands that run a cell of Python, in which a `!` or `%%bash` leads to the shell.
fn notebook_cell(code: &str) -> Vec<String> {
    if let Some((_, script)) = code.split_once('\n').filter(|(first, _)| listed("%%bash %%sh", first.trim()))
    {
        return vec![script.into()];
    }
    let escapes = code
        .lines()
        .filter_map(|line| line.trim_start().strip_prefix('!'))
        .filter(|line| shell::parse(line).is_ok());
    escapes.map(String::from).chain([format!("python -c {}", value::quote(code))]).collect()
}

fn strings<'v>(key: &'v str, value: &'v Value, found: &mut Vec<(&'v str, &'v str)>) {
    match value {
        Value::String(text) => found.push((key, text)),
        Value::Array(items) => items.iter().for_each(|item| strings(key, item, found)),
        Value::Object(fields) => fields.iter().for_each(|(key, value)| strings(key, value, found)),
        _ => {}
    }
}
