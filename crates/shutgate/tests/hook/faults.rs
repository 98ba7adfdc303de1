//! The faults that need no switch.

use serde_json::json;

use crate::calls::*;
use crate::support::{Sandbox, feed};

#[test]
fn a_payload_that_is_empty_malformed_or_too_large_is_blocked() {
    let sandbox = Sandbox::installed();
    let whole = bash(&sandbox, "ls").to_string();
    let payloads = [
        (Vec::new(), "empty"),
        (whole.as_bytes()[..40].into(), "not the JSON"),
        (b"\xff\xfe{}".into(), "not the JSON"),
        ("[".repeat(100_000).into(), "not the JSON"),
        (json!({"cwd": "/", "hook_event_name": "PreToolUse"}).to_string().into(), "lacks"),
        ((whole + &" ".repeat(16 << 20)).into(), "larger than 16 MiB"),
    ];
    for (payload, words) in payloads {
        refused(&feed(&mut sandbox.hook("claude"), payload), words);
        let record = last_record(&sandbox);
        assert_eq!([&record["outcome"], &record["fault"]], ["fail_closed", "payload"]);
    }
}

#[test]
fn a_corrupt_policy_is_blocked_with_its_file_and_line() {
    let sandbox = Sandbox::installed();
    sandbox.put(".shutgate/policy.toml", "mode = \"strict\"\nmode = [\n");
    let reason = refused(&sandbox.propose("ls"), "policy.toml");
    assert!(reason.contains("line 2") || reason.contains("policy.toml:2"), "{reason}");
    assert_eq!(last_record(&sandbox)["fault"], "policy_integrity");
    sandbox.put(".shutgate/policy.toml", "");
    passes(&sandbox.propose("ls"));
}

#[test]
fn a_call_that_cannot_be_recorded_is_blocked_and_chained_later() {
    let sandbox = Sandbox::installed();
    let repair = break_record(&sandbox);
    refused(&sandbox.propose("ls"), "the record cannot be written");
    repair();
    passes(&sandbox.propose("pwd"));
    assert_eq!(history(&sandbox), ["fail_closed", "passed"]);
    assert_eq!(sandbox.records()[0]["call"], json!([{"shell": "ls"}]));
    assert!(sandbox.cli(&["audit", "verify"]).status.success());
}

#[test]
fn a_record_whose_end_became_zeroes_does_not_swallow_the_next_call() {
    let sandbox = Sandbox::installed();
    passes(&sandbox.propose("ls"));
    let record = sandbox.read(".shutgate/audit/current.jsonl");
    sandbox.put(".shutgate/audit/current.jsonl", record[..record.len() - 100].to_owned() + &"\0".repeat(100));
    passes(&sandbox.propose("pwd"));
    assert_eq!(history(&sandbox), ["torn_line", "passed"]);
    assert!(!sandbox.cli(&["audit", "verify"]).status.success());
}

#[test]
fn a_limit_on_file_size_is_a_refusal_and_no_crash() {
    let sandbox = Sandbox::installed();
    let mut shell = sandbox.command("sh");
    shell.args(["-c", "ulimit -f 0; exec ~/.shutgate/bin/shutgate-hook claude"]);
    refused(&end(start(&mut shell, &bash(&sandbox, "ls"))), "the record cannot be written");
}

#[test]
fn a_repository_that_git_cannot_read_is_never_taken_for_clean() {
    let sandbox = Sandbox::installed();
    passes(&sandbox.propose(RESET));
    sandbox.put("project/.git/index", "garbage");
    refused(&sandbox.propose(RESET), "needs approval");
}

#[test]
fn a_request_that_cannot_be_kept_is_blocked() {
    let sandbox = with_work();
    sandbox.put(".shutgate/approvals", "");
    refused(&sandbox.propose(RESET), "fault.store");
}
