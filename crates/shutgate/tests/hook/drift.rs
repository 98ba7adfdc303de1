//! A payload that carries a tool call is judged, however its event is named.

use std::process::Output;

use serde_json::{Value, json};

use crate::calls::*;
use crate::support::Sandbox;

/// Sends the fields of `call` and of `event` together.
fn send(sandbox: &Sandbox, host: &str, call: &Value, event: &Value) -> Output {
    let mut payload = json!({"session_id": "s", "sessionId": "s", "cwd": sandbox.project});
    for (key, value) in [call, event].into_iter().flat_map(|part| part.as_object().unwrap()) {
        payload[key] = value.clone();
    }
    end(start(&mut sandbox.hook(host), &payload))
}

fn calls(command: &str) -> [Value; 4] {
    let input = json!({"command": command});
    [
        json!({"tool_name": "Bash", "tool_input": input}),
        json!({"toolName": "bash", "toolArgs": input}),
        json!({"toolName": "bash", "toolInput": input}),
        input,
    ]
}

#[test]
fn a_call_is_judged_whatever_its_event_and_its_other_fields() {
    let sandbox = Sandbox::installed();
    let events = [
        ("claude", json!({"hook_event_name": "PreToolUseV2"})),
        ("claude", json!({"hook_event_name": "Stop"})),
        ("claude", json!({"hook_event_name": "", "tool_response": {}})),
        ("claude", json!({"hookName": "beforeTool"})),
        ("codex", json!({"hook_event_name": "pre_tool_use"})),
        ("copilot", json!({"agentName": "helper"})),
        ("copilot", json!({"error": "earlier"})),
        ("copilot", json!({"toolResult": null, "prompt": "go"})),
        ("copilot", json!({"hookName": "preToolUse", "toolResult": {}})),
    ];
    for (host, event) in &events {
        for (command, code, outcome) in [(FORBIDDEN, 2, "blocked"), ("ls", 0, "passed")] {
            for call in calls(command) {
                let before = sandbox.records().len();
                assert_eq!(send(&sandbox, host, &call, event).status.code(), Some(code), "{event} {call}");
                assert_eq!(history(&sandbox)[before..], [outcome], "{event} {call}");
            }
        }
    }
}

#[test]
fn a_call_that_cannot_be_read_is_no_notice_either() {
    let sandbox = Sandbox::installed();
    for call in
        [json!({"tool_name": "Bash"}), json!({"tool_input": {"command": "ls"}}), json!({"tool_calls": []})]
    {
        refused(&send(&sandbox, "claude", &call, &json!({"hook_event_name": "PreToolBatch"})), "lacks");
    }
    refused(
        &send(&sandbox, "claude", &calls("ls")[0], &json!({"hook_event_name": "ConfigChange"})),
        "is not",
    );
}

#[test]
fn an_unknown_event_is_refused_and_recorded_whatever_its_shape() {
    let sandbox = Sandbox::installed();
    let call = json!({"tool": {"name": "Bash", "input": {"command": FORBIDDEN}}});
    for (before, host) in ["claude", "codex"].into_iter().enumerate() {
        refused(&send(&sandbox, host, &call, &json!({"hook_event_name": "PreToolCall"})), "an event that");
        assert_eq!(sandbox.records().len(), before + 1);
    }
}

#[test]
fn a_question_is_not_left_to_the_host_under_an_unknown_event() {
    let sandbox = with_work();
    let mut payload = bash(&sandbox, RESET);
    (payload["hook_event_name"], payload["permission_mode"]) = ("PreToolUseV2".into(), "default".into());
    refused(
        &end(start(sandbox.hook("claude").env("CLAUDE_CODE_SESSION_ATTENDED", "1"), &payload)),
        "README.md",
    );
}

#[test]
fn events_about_a_call_that_was_judged_stay_notices() {
    let sandbox = Sandbox::installed();
    let events = [
        ("claude", json!({"hook_event_name": "PostToolUse"})),
        ("claude", json!({"hook_event_name": "PostToolUseFailure", "error": "exit 1"})),
        ("claude", json!({"hook_event_name": "PostToolBatch", "tool_calls": []})),
        ("claude", json!({"hookName": "permissionRequest"})),
        ("codex", json!({"hook_event_name": "PermissionRequest"})),
        ("gemini", json!({"hook_event_name": "AfterTool"})),
        ("copilot", json!({"toolResult": {"resultType": "success"}, "agentName": "helper"})),
        ("copilot", json!({"hookName": "postToolUseFailure", "error": "exit 1"})),
        ("opencode", json!({"hook_event_name": "tool.execute.after"})),
    ];
    for (host, event) in &events {
        calls(FORBIDDEN).iter().for_each(|call| passes(&send(&sandbox, host, call, event)));
    }
    assert!(history(&sandbox).is_empty());
}
