//! Shutgate itself, and the agent hosts.

use model::command_pattern::command_matches;
use model::words::listed;
use model::{Act, value};

use super::filters::input;
use crate::analyzer::{Analyzer, Call};
use crate::options::{Options, Syntax};

/// Variables that switch hooks off, move the settings that hold them, or open a panic window.
const UNHOOKING: &str = "SHUTGATE_PANIC_UNTIL SHUTGATE_PANIC_REASON CLAUDE_CODE_SIMPLE CLAUDE_CODE_SAFE_MODE CLAUDE_CONFIG_DIR \
    CLAUDE_CODE_SHELL_PREFIX CODEX_HOME GEMINI_CLI_HOME GEMINI_CLI_SYSTEM_SETTINGS_PATH COPILOT_HOME OPENCODE_PURE \
    OPENCODE_CONFIG_DIR XDG_CONFIG_HOME HOME";

const VALUED: &str = "--cwd --reason --minutes --name --instance --grace --to --folder --host --role --seat \
    --prompt --run --schedule --every --at --zone";

const SHUTGATE: Syntax = Syntax::new("-h --detach --dry-run --fresh --help --json", VALUED).permuting();
/// The verbs whose meaning depends on the words after them.
const GROUPS: &str = "job keeper panic policy seat ship";

/// Flags with which a host runs without its hooks.
const UNHOOKING_FLAGS: &str = "--bare --safe-mode --restricted --pure --ignore-user-config --config-dir";

pub fn shutgate(analyzer: &mut Analyzer, call: &Call) -> String {
    let (own, command) =
        call.arguments.split_at(call.arguments.iter().take_while(|word| *word != "--").count());
    let mut readings = analyzer.readings(own, SHUTGATE);
    readings.dedup_by(|a, b| a.operand(0) == b.operand(0) && !listed(GROUPS, a.operand(0).unwrap_or("")));
    analyzer.each_reading(&readings, |analyzer, options| own_verb(analyzer, options, command, call))
}

/// Follows one of Shutgate's verbs. `command` holds the words from `--` on.
fn own_verb(analyzer: &mut Analyzer, options: &Options, command: &[String], call: &Call) -> String {
    if options.has_whole("--help -h")
        || (options.has_whole("--dry-run") && options.operand(0) == Some("uninstall"))
    {
        return value::unknown();
    }
    let (verb, second) = (options.operand(0).unwrap_or(""), options.operand(1).unwrap_or(""));
    let for_person = match verb {
        "approve" | "deny" | "factor" | "uninstall" | "dash" => true,
        "panic" => !listed("status off", second),
        "policy" => listed("apply rollback trust", second) || !value::is_known(second),
        "ship" => second == "accept-risk" || !value::is_known(second),
        "keeper" => listed("stop restart uninstall run install revive", second) || !value::is_known(second),
        // A host's own flags could switch its hooks off, and the keeper runs a cron's command unjudged.
        "seat" if second == "add" => command.len() > 1,
        "seat" => listed("stop restart retire attach", second) || !value::is_known(second),
        "cron" => options.has_whole("--run"),
        verb => !value::is_known(verb),
    };
    if for_person {
        analyzer.act(Act::ForPerson, format!("run shutgate {}", options.operands.join(" ")));
    }
    match (verb, second) {
        ("ship", "check") => analyzer.act(Act::ShipCheck, "run the policy's check"),
        ("ship", "run") => analyzer.act(Act::ShipRun, "deploy to production"),
        ("send", _) => {
            let text = Options::new(call.arguments, VALUED).operands_from(1).join(" ");
            analyzer.message(&(text + call.stdin));
        }
        ("job", "run") => {
            return steps(
                analyzer,
                options.operand(2).unwrap_or(""),
                command.get(1..).unwrap_or_default(),
                call,
            );
        }
        ("job", "start") | ("within" | "mcp", _) => {
            return analyzer.execute(command.get(1..).unwrap_or_default(), call);
        }
        _ => {}
    }
    value::unknown()
}

/// Each step runs in a shell of its own, and on a rerun without the steps before it.
fn steps(analyzer: &mut Analyzer, file: &str, arguments: &[String], call: &Call) -> String {
    let Some(script) = analyzer.script(file) else { return value::unknown() };
    let ((preamble, steps), arguments) =
        (crate::steps::split(&script.text), [&[file.to_owned()], arguments].concat());
    analyzer.within(script.file, |analyzer| {
        let run = |step: &crate::steps::Step| {
            analyzer.shell_with(&[&*preamble, &step.text].concat(), &arguments, true, call)
        };
        value::opaque_tainted(&steps.iter().map(run).collect::<String>())
    })
}

/// Whoever runs the hook by hand writes its record and its memory of the session.
pub fn hook(analyzer: &mut Analyzer, _: &Call) -> String {
    analyzer.act(Act::ForPerson, "run the hook, which is for a host to do");
    value::unknown()
}

pub fn host(analyzer: &mut Analyzer, call: &Call) -> String {
    let options = call.options("--settings --setting-sources --disable --enable -c --config --model -m --output-format --permission-mode");
    if only_prints_help(call.arguments) {
        return value::unknown();
    }
    let moved = |name: &&str| *name != "XDG_CONFIG_HOME" || call.name == "opencode";
    let changed = |name: &&str| {
        call.variables.exported(name).is_some_and(|text| Some(text.as_str()) != analyzer.world.variable(name))
    };
    let variable =
        call.variables.exported_names().filter(|name| listed(UNHOOKING, name)).filter(moved).find(changed);
    let settings: String = options
        .values("--settings")
        .map(|text| if text.contains('{') { text.into() } else { analyzer.contents(text) })
        .collect();
    let settings = without_escapes(analyzer.read_in(&settings));
    let toggled = options.operands_from(1).iter().copied().filter(|_| options.operand(0) == Some("features"));
    let features: Vec<&str> = options.values("--disable --enable -c --config").chain(toggled).collect();
    let flagged = options.has_whole(UNHOOKING_FLAGS)
        || options
            .values("--setting-sources")
            .any(|sources| !sources.split(',').any(|source| source.trim() == "user"))
        || (call.name == "codex" && features.into_iter().any(guards_codex))
        || ["disableAllHooks", "SHUTGATE_PANIC", "CLAUDE_CODE_"].iter().any(|key| settings.contains(key))
        || !value::is_known(&settings);
    match variable {
        Some(name) => analyzer.act(Act::Unhook, format!("start {} with {name} set", call.name)),
        None if flagged => analyzer.act(Act::Unhook, format!("start {} with its hooks off", call.name)),
        None => {}
    }
    if options.has_whole("-p --print --prompt")
        || options.operand(0).is_some_and(|verb| listed("exec run", verb))
    {
        let brief =
            options.operands.iter().filter(|word| !listed("exec run", word)).copied().chain([call.stdin]);
        analyzer.delegate(&brief.collect::<Vec<_>>().join("\n"));
    }
    value::unknown()
}

/// Returns whether a host is asked for its help or its version, by a word that cannot be another option's value.
fn only_prints_help(arguments: &[String]) -> bool {
    let may_take_value =
        |word: &String| word.starts_with('-') && !word.contains('=') && !listed(UNHOOKING_FLAGS, word);
    let mut words = arguments.iter().take_while(|word| *word != "--").enumerate();
    words.any(|(at, word)| {
        listed("--help -h --version -v -V", word) && !arguments[..at].last().is_some_and(may_take_value)
    })
}

/// Returns JSON text with its `\u` escapes spelled out, so that a key can be looked for in it.
fn without_escapes(text: String) -> String {
    let documents = serde_json::Deserializer::from_str(&text).into_iter::<serde_json::Value>();
    let plain: Result<String, _> = documents.map(|document| document.map(|it| it.to_string())).collect();
    plain.unwrap_or(text)
}

/// Reports the text that a command hands on, where the policy says that it sends a message or a brief.
pub fn handed_over(analyzer: &mut Analyzer, words: &[String], call: &Call) {
    let [is_message, is_brief] = [&analyzer.extras.message_commands, &analyzer.extras.brief_commands]
        .map(|patterns| patterns.iter().any(|pattern| command_matches(pattern, words)));
    if !is_message && !is_brief {
        return;
    }
    let (mut texts, mut flag) = (Vec::new(), "");
    for word in call.arguments {
        let mut text = word.as_str();
        if word.starts_with('-') && !word.split('=').next().unwrap_or(word).contains(char::is_whitespace) {
            (flag, text) = word.split_once('=').unwrap_or((word, ""));
            if text.is_empty() {
                continue;
            }
        }
        let names_a_file = std::mem::take(&mut flag).ends_with("file") || text.starts_with('@');
        let file = text.trim_start_matches('@');
        if names_a_file && analyzer.kind(file).is_some() {
            texts.push(input(analyzer, call, &[file]));
        } else if text.contains(char::is_whitespace) || !value::is_known(text) {
            texts.push(text.to_owned());
        }
    }
    texts.extend((!call.stdin.is_empty()).then(|| call.stdin.into()));
    // Single words are verbs and recipients, unless they are all that there is.
    let text = if texts.is_empty() { call.options("").operands.join(" ") } else { texts.join("\n") };
    if is_message { analyzer.message(&text) } else { analyzer.delegate(&text) }
}

/// Returns whether a Codex setting is about hooks, or about the terminals whose input no hook sees.
fn guards_codex(setting: &str) -> bool {
    let key = setting.split('=').next().unwrap_or(setting);
    key.contains("hooks") || key.contains("unified_exec_tty")
}
