//! Shutgate itself, and the agent hosts.

use shell::value;

use super::Call;
use crate::analyzer::Analyzer;
use crate::effect::{Act, Effect};
use crate::options::{Options, listed};

/// Variables that switch hooks off, move the settings that hold them, or open a panic window.
const UNHOOKING: &str = "SHUTGATE_PANIC_UNTIL SHUTGATE_PANIC_REASON CLAUDE_CODE_SIMPLE CLAUDE_CODE_SAFE_MODE CLAUDE_CONFIG_DIR \
    CLAUDE_CODE_SHELL_PREFIX CODEX_HOME GEMINI_CLI_HOME GEMINI_CLI_SYSTEM_SETTINGS_PATH COPILOT_HOME OPENCODE_PURE \
    OPENCODE_CONFIG_DIR XDG_CONFIG_HOME HOME";

pub fn shutgate(analyzer: &mut Analyzer, call: &Call) -> String {
    let (own, command) =
        call.arguments.split_at(call.arguments.iter().take_while(|word| *word != "--").count());
    let options = Options::new(own, "--cwd --reason --minutes --name --instance --grace");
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
        "ship" => second == "accept-risk",
        "keeper" | "seat" => listed("stop restart retire uninstall", second),
        verb => !value::is_known(verb),
    };
    if for_person {
        analyzer.act(Act::ForPerson, format!("run shutgate {}", options.operands.join(" ")));
    }
    match (verb, second) {
        ("ship", "run") => analyzer.act(Act::Deploy, "deploy to production"),
        ("send", _) => analyzer.message(&(options.operands_from(1).join(" ") + call.stdin)),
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
        value::blur(&steps.iter().map(run).collect::<String>())
    })
}

/// Whoever runs the hook by hand writes its record and its memory of the session.
pub fn hook(analyzer: &mut Analyzer, _: &Call) -> String {
    analyzer.act(Act::ForPerson, "run the hook, which is for a host to do");
    value::unknown()
}

pub fn host(analyzer: &mut Analyzer, call: &Call) -> String {
    let options = call.options("--settings --setting-sources --disable --enable -c --config --model -m");
    if options.has_whole("--help -h --version -v -V") {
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
    let settings = analyzer.read_in(&settings);
    let toggled = options.operands_from(1).iter().copied().filter(|_| options.operand(0) == Some("features"));
    let features: Vec<&str> = options.values("--disable --enable -c --config").chain(toggled).collect();
    let flagged = options
        .has_whole("--bare --safe-mode --restricted --pure --ignore-user-config --config-dir")
        || options.values("--setting-sources").any(|sources| !sources.contains("user"))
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
        let brief = analyzer.read_in(&brief.collect::<Vec<_>>().join("\n"));
        analyzer.emit(Effect::Delegate { brief });
    }
    value::unknown()
}

/// Whether a Codex setting is about hooks, or about the terminals whose input no hook sees.
fn guards_codex(setting: &str) -> bool {
    let key = setting.split('=').next().unwrap_or(setting);
    key.contains("hooks") || key.contains("unified_exec_tty")
}
