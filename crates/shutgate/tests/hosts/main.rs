//! Each host's dialect and registration, the MCP proxy, `doctor` and `status`.
#![allow(clippy::unwrap_used, clippy::panic)]

#[path = "../hook/calls.rs"]
mod calls;
#[path = "../support/mod.rs"]
mod support;
#[path = "../person/terminal.rs"]
mod terminal;

mod dialects;
mod doctor;
mod mcp;
mod setup;
mod unhook;

use support::{Sandbox, stderr, stdout};

/// Runs a command of ours that must succeed, and returns what it printed.
fn run(sandbox: &Sandbox, command: &str) -> String {
    let output = sandbox.cli(&command.split(' ').collect::<Vec<_>>());
    assert!(output.status.success(), "{command}: {}{}", stdout(&output), stderr(&output));
    stdout(&output)
}

fn json(text: &str) -> serde_json::Value {
    serde_json::from_str(text).unwrap()
}
