//! Undo and compaction, through the real hook. Commands that pass are run, on the sandbox's own files.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

#[path = "../hook/calls.rs"]
mod calls;
mod compaction;
mod copies;
mod damaged_notes;
mod interrupted;
mod many_files;
mod names;
mod own_work;
mod restoring;
mod round_trip;
mod scratch;
#[path = "../support/mod.rs"]
mod support;
#[path = "../person/terminal.rs"]
mod terminal;

use std::process::Output;
use std::time::Duration;

use serde_json::{Value, json};
use support::{Sandbox, feed, stderr, stdout};

/// Plays Claude Code's part in one session.
struct Agent<'s> {
    sandbox: &'s Sandbox,
    session: &'s str,
}

impl<'s> Agent<'s> {
    fn start(sandbox: &'s Sandbox, session: &'s str) -> Self {
        let agent = Self { sandbox, session };
        agent.event("SessionStart", json!({"source": "startup"}));
        agent
    }

    fn payload(&self, event: &str, mut fields: Value) -> String {
        fields["hook_event_name"] = event.into();
        fields["session_id"] = self.session.into();
        fields["cwd"] = json!(self.sandbox.project);
        fields["transcript_path"] = json!(self.sandbox.home.join("transcript.jsonl"));
        fields.to_string()
    }

    /// What the model is told.
    fn event(&self, event: &str, fields: Value) -> String {
        told(&feed(&mut self.sandbox.hook("claude"), self.payload(event, fields)), event)
    }

    /// Does `work` if the gate lets the call through, and otherwise returns the refusal.
    fn call(&self, tool: &str, input: Value, work: impl FnOnce()) -> Result<(), String> {
        let call = json!({"tool_name": tool, "tool_input": input});
        let answer = feed(&mut self.sandbox.hook("claude"), self.payload("PreToolUse", call.clone()));
        if !answer.status.success() {
            return Err(stderr(&answer));
        }
        work();
        self.event("PostToolUse", call);
        Ok(())
    }

    #[track_caller]
    fn runs(&self, command: &str) {
        let work = || drop(self.sandbox.sh(command));
        assert_eq!(self.call("Bash", json!({"command": command}), work), Ok(()), "{command}");
    }

    #[track_caller]
    fn is_asked(&self, command: &str) -> String {
        let refusal = self.call("Bash", json!({"command": command}), || {}).expect_err(command);
        assert!(refusal.contains("needs approval [work."), "{refusal}");
        refusal
    }

    /// Runs a command that the gate leaves to the host's prompt, where a person says yes.
    #[track_caller]
    fn runs_approved(&self, command: &str) {
        let call =
            json!({"tool_name": "Bash", "tool_input": {"command": command}, "permission_mode": "default"});
        let mut hook = self.sandbox.hook("claude");
        let answer = feed(hook.env("CLAUDE_CODE_SESSION_ATTENDED", "1"), self.payload("PreToolUse", call));
        assert!(stdout(&answer).contains("\"ask\""), "{command}: {answer:?}");
        self.sandbox.sh(command);
    }

    /// Like the host, it puts a new file in the old one's place.
    fn write(&self, name: &str, content: &str) -> Result<(), String> {
        let input = json!({"file_path": self.sandbox.project.join(name), "content": content});
        self.call("Write", input, || self.replace(name, content))
    }

    fn edit(&self, name: &str) {
        let input =
            json!({"file_path": self.sandbox.project.join(name), "old_string": "", "new_string": "more"});
        let work = || self.replace(name, &(self.sandbox.read(&format!("project/{name}")) + "more\n"));
        self.call("Edit", input, work).unwrap();
    }

    fn read(&self, name: &str) {
        self.call("Read", json!({"file_path": self.sandbox.project.join(name)}), || {}).unwrap();
    }

    fn replace(&self, name: &str, content: &str) {
        std::fs::rename(self.sandbox.put("draft", content), self.sandbox.project.join(name)).unwrap();
    }
}

fn told(output: &Output, event: &str) -> String {
    assert!(output.status.success(), "{output:?}");
    let Ok(reply) = serde_json::from_slice::<Value>(&output.stdout) else { return stdout(output) };
    assert_eq!(reply["hookSpecificOutput"]["hookEventName"], event);
    reply["hookSpecificOutput"]["additionalContext"].as_str().unwrap().into()
}

/// Runs `script` between the agent's calls. File times are only as fine as the kernel's tick, so it lets
/// that pass on both sides.
fn owner(sandbox: &Sandbox, script: &str) {
    let tick = Duration::from_millis(15);
    std::thread::sleep(tick);
    sandbox.sh(script);
    std::thread::sleep(tick);
}

/// Runs a `shutgate undo` that must fail, and returns its complaints.
#[track_caller]
fn undo_fails(sandbox: &Sandbox, arguments: &[&str]) -> String {
    let output = sandbox.cli(&[&["undo"], arguments].concat());
    assert_eq!(output.status.code(), Some(1), "{output:?}");
    stderr(&output)
}

/// Returns the id of the newest copy.
fn newest(sandbox: &Sandbox) -> String {
    undo(sandbox, &["--list"])[..8].into()
}

#[track_caller]
fn undo(sandbox: &Sandbox, arguments: &[&str]) -> String {
    let output = sandbox.cli(&[&["undo"], arguments].concat());
    assert!(output.status.success(), "{output:?}");
    stdout(&output)
}
