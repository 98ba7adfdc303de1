use std::io::Write;

use crate::calls::*;
use crate::support::{Sandbox, stderr};

fn with_tokens() -> Sandbox {
    let sandbox = with_work();
    crate::apply(&sandbox, "[rules]\n\"work.discard\" = { release = \"token\" }\n");
    sandbox
}

fn take_token(sandbox: &Sandbox) {
    let output = sandbox.cli(&["pass", "work.discard", "--reason", "asked to start over"]);
    assert!(output.status.success(), "{output:?}");
}

#[test]
fn eight_hooks_race_for_one_token_and_one_wins() {
    let sandbox = with_tokens();
    refused(&sandbox.propose(RESET), "shutgate pass work.discard --reason TEXT");
    // Asking twice gives no second use.
    take_token(&sandbox);
    take_token(&sandbox);
    let mut hooks: Vec<_> = (0..8).map(|_| spawn(&mut sandbox.hook("claude"))).collect();
    let mut inputs: Vec<_> = hooks.iter_mut().map(|hook| hook.stdin.take().unwrap()).collect();
    inputs
        .iter_mut()
        .for_each(|input| input.write_all(bash(&sandbox, RESET).to_string().as_bytes()).unwrap());
    drop(inputs);
    assert_eq!(hooks.into_iter().map(end).filter(|output| output.status.success()).count(), 1);
    let used: Vec<_> =
        sandbox.records().into_iter().filter(|record| record["outcome"] == "pass_once").collect();
    assert_eq!(used.len(), 1);
    assert_eq!(used[0]["details"]["reason"], "asked to start over");
}

#[test]
fn a_token_is_for_one_seat_and_ten_minutes() {
    let sandbox = with_tokens();
    take_token(&sandbox);
    refused(
        &end(start(sandbox.hook("claude").env("SHUTGATE_SEAT", "other"), &bash(&sandbox, RESET))),
        "shutgate pass",
    );
    crate::age(&sandbox, ".shutgate/tokens/tokens.json", 11);
    refused(&sandbox.propose(RESET), "shutgate pass");
}

#[test]
fn a_token_releases_no_block_no_fault_and_no_other_rule_and_is_kept_meanwhile() {
    let sandbox = with_tokens();
    take_token(&sandbox);
    refused(&sandbox.propose(&format!("{RESET}; {FORBIDDEN}")), "shutgate: blocked");
    refused(&sandbox.propose(&format!("{RESET}; pkill node")), "Nobody could be asked");
    sandbox.put("project/.shutgate/policy.toml", "mode = [");
    refused(&sandbox.propose(RESET), "fault.policy_integrity");
    sandbox.put("project/.shutgate/policy.toml", "");
    passes(&sandbox.propose(RESET));
}

#[test]
fn no_token_is_given_for_a_rule_that_the_policy_keeps_for_a_person() {
    let sandbox = with_work();
    let output = sandbox.cli(&["pass", "work.discard", "--reason", "why not"]);
    assert!(stderr(&output).contains("no token releases `work.discard`"), "{output:?}");
    refused(&sandbox.propose(RESET), "needs approval");
}

#[test]
fn a_token_is_for_the_sessions_seat_wherever_the_agent_has_gone() {
    let sandbox = with_tokens();
    refused(&sandbox.propose(RESET), "shutgate pass");
    let mut pass = sandbox.command(crate::support::CLI);
    pass.args(["pass", "work.discard", "--reason", "asked to"]).current_dir(sandbox.home.join("Documents"));
    assert!(pass.env("CLAUDE_CODE_SESSION_ID", "session-1").output().unwrap().status.success());
    passes(&sandbox.propose(RESET));
}
