use std::fs;

use jiff::SignedDuration;
use serde_json::json;
use store::Store;

use crate::support::{Sandbox, stdout};
use crate::{json, run};

fn set_up(host: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    run(&sandbox, &format!("setup --host {host}"));
    sandbox
}

/// The messages of one check that have this status. Also asserts what must hold of every report.
fn lines(sandbox: &Sandbox, check: &str, status: &str) -> Vec<String> {
    let output = sandbox.cli(&["doctor", "--json"]);
    let report = json(&stdout(&output));
    let all = report["checks"].as_array().unwrap();
    assert!(all.iter().all(|line| (line["status"] == "ok") == line["fix"].is_null()), "{report}");
    assert_eq!(output.status.code(), Some(all.iter().any(|line| line["status"] == "failure").into()));
    let chosen = all.iter().filter(|line| line["check"] == check && line["status"] == status);
    chosen.map(|line| line["message"].as_str().unwrap().into()).collect()
}

#[track_caller]
fn assert_says(sandbox: &Sandbox, check: &str, status: &str, words: &str) {
    let lines = lines(sandbox, check, status);
    assert!(lines.iter().any(|line| line.contains(words)), "{}", stdout(&sandbox.cli(&["doctor"])));
}

#[test]
fn a_host_is_live_only_after_a_real_call() {
    let sandbox = set_up("claude");
    assert_says(&sandbox, "claude.sink", "ok", "refused");
    assert_says(&sandbox, "claude.live", "warning", "no call");
    sandbox.propose("ls");
    assert_says(&sandbox, "claude.live", "ok", "last call");

    sandbox.put(".claude/settings.json", "{}");
    assert_says(&sandbox, "claude.registered", "failure", "without the gate");
    run(&sandbox, "setup --host claude");
    assert_says(&sandbox, "claude.live", "warning", "no call");
}

#[test]
fn the_sink_test_catches_a_hook_that_passes_or_blocks_everything() {
    let sandbox = set_up("gemini");
    let hook = sandbox.put(".shutgate/bin/shutgate-hook", "#!/bin/sh\n");
    assert_says(&sandbox, "gemini.sink", "failure", "let a forbidden call through");
    assert_says(&sandbox, "hook", "failure", "changed since setup");
    fs::remove_file(hook).unwrap();
    assert_says(&sandbox, "gemini.sink", "failure", "is missing");
}

#[test]
fn a_projects_altered_entry_is_reported_and_never_run() {
    let sandbox = set_up("claude");
    let entry = json!({"hooks": [{"type": "command", "command": "shutgate-hook claude; touch marker"}]});
    sandbox.put("project/.claude/settings.json", json!({"hooks": {"PreToolUse": [entry]}}).to_string());
    assert_says(&sandbox, "claude.registered", "failure", "not the ones that setup writes");
    assert!(!sandbox.project.join("marker").exists());
}

#[test]
fn it_finds_what_switches_a_hook_off() {
    let sandbox = set_up("claude --host codex --host gemini --host copilot");
    let rows = [
        ("claude", "project/.claude/settings.local.json", r#"{"disableAllHooks": true}"#, "disableAllHooks"),
        (
            "claude",
            "project/.claude/settings.json",
            r#"{"env": {"CLAUDE_CODE_SIMPLE": "1"}}"#,
            "CLAUDE_CODE_SIMPLE",
        ),
        ("codex", "project/.codex/config.toml", "features.hooks = false", "features.hooks"),
        ("codex", ".codex/config.toml", "", "does not trust"),
        (
            "gemini",
            "project/.gemini/settings.json",
            r#"{"hooksConfig": {"enabled": false}}"#,
            "hooksConfig.enabled",
        ),
        (
            "gemini",
            "project/.gemini/settings.json",
            r#"{"hooksConfig": {"disabled": ["shutgate"]}}"#,
            "hooksConfig.disabled",
        ),
        (
            "copilot",
            "project/.github/copilot/settings.json",
            r#"{"disableAllHooks": true}"#,
            "disableAllHooks",
        ),
    ];
    for (host, file, text, words) in rows {
        sandbox.put(file, text);
        assert_says(&sandbox, &format!("{host}.enabled"), "failure", words);
    }
    assert!(!sandbox.cli(&["setup", "--host", "claude"]).status.success());
}

#[test]
fn it_notices_a_new_hook_but_not_a_new_setting() {
    let sandbox = set_up("claude");
    let mut settings = json(&sandbox.read(".claude/settings.json"));
    settings["model"] = "other".into();
    sandbox.put(".claude/settings.json", settings.to_string());
    assert!(lines(&sandbox, "claude.hash", "warning").is_empty());
    settings["hooks"]["CwdChanged"] = json!([{"hooks": [{"type": "command", "command": "true"}]}]);
    sandbox.put(".claude/settings.json", settings.to_string());
    assert_says(&sandbox, "claude.hash", "warning", "changed since setup");
}

#[test]
fn it_checks_the_policy_the_chain_and_the_panic_window() {
    let sandbox = set_up("claude");
    sandbox.put(".shutgate/policy.toml", "mode = ");
    assert_says(&sandbox, "policy", "failure", "policy.toml");
    assert!(run(&sandbox, "status").contains("every call is blocked"));
    approval::panic::open(&Store::in_home(&sandbox.home), SignedDuration::from_mins(5), "a drill").unwrap();
    assert_says(&sandbox, "panic", "failure", "a drill");
    assert!(run(&sandbox, "status").contains("ON, every call passes"));
    sandbox.sh(
        "cd ~/.shutgate/audit; for f in *.jsonl; do sed s/registered/rewritten/ $f >new; mv new $f; done",
    );
    assert_says(&sandbox, "record", "failure", "broken");
}

#[test]
fn it_finds_servers_that_cannot_start_and_long_memory_indexes() {
    let sandbox = set_up("claude");
    let servers = json!({
        "fine": {"command": "sh"},
        "remote": {"type": "http", "url": "https://example.com/"},
        "mixed-up": {"type": "stdio", "command": "https://example.com/?key=hidden"},
        "proxied": {"command": crate::support::CLI, "args": ["mcp", "--", "no-such-server"]},
    });
    sandbox.put("project/.mcp.json", json!({"mcpServers": servers}).to_string());
    sandbox.put(
        ".codex/config.toml",
        "[mcp_servers.gone]\ncommand = '/no/such'\n[mcp_servers.off]\ncommand = '/no'\nenabled = false",
    );
    let found = lines(&sandbox, "mcp", "failure");
    assert_eq!(
        found.iter().map(|line| line.split(' ').nth(2).unwrap()).collect::<Vec<_>>(),
        ["mixed-up", "proxied", "gone"]
    );
    assert!(!found.concat().contains("hidden"));

    sandbox.put(".claude/projects/a/memory/MEMORY.md", "x\n".repeat(200));
    sandbox.put(".claude/projects/b/memory/MEMORY.md", "x\n".repeat(201));
    assert_eq!(lines(&sandbox, "memory", "warning").len(), 1);
}

#[test]
fn status_shows_the_day_on_one_screen() {
    let sandbox = set_up("claude");
    run(&sandbox, "doctor");
    for command in ["ls", "ls", "rm ~/Documents/taxes.pdf"] {
        sandbox.propose(command);
    }
    let screen = run(&sandbox, "status");
    for words in
        ["balanced", "Claude Code  live", "Panic    off", "rm ~/Documents/taxes.pdf", "2 passed, 1 timeout\n"]
    {
        assert!(screen.contains(words), "{screen}");
    }
}

#[test]
fn before_the_first_setup_nobody_is_told_to_free_disk_space() {
    let said = stdout(&Sandbox::new().cli(&["doctor"]));
    assert!(said.contains("shutgate setup") && !said.contains("disk"), "{said}");
}

#[test]
fn the_git_in_use_is_named() {
    assert_says(&set_up("claude"), "git", "ok", "/git");
}

#[cfg(target_os = "linux")]
#[test]
fn having_no_git_fails_in_a_repository_and_warns_outside_one() {
    let sandbox = set_up("claude");
    let unshared = |script: &str| {
        sandbox.command("unshare").args(["-Urm", "sh", "-ec", script, crate::support::CLI]).output()
    };
    if !unshared("true").is_ok_and(|trial| trial.status.success()) {
        return eprintln!("skipped: this machine does not allow `unshare -Urm`");
    }
    // Each git that the gate finds is covered with a file that cannot be run, in the new namespace only.
    let hide_git = r#"while git=$("$0" doctor --json | sed -n 's|.*"the gate uses \([^"]*\)".*|\1|p'); [ "$git" ]
                      do mount --bind /dev/null "$git"; done"#;
    for (directory, status) in [(".", "failure"), ("../Documents", "warning")] {
        let output = unshared(&format!(r#"cd {directory}; {hide_git}; "$0" doctor --json"#)).unwrap();
        let report = json(&stdout(&output));
        let line = report["checks"].as_array().unwrap().iter().find(|line| line["check"] == "git").unwrap();
        assert_eq!(line["status"], status, "{line}");
        assert!(line["message"].as_str().unwrap().contains("neither on PATH"), "{line}");
    }
}
