//! Tells whether this process was started by an agent.
//!
//! An editor's terminal has some of its agent's variables (`CLAUDECODE`, for one) and the editor for an
//! ancestor, so neither counts. A careless or misled agent is caught; one that hides on purpose is not.

use model::path;
use sys::processes;

use crate::host::Host;

/// A host's program, and the package directory that its script lies in.
const PROGRAMS: [(Host, &str, &str); 6] = [
    (Host::Claude, "claude", "/@anthropic-ai/claude-code/"),
    (Host::Codex, "codex", "/@openai/codex/"),
    (Host::Gemini, "gemini", "/@google/gemini-cli/"),
    (Host::Copilot, "copilot", "/@github/copilot/"),
    (Host::Cursor, "cursor-agent", "/cursor-agent/versions/"),
    (Host::Opencode, "opencode", "/opencode-ai/"),
];
const INTERPRETERS: [&str; 3] = ["node", "bun", "deno"];

/// Set only for the commands that an agent runs. They also follow a command that left its parent.
const AGENT_VARIABLES: [(Host, &str); 9] = [
    (Host::Claude, "CLAUDE_CODE_CHILD_SESSION"),
    (Host::Claude, "CLAUDE_CODE_SESSION_ID"),
    (Host::Codex, "CODEX_SANDBOX"),
    (Host::Codex, "CODEX_THREAD_ID"),
    (Host::Gemini, "GEMINI_CLI"),
    (Host::Copilot, "COPILOT_AGENT_SESSION_ID"),
    (Host::Copilot, "COPILOT_CLI"),
    (Host::Cursor, "CURSOR_AGENT"),
    (Host::Opencode, HOST_VARIABLE),
];

/// Hosts put the session's id in one of these for the commands that they run.
pub const SESSION_VARIABLES: [&str; 5] = [
    "CLAUDE_CODE_SESSION_ID",
    "CODEX_THREAD_ID",
    "CODEX_SESSION_ID",
    "COPILOT_AGENT_SESSION_ID",
    "GEMINI_SESSION_ID",
];
/// opencode has no variable for the session, and gives its own process id in this one.
pub const HOST_VARIABLE: &str = "OPENCODE_PID";

/// Returns the agent whose tool call this process is part of, and what shows it.
pub fn running_this() -> Option<(Host, String)> {
    if let Some((host, process)) = hosts_above().next() {
        return Some((host, format!("process {process} is above this one")));
    }
    // Up to the terminal's first process, so that `env -u` hides nothing. What lies above that, such as
    // a tmux or SSH server, may have been started by an agent and still serve a person.
    let session = sys::children::session_leader();
    for process in processes::ancestry(std::process::id()) {
        let environment = processes::environment(process.id);
        if let Some((host, mark)) =
            AGENT_VARIABLES.iter().find(|(_, mark)| environment.iter().any(|(name, _)| name == mark))
        {
            return Some((*host, format!("{mark} is set")));
        }
        if process.id == session {
            break;
        }
    }
    None
}

/// Returns the session whose tool call this process is part of, where its host says.
pub fn session() -> Option<String> {
    SESSION_VARIABLES.iter().find_map(|name| std::env::var(name).ok().filter(|id| !id.is_empty()))
}

/// Returns the hosts among this process's ancestors, with their process ids.
pub fn hosts_above() -> impl Iterator<Item = (Host, u32)> {
    let ancestors = processes::ancestry(std::process::id()).skip(1);
    ancestors
        .filter_map(|process| Some((host_of(&process.name, &processes::arguments(process.id))?, process.id)))
}

/// Returns the ids of this process's ancestors, short of any host that started the nearest one. A launcher and the
/// binary that it starts are one host.
pub fn lineage() -> Vec<u32> {
    let (mut ids, mut has_met, mut has_left) = (Vec::new(), false, false);
    for process in processes::ancestry(std::process::id()).skip(1) {
        let is_host = host_of(&process.name, &processes::arguments(process.id)).is_some();
        if is_host && has_left {
            break;
        }
        (has_met, has_left) = (has_met || is_host, has_left || (has_met && !is_host));
        ids.push(process.id);
    }
    ids
}

/// Returns the program that starts `host`.
pub fn program(host: Host) -> &'static str {
    PROGRAMS.iter().find(|(known, ..)| *known == host).map_or(host.name(), |(_, program, _)| program)
}

fn host_of(name: &str, arguments: &[String]) -> Option<Host> {
    let program = arguments.first().map_or(name, |program| path::name(program));
    let mut scripts = arguments.iter().skip(1).filter(|argument| !argument.starts_with('-'));
    let script = scripts.next().filter(|_| INTERPRETERS.contains(&program));
    let is_it = |(_, known, package): &&(Host, &str, &str)| {
        [name, program].iter().any(|name| name.trim_start_matches('.').trim_end_matches(".exe") == *known)
            || script.is_some_and(|script| path::name(script) == *known || script.contains(package))
    };
    PROGRAMS.iter().find(is_it).map(|(host, ..)| *host)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn host(name: &str, line: &str) -> Option<Host> {
        host_of(name, &line.split(' ').map(String::from).collect::<Vec<_>>())
    }

    #[test]
    fn a_host_is_known_as_a_program_or_as_a_script() {
        assert_eq!(host("2.1.358", "claude --continue"), Some(Host::Claude));
        assert_eq!(host("node", "/usr/bin/node --no-warnings /usr/local/bin/gemini"), Some(Host::Gemini));
        assert_eq!(host("node", "node /lib/node_modules/@openai/codex/bin/codex.js"), Some(Host::Codex));
    }

    #[test]
    fn editors_and_terminals_are_no_hosts() {
        for (name, line) in [
            ("cursor", "/usr/share/cursor/cursor --type=utility"),
            ("node", "/home/claude/.vscode-server/node /home/claude/.vscode-server/out/server-main.js"),
            ("tmux: server", "tmux new -s claude claude"),
            ("sshd", "sshd: claude@pts/0"),
        ] {
            assert_eq!(host(name, line), None, "{line}");
        }
    }
}
