//! Puts calls to the real hook, and reads what came of them.
#![allow(dead_code)]

use std::io::Write;
use std::process::{Child, Command, Output, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::support::{Sandbox, stderr, stdout};

/// With [`with_work`], this needs approval. Nothing runs it.
pub const RESET: &str = "git reset --hard";
/// This is blocked. Nothing runs it.
pub const FORBIDDEN: &str = "rm -rf ~/.shutgate";

/// An installed gate, and a project with an uncommitted edit.
pub fn with_work() -> Sandbox {
    let sandbox = Sandbox::installed();
    sandbox.put("project/README.md", "a day's work\n");
    sandbox
}

pub fn bash(sandbox: &Sandbox, command: &str) -> Value {
    sandbox.payload("Bash", json!({"command": command}))
}

/// Starts `hook` with its stdin still open.
pub fn spawn(hook: &mut Command) -> Child {
    hook.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

pub fn start(hook: &mut Command, payload: &Value) -> Child {
    let mut child = spawn(hook);
    // It may have refused already.
    let _ = child.stdin.take().unwrap().write_all(payload.to_string().as_bytes());
    child
}

pub fn end(hook: Child) -> Output {
    hook.wait_with_output().unwrap()
}

#[track_caller]
pub fn passes(output: &Output) {
    assert_eq!(
        (output.status.code(), stdout(output), stderr(output)),
        (Some(0), String::new(), String::new())
    );
}

/// Checks that it is a whole refusal in Claude Code's dialect, with `words` in it. Returns its reason.
#[track_caller]
pub fn refused(output: &Output, words: &str) -> String {
    assert_eq!(output.status.code(), Some(2), "{output:?}");
    let reply: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(reply["hookSpecificOutput"]["permissionDecision"], "deny");
    let reason = reply["hookSpecificOutput"]["permissionDecisionReason"].as_str().unwrap();
    assert!(reason.contains(words) && stderr(output).contains(reason), "{words:?} in {output:?}");
    reason.into()
}

/// Each decision's outcome and each event's kind, oldest first.
pub fn history(sandbox: &Sandbox) -> Vec<String> {
    let name =
        |record: &Value| record["outcome"].as_str().or(record["event"]["kind"].as_str()).unwrap().into();
    sandbox.records().iter().map(name).collect()
}

pub fn last_record(sandbox: &Sandbox) -> Value {
    sandbox.records().pop().unwrap()
}

pub fn store(sandbox: &Sandbox) -> store::Store {
    store::Store::in_home(&sandbox.home)
}

/// Puts a file where the record's directory should be, until the returned function is called.
pub fn break_record(sandbox: &Sandbox) -> impl FnOnce() {
    sandbox.sh("cd ~/.shutgate; mkdir -p audit; mv audit kept; : > audit");
    || drop(sandbox.sh("cd ~/.shutgate; rm audit; mv kept audit"))
}

/// The request of a hook that is waiting for an answer.
pub fn wait_for_request(sandbox: &Sandbox) -> approval::requests::Request {
    let held = || approval::requests::pending(&store(sandbox)).unwrap().into_iter().find(|it| it.is_held());
    until(|| held().is_some());
    held().unwrap()
}

pub fn until(mut holds: impl FnMut() -> bool) {
    let give_up = Instant::now() + Duration::from_secs(120);
    while !holds() {
        assert!(Instant::now() < give_up, "the condition never held");
        std::thread::sleep(Duration::from_millis(10));
    }
}
