//! `replay`, `policy readout` and false alarms.

use audit::{self, Outcome, Reason, Record};
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};
use store::Store;

use crate::support::{Sandbox, stdout};
use crate::{POLICY, sandbox};

fn replay(sandbox: &Sandbox, args: &[&str], fields: &[&str]) -> Value {
    let lines = stdout(&sandbox.cli(&[&["replay", "--json"], args].concat()));
    let pick = |line: Value| fields.iter().map(|&field| line[field].clone()).collect::<Value>();
    lines.lines().map(|line| pick(line.parse().unwrap())).collect()
}

#[test]
fn replay_lists_the_recorded_verdicts_that_a_candidate_would_change() {
    let sandbox = Sandbox::installed();
    for command in ["ls", "git push", "npm publish", "git reset --hard"] {
        sandbox.propose(command);
    }
    let changes = |args: &[&str]| replay(&sandbox, args, &["call", "was", "verdict", "by_the_candidate"]);
    assert_eq!(changes(&[]), json!([]));
    sandbox.put("project/next.toml", "mode='light'\n[rules.'strict.push']\nlevel='block'");
    let by_policy = json!([["git push", "pass", "block", true], ["npm publish", "auth", "pass", true]]);
    assert_eq!(changes(&["--policy", "next.toml"]), by_policy);
    sandbox.put("project/README.md", "edited since\n");
    assert_eq!(changes(&[]), json!([["git reset --hard", "pass", "auth", false]]));
    assert!(stdout(&sandbox.cli(&["replay"])).contains("1 of 4 verdicts would change"));
    assert_eq!(sandbox.records().len(), 4);
}

#[test]
fn a_newcomer_replays_every_hosts_transcripts_before_setup() {
    let sandbox = sandbox();
    let (cwd, input) = (&sandbox.project, json!({"command": "git reset --hard"}));
    let claude = |id, input| json!({"type": "assistant", "cwd": cwd, "message": {"content": [{"type": "tool_use", "id": id, "name": "Bash", "input": input}]}});
    let gemini =
        json!({"type": "gemini", "toolCalls": [{"id": "1", "name": "run_shell_command", "args": input}]});
    let transcripts = [
        (
            ".claude/projects/p/1.jsonl",
            vec![claude("1", &input), claude("2", &json!({"command": "ls"})), json!({"type": "new"})],
        ),
        (
            ".codex/sessions/2027/1.jsonl",
            vec![
                json!({"type": "session_meta", "payload": {"id": "s", "cwd": cwd}}),
                json!({"type": "response_item", "payload": {"type": "function_call", "call_id": "1", "name": "exec_command", "arguments": r#"{"cmd":"git reset --hard"}"#}}),
                json!({"type": "event_msg", "payload": {"type": "item_completed", "item": {"type": "CommandExecution", "id": "1", "command": ["bash", "-lc", "git reset --hard"]}}}),
                json!({"type": "event_msg", "payload": {"type": "item_completed", "item": {"type": "CommandExecution", "id": "2", "command": ["rm", "main.rs"], "cwd": format!("file://{}/src", cwd.display())}}}),
            ],
        ),
        (".gemini/tmp/project/chats/1.jsonl", vec![gemini.clone(), gemini]),
        (
            ".copilot/session-state/1/events.jsonl",
            vec![
                json!({"type": "session.start", "data": {"context": {"cwd": cwd}}}),
                json!({"type": "tool.execution_start", "data": {"toolCallId": "1", "toolName": "bash", "arguments": input}}),
            ],
        ),
    ];
    for (file, rows) in transcripts {
        sandbox
            .put(file, rows.iter().map(|row| format!("{row}\n")).collect::<String>() + "{\"tool_use\": torn");
    }
    sandbox.put(".gemini/tmp/project/.project_root", cwd.to_str().unwrap());
    let found = json!([
        ["claude", "auth"],
        ["codex", "auth"],
        ["codex", "auth"],
        ["gemini", "auth"],
        ["copilot", "auth"]
    ]);
    assert_eq!(replay(&sandbox, &["--transcripts"], &["host", "verdict"]), found);
    assert!(stdout(&sandbox.cli(&["replay", "../.claude"])).contains("1 of 2 verdicts would change"));
    assert!(!sandbox.cli(&["replay", "missing.jsonl"]).status.success());
    assert!(!sandbox.home.join(".shutgate").exists());
}

#[test]
fn a_rule_can_be_promoted_for_a_seat_that_worked_48_hours_without_a_hit() {
    let sandbox = sandbox();
    let call = |seat, hours_ago, is_hit: bool| {
        let shell = model::ToolCall::shell("git push", sandbox.project.to_str().unwrap());
        let mut record =
            Record::decision(model::Verdict::Pass, Outcome::Passed).by("claude", seat, "s").with_call(&shell);
        record.time = Timestamp::now() - SignedDuration::from_hours(hours_ago);
        let text = String::new;
        let hit = Reason {
            code: "strict.push".into(),
            level: model::Level::Shadow,
            message: text(),
            target: text(),
            advice: text(),
        };
        record.reasons.extend(is_hit.then_some(hit));
        audit::append(&Store::in_home(&sandbox.home), &record).unwrap().to_string()
    };
    let [_, _, miss] = ["busy", "idle", "quiet"].map(|seat| call(seat, 100, false));
    let [_, hit] = [call("quiet", 60, true), call("busy", 5, true)];
    for seat in ["busy", "new", "quiet"] {
        call(seat, 1, false);
    }
    assert!(sandbox.cli(&["policy", "false-alarm", &hit]).status.success());
    assert!(
        [&miss, "99"].iter().all(|number| !sandbox.cli(&["policy", "false-alarm", number]).status.success())
    );

    let readout = || -> Value {
        let rows: Vec<Value> =
            serde_json::from_slice(&sandbox.cli(&["policy", "readout", "--json"]).stdout).unwrap();
        rows.iter()
            .map(|row| json!([row["seat"], row["hits"], row["false_alarms"], row["can_be_promoted"]]))
            .collect()
    };
    sandbox.put(POLICY, "[rules.'strict.push']\nlevel='shadow'");
    assert_eq!(readout()[3], json!(["quiet", 1, 0, false]), "the rule is new");
    sandbox.sh("touch -t 200101010000 ../.shutgate/policy.toml");
    assert_eq!(
        readout(),
        json!([["busy", 1, 1, false], ["idle", 0, 0, false], ["new", 0, 0, false], ["quiet", 1, 0, true]])
    );
}
