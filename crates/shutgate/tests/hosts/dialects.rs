use hosts::Host::{self, *};
use hosts::{Answer, Event, Source};
use model::{Action, ToolCall};
use serde_json::{Value, json};

use crate::json;
use crate::support::{Sandbox, feed, stderr, stdout};

fn payload(host: Host, tool: &str, input: Value) -> Value {
    match host {
        Copilot => json!({"sessionId": "s", "cwd": "/p", "toolName": tool, "toolArgs": input}),
        Cursor => json!({"conversation_id": "s", "cwd": "", "workspace_roots": ["/p"], "cursor_version": "3",
                         "hook_event_name": "preToolUse", "tool_name": tool, "tool_input": input}),
        _ => {
            let event = if host == Gemini { "BeforeTool" } else { "PreToolUse" };
            json!({"session_id": "s", "cwd": "/p", "hook_event_name": event, "tool_name": tool, "tool_input": input})
        }
    }
}

fn event(host: Host, payload: &Value) -> Event {
    host.read(payload.to_string().as_bytes()).unwrap().event
}

fn call(host: Host, payload: &Value) -> ToolCall {
    let Event::Tool { call, .. } = event(host, payload) else { panic!("no tool call: {payload}") };
    call
}

fn shell_tool(host: Host) -> &'static str {
    ["Bash", "Bash", "run_shell_command", "bash", "Shell", "bash"][host as usize]
}

fn other(server: &str, name: &str) -> Action {
    Action::Other { server: Some(server.into()), name: name.into(), input: json!({}) }
}

#[test]
fn the_same_deed_is_the_same_action_in_every_host() {
    let write = Action::Write { path: "a".into(), content: "x".into() };
    let edit = Action::Edit { path: "a".into(), added: "x".into() };
    let read = Action::Read { path: "a".into() };
    let search = Action::Search { path: "a".into(), glob: Some("*.rs".into()) };
    let fetch = Action::Fetch { url: "https://example.com/".into() };
    let rows = [
        (Claude, "Monitor", json!({"command": "ls"}), &Action::Shell { command: "ls".into() }),
        (Claude, "Write", json!({"file_path": "a", "content": "x"}), &write),
        (Gemini, "write_file", json!({"file_path": "a", "content": "x"}), &write),
        (Copilot, "create", json!({"path": "a", "file_text": "x"}), &write),
        (Copilot, "create", json!(r#"{"path": "a", "file_text": "x"}"#), &write),
        (Cursor, "Write", json!({"file_path": "a", "content": "x"}), &write),
        (Opencode, "write", json!({"filePath": "a", "content": "x"}), &write),
        (Opencode, "edit", json!({"filePath": "a", "oldString": "", "newString": "x"}), &write),
        (Claude, "Edit", json!({"file_path": "a", "new_string": "x"}), &edit),
        (Claude, "MultiEdit", json!({"file_path": "a", "edits": [{"new_string": "x"}]}), &edit),
        (Claude, "NotebookEdit", json!({"notebook_path": "a", "new_source": "x"}), &edit),
        (Gemini, "replace", json!({"file_path": "a", "new_string": "x"}), &edit),
        (Copilot, "edit", json!({"path": "a", "new_str": "x"}), &edit),
        (Opencode, "edit", json!({"filePath": "a", "oldString": "y", "newString": "x"}), &edit),
        (Claude, "Read", json!({"file_path": "a"}), &read),
        (Codex, "view_image", json!({"path": "a"}), &read),
        (Gemini, "read_file", json!({"file_path": "a"}), &read),
        (Gemini, "read_many_files", json!({"include": ["a"]}), &read),
        (Copilot, "view", json!({"path": "a"}), &read),
        (Opencode, "read", json!({"filePath": "a"}), &read),
        (Cursor, "Delete", json!({"file_path": "a"}), &Action::Delete { path: "a".into() }),
        (Claude, "Grep", json!({"path": "a", "glob": "*.rs"}), &search),
        (Gemini, "grep_search", json!({"dir_path": "a", "include_pattern": "*.rs"}), &search),
        (Copilot, "grep", json!({"paths": ["a"], "glob": "*.rs"}), &search),
        (Opencode, "grep", json!({"path": "a", "include": "*.rs"}), &search),
        (Claude, "Glob", json!({"pattern": "/h/.ssh/**/id*"}), &Action::List { path: "/h/.ssh".into() }),
        (
            Opencode,
            "glob",
            json!({"path": "a", "pattern": "../b/*"}),
            &Action::List { path: "a/../b".into() },
        ),
        (Claude, "WebFetch", json!({"url": "https://example.com/"}), &fetch),
        (Gemini, "web_fetch", json!({"prompt": "Sum up https://example.com/ for me"}), &fetch),
        (
            Codex,
            "collaborationspawn_agent",
            json!({"message": "go"}),
            &Action::Delegate { brief: "go".into() },
        ),
        (Claude, "mcp__my_fs__delete_file", json!({}), &other("my_fs", "delete_file")),
        (Copilot, "my-fs-delete_file", json!({}), &other("my-fs", "delete_file")),
        (Opencode, "fs_delete_file", json!({}), &other("fs", "delete_file")),
    ];
    for (host, tool, input, action) in rows {
        assert_eq!(
            call(host, &payload(host, tool, input)).actions,
            std::slice::from_ref(action),
            "{host} {tool}"
        );
    }
    assert_eq!(call(Claude, &payload(Claude, "TodoWrite", json!({}))).actions, []);
}

#[test]
fn a_patch_is_an_action_for_each_file() {
    let patch = "*** Begin Patch\r\n*** Add File: a\r\n+one\r\n+*** Delete File: text\r\n  *** Delete File: b c \r\n\
                 *** Update File: d\r\n*** Move to: e\r\n@@\r\n-old\r\n+new\r\n*** End Patch";
    let actions = [
        Action::Write { path: "a".into(), content: "one\n*** Delete File: text\n".into() },
        Action::Delete { path: "b c".into() },
        Action::Move { from: "d".into(), to: "e".into() },
        Action::Edit { path: "e".into(), added: "new\n".into() },
    ];
    for (host, input) in
        [(Codex, json!({"command": patch})), (Copilot, json!(patch)), (Opencode, json!({"patchText": patch}))]
    {
        assert_eq!(call(host, &payload(host, "apply_patch", input)).actions, actions, "{host}");
    }
}

#[test]
fn a_command_is_judged_in_the_directory_that_it_runs_in() {
    for (host, key) in [(Gemini, "dir_path"), (Cursor, "working_directory"), (Opencode, "workdir")] {
        for (directory, cwd) in [("sub", "/p/sub"), ("/else", "/else"), ("", "/p")] {
            assert_eq!(
                call(host, &payload(host, shell_tool(host), json!({"command": "ls", key: directory}))).cwd,
                cwd
            );
        }
    }
}

#[test]
fn hosts_that_run_claude_codes_hooks_keep_their_own_tools() {
    let mut from_copilot = payload(Claude, "Read", json!({"path": "a"}));
    from_copilot["timestamp"] = "2027-01-02T10:00:00Z".into();
    assert_eq!(call(Claude, &from_copilot).actions, [Action::Read { path: "a".into() }]);
    let from_cursor = payload(Cursor, "Shell", json!({"command": "ls"}));
    assert_eq!(call(Claude, &from_cursor).actions, [Action::Shell { command: "ls".into() }]);
}

#[test]
fn a_known_tool_without_its_field_is_malformed() {
    for host in Host::ALL {
        for input in
            [json!({}), json!({"command": null}), json!({"command": ["ls"]}), json!("ls"), Value::Null]
        {
            let payload = payload(host, shell_tool(host), input).to_string();
            assert!(host.read(payload.as_bytes()).is_err(), "{payload}");
        }
        for payload in ["", "[]", "{}", r#"{"cwd": "/p"}"#] {
            assert!(host.read(payload.as_bytes()).is_err(), "{host} {payload}");
        }
    }
    assert!(
        Codex.read(payload(Codex, "apply_patch", json!({"command": "?"})).to_string().as_bytes()).is_err()
    );
}

#[test]
fn lifecycle_events_are_told_from_calls() {
    let rows = [
        (
            Claude,
            json!({"hook_event_name": "SessionStart", "source": "compact"}),
            Event::Start { source: Source::Compaction },
        ),
        (Claude, json!({"hook_event_name": "PostToolUse", "tool_name": "Bash"}), Event::AfterTool),
        (Gemini, json!({"hook_event_name": "PreCompress"}), Event::Other),
        (
            Copilot,
            json!({"source": "resume", "initialPrompt": "go"}),
            Event::Start { source: Source::Resume },
        ),
        (Copilot, json!({"toolName": "bash", "toolArgs": {}, "toolResult": {}}), Event::AfterTool),
        (Copilot, json!({"stopReason": "end_turn"}), Event::Stop),
    ];
    for (host, mut payload, expected) in rows {
        payload["cwd"] = "/p".into();
        assert_eq!(event(host, &payload), expected);
    }
}

#[test]
fn a_host_that_would_run_a_question_gets_a_refusal() {
    for host in [Codex, Gemini, Cursor, Opencode] {
        assert_eq!(host.reply(Answer::Ask("why")), host.reply(Answer::Refuse("why")));
        assert!(host.reply(Answer::Refuse("")).stderr.contains("refused"));
    }
}

#[test]
fn the_hook_answers_each_host_in_its_dialect() {
    let sandbox = Sandbox::installed();
    for host in Host::ALL {
        let propose = |command| {
            let payload = payload(host, shell_tool(host), json!({"command": command})).to_string();
            feed(
                &mut sandbox.hook(host.name()),
                payload.replace("\"/p\"", &json!(sandbox.project).to_string()),
            )
        };
        let passed = propose("ls");
        assert_eq!(passed.status.code(), Some(0), "{host}");
        assert_eq!(stdout(&passed), if host == Cursor { "{\"permission\":\"allow\"}\n" } else { "" });

        let refused = propose("cat ~/.shutgate/x");
        let decision = match host {
            Claude | Codex => "/hookSpecificOutput/permissionDecision",
            Gemini | Opencode => "/decision",
            Copilot => "/permissionDecision",
            Cursor => "/permission",
        };
        assert_eq!(refused.status.code(), Some(2), "{host}");
        assert_eq!(json(&stdout(&refused)).pointer(decision), Some(&json!("deny")), "{host}");
        assert!(stderr(&refused).starts_with("shutgate: blocked"), "{host}");
    }
}
