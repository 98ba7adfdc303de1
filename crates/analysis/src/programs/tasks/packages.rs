//! npm, pnpm, yarn and bun: `package.json` scripts, and the packages that they run.

use model::words::listed;
use model::{pattern, value};
use serde_json::Value;

use super::{by_name, task_file};
use crate::analyzer::{Analyzer, Call};
use crate::code::Language;
use crate::options::Options;
use crate::programs::{interpreters, wrappers};

const VALUED: &str = "--prefix -C --dir --cwd --filter -F --workspace -p --package -e --eval -c --call";
const OWN_VERBS: &str = "install i ci add remove rm uninstall un update up upgrade publish unpublish link unlink ls list view info \
    outdated audit why init config cache store pack version prune dedupe login whoami pm global help root bin search pkg rebuild deploy";

pub fn run(analyzer: &mut Analyzer, call: &Call) -> String {
    let valued = if call.name == "npm" { format!("{VALUED} -w") } else { VALUED.into() };
    let mut options = Options::leading(call.arguments, &valued);
    if let Some(code) = options.attached("-e --eval").filter(|_| call.name == "bun") {
        return interpreters::interpret(analyzer, Language::JavaScript, Some(code), options.rest, call);
    }
    let all = Options::new(call.arguments.split(|word| word == "--").next().unwrap_or_default(), &valued);
    let mut member = all
        .attached("--filter -F --workspace -w")
        .or(all.has_whole("-r --recursive --workspaces").then_some("*"));
    if let [verb, name, rest @ ..] = options.rest
        && verb == "workspace"
    {
        (member, options) = (Some(name.as_str()), Options::leading(rest, &valued));
    }
    let Some((verb, rest)) = options.rest.split_first() else { return value::unknown() };
    let after = Options::leading(rest, &valued);
    let output = analyzer.in_directory(all.attached("--prefix -C --dir --cwd"), |analyzer| {
        match (verb.as_str(), after.rest) {
            ("exec" | "dlx" | "x", _) if after.has("-c --call") => {
                analyzer.shell(after.value("-c --call").unwrap_or(""), call)
            }
            ("exec" | "dlx" | "x", words) => package(analyzer, "", words, call),
            ("create" | "init", words @ [_, ..]) => package(analyzer, "create-", words, call),
            ("run" | "run-script", [name, arguments @ ..]) => task(analyzer, name, arguments, member, call),
            ("install" | "i" | "ci", []) => {
                for name in ["preinstall", "postinstall", "prepare"] {
                    script(analyzer, name, &[], call);
                }
                value::unknown()
            }
            ("t", _) => task(analyzer, "test", rest, member, call),
            (verb, _) if listed(OWN_VERBS, verb) && (verb != "deploy" || call.name != "yarn") => {
                value::unknown()
            }
            (verb, _) => task(analyzer, verb, rest, member, call),
        }
    });
    value::opaque_tainted(&output)
}

/// Runners of several scripts: `turbo` and `lerna` in each workspace member, the others here.
pub fn several(analyzer: &mut Analyzer, call: &Call) -> String {
    let options = call.options("-F --filter --scope --concurrency");
    let in_members = listed("turbo lerna", call.name);
    let runs = options.operand(0) == Some("run") && in_members;
    if (call.name == "lerna" && !runs) || options.has_whole("--dry --dry-run --help") {
        return value::unknown();
    }
    let member = options.attached("-F --filter --scope").or(in_members.then_some("*"));
    // As under npm, a name that is no script runs nothing.
    let call = &Call { name: "npm", ..*call };
    let names = &options.operands[usize::from(runs)
        ..options.before_dashes.unwrap_or(usize::MAX).clamp(usize::from(runs), options.operands.len())];
    value::opaque_tainted(
        &names.iter().map(|name| task(analyzer, name, &[], member, call)).collect::<String>(),
    )
}

fn package(analyzer: &mut Analyzer, prefix: &str, words: &[String], call: &Call) -> String {
    let Some((name, arguments)) = words.split_first() else { return String::new() };
    let program = format!("{prefix}{}", wrappers::package_program(name));
    let words: Vec<String> =
        [program].into_iter().chain(arguments.iter().filter(|word| *word != "--").cloned()).collect();
    analyzer.execute(&words, call)
}

/// Runs the script `name`, in the workspace members that `member` picks, or else here.
fn task(
    analyzer: &mut Analyzer,
    name: &str,
    arguments: &[String],
    member: Option<&str>,
    call: &Call,
) -> String {
    let directories = member.map_or(vec![".".into()], |member| members(analyzer, member));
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
    by_name(analyzer, call.name, name);
    // All but npm run an installed program of that name where there is no such script.
    if call.name == "npm" || name == "test" {
        value::unknown()
    } else {
        package(analyzer, "", &[&[name.to_owned()], arguments].concat(), call)
    }
}

fn members(analyzer: &mut Analyzer, wanted: &str) -> Vec<String> {
    let wanted = wanted.trim_start_matches("./").trim_matches('.');
    let mut directories = Vec::new();
    for file in ["packages/*/package.json", "apps/*/package.json", "*/package.json"]
        .iter()
        .flat_map(|glob| analyzer.glob(glob))
        .collect::<Vec<_>>()
    {
        let directory = file.trim_end_matches("/package.json");
        let manifest =
            analyzer.script(&file).and_then(|script| serde_json::from_str::<Value>(&script.text).ok());
        let name = manifest.as_ref().and_then(|manifest| manifest["name"].as_str());
        if name.is_some_and(|name| {
            [name, model::path::name(name), directory].iter().any(|known| pattern::matches(wanted, known))
        }) {
            directories.push(directory.to_owned());
        }
    }
    directories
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
