//! What the hook makes of a dialog program's ends. `e2e/approvals` shows the real programs.

use std::process::Output;

use crate::calls::*;
use crate::support::Sandbox;

fn with_dialog(sandbox: &Sandbox, program: &str, script: &str, limit_ms: &str) -> Output {
    sandbox.put("draft", format!("#!/bin/sh\n{script}\n"));
    sandbox
        .sh(&format!("cd; mkdir -p {program}; cp draft {program}/{program}; chmod +x {program}/{program}"));
    let mut hook = sandbox.hook("claude");
    hook.env("DISPLAY", "none").env("SHUTGATE_TEST_DIALOG_FOLDER", sandbox.home.join(program));
    // A project could set this to make a no look like a yes.
    hook.env("ZENITY_CANCEL", "10").env("SHUTGATE_TEST_DIALOG_MS", limit_ms);
    end(start(&mut hook, &bash(sandbox, RESET)))
}

#[test]
fn only_an_explicit_choice_is_an_answer() {
    let sandbox = with_work();
    for (program, script, outcome) in [
        ("zenity", "exit $ZENITY_OK", "approved"),
        ("zenity", "exit $ZENITY_CANCEL", "denied"),
        ("zenity", "exit 0", "timeout"),
        ("zenity", "exit 1", "timeout"),
        ("kdialog", "echo Allow once", "approved"),
        ("kdialog", "echo Deny", "denied"),
        ("kdialog", "exit 0", "timeout"),
        ("kdialog", "echo Allow once; exit 2", "timeout"),
        ("zenity", "echo Allow for this session; exit $ZENITY_ESC", "approved"),
    ] {
        let output = with_dialog(&sandbox, program, script, "60000");
        assert_eq!(last_record(&sandbox)["outcome"], outcome, "{program}: {script}");
        assert_eq!(output.status.success(), outcome == "approved");
    }
}

#[test]
fn a_dialog_that_nobody_answers_is_a_timeout() {
    let sandbox = with_work();
    refused(&with_dialog(&sandbox, "zenity", "exec /bin/sleep 600", "200"), "Nobody answered");
    refused(&with_dialog(&sandbox, "zenity", "exit 1", "60000"), "Nobody could be asked");
    assert_eq!(history(&sandbox), ["timeout", "timeout"]);
}
