//! How each host is started with no way to write. It reads its prompt from stdin and prints its report.

use std::io;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use hosts::Host;
use serde_json::Value;

/// The hosts that can audit, in the order in which they are tried.
pub const HOSTS: [Host; 2] = [Host::Claude, Host::Codex];

/// Reads the name of one of [`HOSTS`].
pub fn parse_host(name: &str) -> Result<Host, String> {
    let name = name.trim().to_lowercase();
    let host = HOSTS.into_iter().find(|host| host.name() == name);
    host.ok_or_else(|| format!("there is no `{name}`, expected `claude` or `codex`"))
}

pub fn command(host: Host, directory: &Path) -> io::Result<Command> {
    match host {
        Host::Claude => Ok(claude()),
        Host::Codex => codex(directory),
        _ => Err(io::Error::other("it has no mode in which it can only read")),
    }
}

fn claude() -> Command {
    let mut command = Command::new("claude");
    // With no `--mcp-config`, the strict flag leaves out every MCP server.
    command.args(["-p", "--tools", "Read,Grep,Glob", "--strict-mcp-config", "--no-session-persistence"]);
    command
}

/// Codex's sandbox holds only commands, so all that acts outside it is switched off too.
fn codex(directory: &Path) -> io::Result<Command> {
    let codex = || {
        let mut command = Command::new("codex");
        for feature in ["apps", "plugins", "browser_use", "computer_use"] {
            command.arg(format!("--config=features.{feature}=false"));
        }
        command
    };
    let mut list = codex();
    list.args(["mcp", "list", "--json"]).current_dir(directory);
    let listed = sys::children::output(&mut list, Duration::from_secs(60), 1 << 20)?;
    let servers: Vec<Value> = serde_json::from_slice(&listed.stdout)?;
    let disabled: Vec<_> =
        servers.iter().map(|server| format!("{}={{enabled=false}}", server["name"])).collect();

    let mut command = codex();
    command.arg(format!("--config=mcp_servers={{{}}}", disabled.join(",")));
    command.args([
        "exec",
        "--sandbox",
        "read-only",
        "--ignore-rules",
        "--skip-git-repo-check",
        "--ephemeral",
        "-",
    ]);
    Ok(command)
}
