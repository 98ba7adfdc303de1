//! The events that we register for, and each host's entry for one.
//!
//! An upgrade must leave these byte for byte the same: Codex stops trusting an entry that changes.

use hosts::{Answer, Host};
use serde_json::{Value, json};

use crate::places::HOOK;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Duty {
    /// Can refuse, so a hook that is missing or fails refuses too.
    Guard,
    /// Only takes note, and never stops anything.
    Notice,
}

const START: &str = "SessionStart";

/// A duty, and the event's name in each host of [`Host::ALL`]; empty where a host has no such event.
/// The first row is the one before a tool call.
#[rustfmt::skip]
const EVENTS: &[(Duty, [&str; 6])] = &[
    //              Claude Code           Codex                Gemini          Copilot                Cursor                opencode
    (Duty::Guard,  ["PreToolUse",         "PreToolUse",        "BeforeTool",   "preToolUse",          "preToolUse",         "tool.execute.before"]),
    (Duty::Guard,  ["ConfigChange",       "",                  "",             "",                    "",                   ""]),
    (Duty::Notice, [START,                START,               START,          "sessionStart",        "sessionStart",       "session.created"]),
    // Only a call's end tells its own changes from those that someone else makes before the next call.
    (Duty::Notice, ["PostToolUse",        "PostToolUse",       "AfterTool",    "postToolUse",         "postToolUse",        "tool.execute.after"]),
    (Duty::Notice, ["PostToolUseFailure", "",                  "",             "",                    "postToolUseFailure", ""]),
    (Duty::Notice, ["PreCompact",         "PreCompact",        "",             "preCompact",          "",                   ""]),
    (Duty::Notice, ["PostCompact",        "PostCompact",       "",             "",                    "",                   ""]),
    (Duty::Notice, ["SessionEnd",         "SessionEnd",        "SessionEnd",   "sessionEnd",          "sessionEnd",         ""]),
    (Duty::Notice, ["UserPromptSubmit",   "UserPromptSubmit",  "BeforeAgent",  "userPromptSubmitted", "",                   ""]),
    (Duty::Notice, ["SubagentStart",      "SubagentStart",     "",             "",                    "",                   ""]),
    (Duty::Notice, ["Stop",               "Stop",              "AfterAgent",   "agentStop",           "stop",               "session.idle"]),
    (Duty::Notice, ["StopFailure",        "",                  "",             "",                    "",                   ""]),
    (Duty::Notice, ["PermissionRequest",  "PermissionRequest", "",             "",                    "",                   ""]),
    (Duty::Notice, ["Notification",       "",                  "Notification", "",                    "",                   ""]),
];

/// Longer than a person is waited for, since Gemini and Copilot run a call whose hook times out.
pub const GUARD_SECONDS: u32 = 900;
const NOTICE_SECONDS: u32 = 30;

/// The name that Gemini shows for our hooks, and by which its settings can disable them.
pub const NAME: &str = "shutgate";

pub fn events(host: Host) -> impl Iterator<Item = (&'static str, Duty)> {
    EVENTS.iter().map(move |(duty, names)| (names[host as usize], *duty)).filter(|(name, _)| !name.is_empty())
}

pub fn tool_event(host: Host) -> &'static str {
    EVENTS[0].1[host as usize]
}

/// What goes into the event's list in the host's file.
pub fn entry(host: Host, hook: &str, event: &str, duty: Duty) -> Value {
    let command = command(host, hook, duty);
    let seconds = if duty == Duty::Guard { GUARD_SECONDS } else { NOTICE_SECONDS };
    match (host, duty) {
        (Host::Claude | Host::Codex, Duty::Guard) => {
            json!({"hooks": [{"type": "command", "command": command, "timeout": seconds, "onFailure": "block"}]})
        }
        (Host::Claude, Duty::Notice) => {
            // It cuts each hook's text short, so a long one is handed back by several.
            let parts = 2..=if event == START { gate::context::PARTS } else { 1 };
            let further = parts.map(|part| format!("{} {host} {part} || true", program(hook)));
            let handler = |command| json!({"type": "command", "command": command, "timeout": seconds});
            let handlers: Vec<_> = [command].into_iter().chain(further).map(handler).collect();
            json!({"hooks": handlers})
        }
        (Host::Codex, Duty::Notice) => {
            let mut handler = json!({"type": "command", "command": command, "timeout": seconds});
            match event {
                // Without this it cuts the middle out of what is handed back.
                START => handler["additionalContextLimit"] = 0.into(),
                // It warns at each start of anything longer.
                "SessionEnd" => handler["timeout"] = 3.into(),
                _ => {}
            }
            json!({"hooks": [handler]})
        }
        (Host::Gemini, _) => {
            json!({"hooks": [{"type": "command", "name": NAME, "command": command, "timeout": seconds * 1000}]})
        }
        (Host::Copilot, _) => json!({"type": "command", "bash": command, "timeoutSec": seconds}),
        (Host::Cursor | Host::Opencode, _) => {
            json!({"command": command, "timeout": seconds, "failClosed": duty == Duty::Guard})
        }
    }
}

/// The shell command. It turns any failure of a guard into a refusal by itself, for Gemini and for
/// versions of the other hosts that do not know `onFailure`.
pub fn command(host: Host, hook: &str, duty: Duty) -> String {
    let program = program(hook);
    if duty == Duty::Notice {
        return format!("{program} {host} || true");
    }
    let reason = format!(
        "shutgate: blocked, because {hook} is missing or was killed. The owner can fix it by running: shutgate setup"
    );
    // These two show the model nothing of stderr.
    let complaint = match host {
        Host::Copilot | Host::Cursor => quoted(host.reply(Answer::Refuse(&reason)).stdout.trim_end()),
        _ => format!("{} >&2", quoted(&reason)),
    };
    let scope = if hook.starts_with('~') { format!(" {}", gate::hook::IN_PROJECT) } else { String::new() };
    format!("{program} {host}{scope} || {{ [ $? = 2 ] || printf %s {complaint}; exit 2; }}")
}

fn program(hook: &str) -> String {
    hook.strip_prefix("~/").map_or_else(|| quoted(hook), |rest| format!("~/{}", quoted(rest)))
}

/// Not left to a library, whose choice of quotes may change from one version to the next.
fn quoted(word: &str) -> String {
    let is_plain = word.chars().all(|c| c.is_ascii_alphanumeric() || "/._-".contains(c));
    if is_plain { word.into() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}

/// Whether a hook in a host's file starts our program, from whatever directory.
pub fn is_ours(handler: &Value) -> bool {
    let mut commands = ["command", "bash", "exec"].into_iter().filter_map(|key| handler[key].as_str());
    commands.any(|command| {
        shlex::Shlex::new(command).next().is_some_and(|program| model::path::name(&program) == HOOK)
    })
}

/// The hooks of one element of an event's list: those of a group, or the element itself.
pub fn handlers(entry: &Value) -> &[Value] {
    entry["hooks"].as_array().map_or(std::slice::from_ref(entry), Vec::as_slice)
}
