//! The hook is registered for the user and for the project, so the host starts it twice for each call.

use std::process::{Child, Output};

use serde_json::{Value, json};

use crate::calls::*;
use crate::support::Sandbox;
use crate::terminal::Terminal;

fn registered_twice() -> Sandbox {
    let sandbox = with_work();
    for scope in ["user", "project"] {
        assert!(sandbox.cli(&["setup", "--host", "claude", "--scope", scope]).status.success());
    }
    sandbox
}

/// Starts the command that is registered in the settings of `directory`.
fn hook_of(sandbox: &Sandbox, directory: &str) -> Child {
    let settings: Value = sandbox.read(&format!("{directory}/.claude/settings.json")).parse().unwrap();
    let command = settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"].as_str().unwrap();
    start(sandbox.command("sh").args(["-c", command]), &bash(sandbox, RESET))
}

fn at_once(sandbox: &Sandbox) -> [Child; 2] {
    [".", "project"].map(|directory| hook_of(sandbox, directory))
}

fn in_turn(sandbox: &Sandbox) -> [Output; 2] {
    [".", "project"].map(|directory| end(hook_of(sandbox, directory)))
}

#[test]
fn one_answer_serves_both_hooks_and_no_later_call() {
    let sandbox = registered_twice();
    let mut terminal = Terminal::run(&sandbox, &["approve", "--watch"]);
    terminal.wait_for("Watching");
    for answer in ["y", "n", "s"] {
        let hooks = at_once(&sandbox);
        terminal.wait_for("Allow?");
        terminal.enter(answer);
        for output in hooks.map(end) {
            if answer == "n" { drop(refused(&output, "The owner said no")) } else { passes(&output) }
        }
    }
}

#[test]
fn a_late_approval_lets_one_call_through_both_hooks() {
    let sandbox = registered_twice();
    let [first, second] = at_once(&sandbox).map(|hook| refused(&end(hook), "Nobody could be asked"));
    assert_eq!(first, second);
    Terminal::run(&sandbox, &["approve", first.rsplit(' ').next().unwrap()]).succeeds();
    in_turn(&sandbox).iter().for_each(passes);
    assert_eq!(last_record(&sandbox)["details"]["second_hook"], true);
    // Neither has any use of it left.
    for directory in ["project", "."] {
        refused(&end(hook_of(&sandbox, directory)), "needs approval");
    }
}

#[test]
fn the_second_hook_asks_if_more_would_now_be_lost() {
    let sandbox = registered_twice();
    let refusal = refused(&end(hook_of(&sandbox, ".")), "Nobody could be asked");
    Terminal::run(&sandbox, &["approve", refusal.rsplit(' ').next().unwrap()]).succeeds();
    passes(&end(hook_of(&sandbox, ".")));
    sandbox.put("project/src/main.rs", "more work\n");
    refused(&end(hook_of(&sandbox, "project")), "needs approval");
}

#[test]
fn one_token_serves_copilot_in_both_of_its_dialects() {
    let sandbox = with_work();
    crate::apply(&sandbox, "[rules]\n\"work.discard\" = { release = \"token\" }\n");
    assert!(sandbox.cli(&["pass", "work.discard", "--reason", "asked to"]).status.success());
    let own = json!({"sessionId": "session-1", "cwd": sandbox.project, "toolName": "bash", "toolArgs": {"command": RESET}});
    let mut as_claude = bash(&sandbox, RESET);
    as_claude["timestamp"] = "2027-01-01T00:00:00Z".into();
    let call = || {
        [("copilot", &own), ("claude", &as_claude)].map(|(host, it)| end(start(&mut sandbox.hook(host), it)))
    };
    call().iter().for_each(passes);
    call();
    assert!(history(&sandbox).ends_with(&["pass_once", "pass_once", "blocked", "blocked"].map(String::from)));
}
