//! npm, pnpm, yarn and bun: `package.json` scripts, and the packages that they run.

use std::collections::BTreeSet;

use model::words::listed;
use model::{Fact, path, pattern, value};
use serde_json::Value;

use super::lookup::{by_name, task_file};
use crate::analyzer::{Analyzer, Call, Origin};
use crate::code::Language;
use crate::options::{Options, Syntax};
use crate::programs::interpreters;
use crate::programs::wrappers::unwrap::package_program;

const NPM: Syntax = Syntax::new(
    "-D -d -E -f -g -h -O -P -q -S -s -v -ws -y --audit --dry-run --force --foreground-scripts --fund --global \
     --help --if-present --ignore-scripts --include-workspace-root --json --legacy-peer-deps --offline \
     --package-lock-only --prefer-offline --production --quiet --save --save-dev --save-exact --silent --verbose \
     --version --workspaces --yes",
    "-C -c -p -w --cache --call --include --loglevel --omit --package --prefix --registry --script-shell --tag \
     --userconfig --workspace",
);
/// The options of pnpm, yarn and bun, which agree where they overlap.
const OTHERS: Syntax = Syntax::new(
    "-A -b -c -D -d -E -g -h -i -P -q -R -r -s -t -v -W -w --aggregate-output --all --bun --dev --force \
     --frozen-lockfile --global --help --hot --if-present --ignore-engines --ignore-scripts --immutable \
     --interlaced --json --non-interactive --offline --parallel --prefer-offline --prod --production --quiet \
     --recursive --save-dev --sequential --shell-mode --silent --smol --stream --topological --verbose --version \
     --watch --workspace-root",
    "-C -e -F -p --cache-folder --config --cwd --dir --env-file --eval --exclude --filter --from --include --jobs \
     --loglevel --network-timeout --package --preload --registry --reporter --store-dir --workspace \
     --workspace-concurrency",
);
const MEMBER_FLAGS: &str = "--filter -F --workspace -w";
const OWN_VERBS: &str = "install i ci add remove rm uninstall un update up upgrade publish unpublish link unlink ls list view info \
    outdated audit why init config cache store pack version prune dedupe login whoami pm global help root bin search pkg rebuild deploy";

fn syntax(call: &Call) -> Syntax<'static> {
    if call.name == "npm" { NPM } else { OTHERS }
}

pub fn run(analyzer: &mut Analyzer, call: &Call) -> String {
    run_words(analyzer, call.arguments, None, call)
}

/// Follows `words`, which begin with options or a verb. `member` is the workspace member that yarn was given.
fn run_words(analyzer: &mut Analyzer, words: &[String], member: Option<&str>, call: &Call) -> String {
    analyzer.with_options(words, syntax(call), |analyzer, options| {
        if let Some(code) = options.attached("-e --eval").filter(|_| call.name == "bun") {
            return interpreters::interpret(analyzer, Language::JavaScript, Some(code), options.rest, call);
        }
        match options.rest {
            [verb, name, rest @ ..] if verb == "workspace" || verb == "workspaces" => {
                let (member, rest) = match (verb.as_str(), name.as_str()) {
                    ("workspace", name) => (name, rest),
                    (_, "foreach") => ("*", rest),
                    (_, "run") => ("*", &options.rest[1..]),
                    _ => return value::unknown(),
                };
                analyzer.nested(|analyzer| run_words(analyzer, rest, Some(member), call))
            }
            [verb, rest @ ..] => value::opaque_tainted(&run_verb(analyzer, verb, rest, member, call)),
            [] => value::unknown(),
        }
    })
}

fn run_verb(
    analyzer: &mut Analyzer,
    verb: &str,
    rest: &[String],
    member: Option<&str>,
    call: &Call,
) -> String {
    if !listed("exec dlx x create init run run-script rum urn install i ci", verb) {
        if listed(OWN_VERBS, verb) && (verb != "deploy" || call.name != "yarn") {
            return value::unknown();
        }
        let name = if verb == "t" { "test" } else { verb };
        return in_scope(analyzer, verb, call.arguments, member, call, |analyzer, members| {
            task(analyzer, name, rest, members, call)
        });
    }
    analyzer.with_options(rest, syntax(call), |analyzer, after| {
        let is_exec = listed("exec dlx x", verb);
        // Only npm takes options of its own from among the command's arguments.
        let passed_on = if is_exec && call.name != "npm" { after.rest.len() } else { 0 };
        let own = &call.arguments[..call.arguments.len() - passed_on];
        in_scope(analyzer, verb, own, member, call, |analyzer, members| match (verb, after.rest) {
            _ if is_exec => exec(analyzer, own, after.rest, members, call),
            ("create" | "init", words) => package(analyzer, "create-", words, call),
            ("install" | "i" | "ci", []) => {
                for name in ["preinstall", "postinstall", "prepare"] {
                    script(analyzer, name, &[], call);
                }
                value::unknown()
            }
            ("install" | "i" | "ci", _) | (_, []) => value::unknown(),
            (_, [name, arguments @ ..]) => task(analyzer, name, arguments, members, call),
        })
    })
}

/// Returns the manager's options among `own`, wherever they stand before `--`.
fn own_options<'w>(own: &'w [String], call: &Call) -> Options<'w> {
    Options::new(own.split(|word| word == "--").next().unwrap_or_default(), syntax(call).valued())
}

/// Runs `body` in the directory that the options among `own` name, with the workspace members that they pick.
fn in_scope(
    analyzer: &mut Analyzer,
    verb: &str,
    own: &[String],
    member: Option<&str>,
    call: &Call,
    body: impl FnOnce(&mut Analyzer, &[&str]) -> String,
) -> String {
    let options = own_options(own, call);
    let mut members: Vec<&str> = member.into_iter().chain(options.all_attached(MEMBER_FLAGS)).collect();
    if members.is_empty() && options.has_whole("-r --recursive --workspaces -ws") {
        members.push("*");
    }
    let directory = match call.name {
        // The prefix is where npm looks for a package's program, which it then runs in the current directory.
        "npm" if members.is_empty() && listed("exec x create init", verb) => None,
        "npm" => options.attached("--prefix -C"),
        _ => options.attached("--prefix -C --dir --cwd"),
    };
    analyzer.in_directory(directory, |analyzer| body(analyzer, &members))
}

/// `exec` and its kin, which run a package's program or a line for a shell.
fn exec(analyzer: &mut Analyzer, own: &[String], words: &[String], members: &[&str], call: &Call) -> String {
    let options = own_options(own, call);
    let is_line = (call.name == "pnpm" && options.has("-c --shell-mode"))
        || words.first().is_some_and(|first| first.contains(char::is_whitespace));
    let line = options.attached("-c --call").map(String::from).or(is_line.then(|| words.join(" ")));
    let mut directories = directories(analyzer, members);
    directories.extend(directories.is_empty().then(|| ".".into()));
    let run = |directory: &String| {
        analyzer.in_directory(Some(directory), |analyzer| match &line {
            Some(line) => analyzer.shell(line, call),
            None => package(analyzer, "", words, call),
        })
    };
    directories.iter().map(run).collect()
}

/// Runners of several scripts: `turbo` and `lerna` in each workspace member, the others here.
pub fn several(analyzer: &mut Analyzer, call: &Call) -> String {
    let options = call.options("-F --filter --scope --concurrency");
    let in_members = listed("turbo lerna", call.name);
    let runs = options.operand(0) == Some("run") && in_members;
    if call.name == "lerna" && options.operand(0) == Some("exec") {
        let words: Vec<String> = options.operands_from(1).iter().map(|word| word.to_string()).collect();
        return exec(analyzer, &[], &words, &[options.attached("--scope").unwrap_or("*")], call);
    }
    if (call.name == "lerna" && !runs) || options.has_whole("--dry --dry-run --help") {
        return value::unknown();
    }
    let mut members: Vec<&str> = options.all_attached("-F --filter --scope").collect();
    members.extend((members.is_empty() && in_members).then_some("*"));
    // As under npm, a name that is no script runs nothing.
    let call = &Call { name: "npm", ..*call };
    let names = &options.operands[usize::from(runs)
        ..options.before_dashes.unwrap_or(usize::MAX).clamp(usize::from(runs), options.operands.len())];
    value::opaque_tainted(
        &names.iter().map(|name| task(analyzer, name, &[], &members, call)).collect::<String>(),
    )
}

fn package(analyzer: &mut Analyzer, prefix: &str, words: &[String], call: &Call) -> String {
    let Some((name, arguments)) = words.split_first() else { return String::new() };
    let program = format!("{prefix}{}", package_program(name));
    let words: Vec<String> =
        [program].into_iter().chain(arguments.iter().filter(|word| *word != "--").cloned()).collect();
    analyzer.execute(&words, call)
}

/// Runs the script `name`, in the workspace members that `members` pick, or else here.
fn task(analyzer: &mut Analyzer, name: &str, arguments: &[String], members: &[&str], call: &Call) -> String {
    let directories = directories(analyzer, members);
    let run = |directory: &String| {
        analyzer.in_directory(Some(directory), |analyzer| script(analyzer, name, arguments, call))
    };
    let outputs: Vec<String> = directories.iter().filter_map(run).collect();
    if !outputs.is_empty() {
        return outputs.concat();
    }
    if call.name == "bun" && name.contains('.') {
        return interpreters::interpret(
            analyzer,
            Language::JavaScript,
            None,
            &[&[name.to_owned()], arguments].concat(),
            call,
        );
    }
    by_name(analyzer, call.name, name, call);
    // All but npm run an installed program of that name where there is no such script.
    if call.name == "npm" || name == "test" {
        value::unknown()
    } else {
        package(analyzer, "", &[&[name.to_owned()], arguments].concat(), call)
    }
}

/// Returns the directories of the workspace members that `members` pick. Without any, that is this directory.
fn directories(analyzer: &mut Analyzer, members: &[&str]) -> Vec<String> {
    if members.is_empty() {
        return vec![".".into()];
    }
    let is_wanted = |known: &str| {
        members
            .iter()
            .any(|wanted| pattern::matches(wanted.trim_start_matches("./").trim_matches('.'), known))
    };
    let globs = workspace_globs(analyzer);
    let files: BTreeSet<String> =
        globs.iter().flat_map(|glob| analyzer.glob(&format!("{glob}/package.json"))).collect();
    let mut directories = Vec::new();
    for file in &files {
        let unlisted = analyzer.origins(file).find_map(|origin| match origin {
            Origin::Unlisted(cause) => Some(cause.clone()),
            _ => None,
        });
        if let Some(cause) = unlisted {
            analyzer.known::<()>(Fact::Unknown(cause));
            continue;
        }
        let directory = file.trim_end_matches("/package.json");
        let manifest = manifest(analyzer, file);
        if manifest["name"]
            .as_str()
            .is_some_and(|name| [name, path::name(name), directory].into_iter().any(is_wanted))
        {
            directories.push(directory.to_owned());
        }
    }
    directories
}

/// Returns where workspace members may lie: in the usual places, and in those that the project lists.
fn workspace_globs(analyzer: &mut Analyzer) -> Vec<String> {
    let manifest = manifest(analyzer, "package.json");
    let workspaces = &manifest["workspaces"];
    let in_manifest = workspaces.as_array().or(workspaces["packages"].as_array()).into_iter().flatten();
    let yaml =
        task_file(analyzer, &["pnpm-workspace.yaml"], false).map(|(_, file)| file.text).unwrap_or_default();
    let in_yaml = yaml.lines().filter_map(|line| line.trim().strip_prefix("- "));
    let globs = in_manifest.filter_map(Value::as_str).chain(in_yaml).chain(["packages/*", "apps/*", "*"]);
    globs.map(|glob| glob.trim_matches(['"', '\'']).trim_start_matches("./").replace("**", "*")).collect()
}

/// Returns the JSON in `file`, which is null where there is none.
fn manifest(analyzer: &mut Analyzer, file: &str) -> Value {
    analyzer.script(file).and_then(|script| serde_json::from_str(&script.text).ok()).unwrap_or_default()
}

/// Runs a script with its `pre` and `post`. `None` where there is no such script.
fn script(analyzer: &mut Analyzer, name: &str, arguments: &[String], call: &Call) -> Option<String> {
    let (directory, file) = task_file(analyzer, &["package.json"], true)?;
    let manifest: Value = serde_json::from_str(&file.text).ok()?;
    let line = |name: &str| manifest["scripts"][name].as_str();
    let arguments: String = arguments
        .iter()
        .filter(|word| *word != "--")
        .map(|word| format!(" {}", value::quote(word)))
        .collect();
    let main = format!("{}{arguments}", line(name)?);
    if analyzer.is_recursing(&file) {
        return Some(value::unknown());
    }
    let lines = [line(&format!("pre{name}")), Some(&main), line(&format!("post{name}"))];
    Some(analyzer.within(file.file, |analyzer| {
        analyzer.in_directory(Some(&directory), |analyzer| {
            lines.into_iter().flatten().map(|line| analyzer.shell(line, call)).collect()
        })
    }))
}
