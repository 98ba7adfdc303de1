//! The events that we register for, and each host's entry for one.
//!
//! An upgrade must leave these byte for byte the same: Codex stops trusting an entry that changes.

use hosts::{Answer, Host};
use serde_json::{Value, json};

use crate::places::HOOK;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HookRole {
    /// Can refuse, so a hook that is missing or fails refuses too.
    Guard,
    /// Only takes note, and never stops anything.
    Notice,
}

const START: &str = "SessionStart";

/// A role, and the event's name in each host of [`Host::ALL`]; empty where a host has no such event.
/// The first row is the one before a tool call.
#[rustfmt::skip]
const EVENTS: &[(HookRole, [&str; 6])] = &[
    //              Claude Code           Codex                Gemini          Copilot                Cursor                opencode
    (HookRole::Guard,  ["PreToolUse",         "PreToolUse",        "BeforeTool",   "preToolUse",          "preToolUse",         "tool.execute.before"]),
    (HookRole::Guard,  ["ConfigChange",       "",                  "",             "",                    "",                   ""]),
    (HookRole::Notice, [START,                START,               START,          "sessionStart",        "sessionStart",       "session.created"]),
    // Only a call's end tells its own changes from those that someone else makes before the next call.
    (HookRole::Notice, ["PostToolUse",        "PostToolUse",       "AfterTool",    "postToolUse",         "postToolUse",        "tool.execute.after"]),
    (HookRole::Notice, ["PostToolUseFailure", "",                  "",             "",                    "postToolUseFailure", ""]),
    (HookRole::Notice, ["PreCompact",         "PreCompact",        "",             "preCompact",          "",                   ""]),
    (HookRole::Notice, ["PostCompact",        "PostCompact",       "",             "",                    "",                   ""]),
    (HookRole::Notice, ["SessionEnd",         "SessionEnd",        "SessionEnd",   "sessionEnd",          "sessionEnd",         ""]),
    (HookRole::Notice, ["UserPromptSubmit",   "UserPromptSubmit",  "BeforeAgent",  "userPromptSubmitted", "",                   ""]),
    (HookRole::Notice, ["SubagentStart",      "SubagentStart",     "",             "",                    "",                   ""]),
    (HookRole::Notice, ["Stop",               "Stop",              "AfterAgent",   "agentStop",           "stop",               "session.idle"]),
    (HookRole::Notice, ["StopFailure",        "",                  "",             "",                    "",                   ""]),
    (HookRole::Notice, ["PermissionRequest",  "PermissionRequest", "",             "",                    "",                   ""]),
    (HookRole::Notice, ["Notification",       "",                  "Notification", "",                    "",                   ""]),
];

/// Longer than a person is waited for, since Gemini and Copilot run a call whose hook times out.
pub const GUARD_SECONDS: u32 = 900;
const NOTICE_SECONDS: u32 = 30;

/// The name that Gemini shows for our hooks, and by which its settings can disable them.
pub const NAME: &str = "shutgate";

pub fn events(host: Host) -> impl Iterator<Item = (&'static str, HookRole)> {
    EVENTS.iter().map(move |(role, names)| (names[host as usize], *role)).filter(|(name, _)| !name.is_empty())
}

pub fn tool_event(host: Host) -> &'static str {
    EVENTS[0].1[host as usize]
}

/// What goes into the event's list in the host's file.
pub fn entry(host: Host, hook: &str, event: &str, role: HookRole) -> Value {
    let command = command(host, hook, role);
    let seconds = if role == HookRole::Guard { GUARD_SECONDS } else { NOTICE_SECONDS };
    match (host, role) {
        (Host::Claude | Host::Codex, HookRole::Guard) => {
            json!({"hooks": [{"type": "command", "command": command, "timeout": seconds, "onFailure": "block"}]})
        }
        (Host::Claude, HookRole::Notice) => {
            // It cuts each hook's text short, so a long one is handed back by several.
            let parts = 2..=if event == START { gate::context::PARTS } else { 1 };
            let further = parts.map(|part| format!("{} {host} {part} || true", program(hook)));
            let handler = |command| json!({"type": "command", "command": command, "timeout": seconds});
            let handlers: Vec<_> = [command].into_iter().chain(further).map(handler).collect();
            json!({"hooks": handlers})
        }
        (Host::Codex, HookRole::Notice) => {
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
            json!({"command": command, "timeout": seconds, "failClosed": role == HookRole::Guard})
        }
    }
}

/// Returns the shell command. It turns any failure of a guard into a refusal by itself, for Gemini and for
/// versions of the other hosts that do not know `onFailure`.
pub fn command(host: Host, hook: &str, role: HookRole) -> String {
    let program = program(hook);
    if role == HookRole::Notice {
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

/// Quotes a shell word. This is not left to a library, whose choice of quotes may change from one version to
/// the next.
fn quoted(word: &str) -> String {
    let is_plain = word.chars().all(|c| c.is_ascii_alphanumeric() || "/._-".contains(c));
    if is_plain { word.into() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}

/// Returns whether a hook in a host's file starts our program, from whatever directory.
pub fn is_ours(handler: &Value) -> bool {
    let mut commands = ["command", "bash", "exec"].into_iter().filter_map(|key| handler[key].as_str());
    commands.any(|command| {
        shlex::Shlex::new(command).next().is_some_and(|program| model::path::name(&program) == HOOK)
    })
}

/// Returns the hooks of one element of an event's list: those of a group, or the element itself.
pub fn handlers(entry: &Value) -> &[Value] {
    entry["hooks"].as_array().map_or(std::slice::from_ref(entry), Vec::as_slice)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_hook_knows_each_notice_that_is_registered() {
        for host in Host::ALL {
            for (name, _) in events(host).filter(|(_, role)| *role == HookRole::Notice) {
                let payload = json!({"hook_event_name": name, "cwd": "/p"}).to_string();
                assert!(host.read(payload.as_bytes()).is_ok(), "{host} {name}");
            }
        }
    }
}
