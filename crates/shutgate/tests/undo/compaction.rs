use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::support::{Sandbox, feed, stdout};
use crate::{Agent, told};

fn append(sandbox: &Sandbox, row: Value) {
    let file = File::options().create(true).append(true).open(sandbox.home.join("transcript.jsonl"));
    writeln!(file.unwrap(), "{row}").unwrap();
}

fn says(sandbox: &Sandbox, speaker: &str, text: &str) {
    append(sandbox, json!({"type": speaker, "message": {"content": [{"type": "text", "text": text}]}}));
}

/// What the meter says once the model has used `tokens` of a window that is compacted at 167,000.
fn at(agent: &Agent, tokens: u64) -> String {
    let usage = json!({"input_tokens": 10, "cache_read_input_tokens": tokens - 10});
    append(agent.sandbox, json!({"type": "assistant", "message": {"usage": usage}}));
    append(agent.sandbox, json!({"type": "user", "toolUseResult": "long ".repeat(20_000)}));
    agent.event("PostToolUse", json!({"context_window": {"context_window_size": 200_000}}))
}

fn directory(sandbox: &Sandbox) -> PathBuf {
    fs::read_dir(sandbox.home.join(".local/state/shutgate/projects")).unwrap().next().unwrap().unwrap().path()
}

/// What each of the start hooks says after a compaction.
fn restart(agent: &Agent) -> Vec<String> {
    let payload = agent.payload("SessionStart", json!({"source": "compact"}));
    let part = |number: usize| {
        let mut hook = agent.sandbox.hook("claude");
        told(&feed(hook.args((number > 1).then(|| number.to_string())), &payload), "SessionStart")
    };
    (1..=gate::context::PARTS).map(part).collect()
}

#[test]
fn the_meter_speaks_once_at_each_threshold_and_again_after_compaction() {
    let sandbox = Sandbox::installed();
    let agent = Agent::start(&sandbox, "one");
    for _ in 0..2 {
        assert_eq!(at(&agent, 116_000), "");
        let nudge = at(&agent, 117_000);
        assert!(
            nudge.contains(&format!("keep {}/STATE.md current", directory(&sandbox).display())),
            "{nudge}"
        );
        assert_eq!(at(&agent, 140_000), "");
        assert!(at(&agent, 141_000).contains("Rewrite"));
        assert_eq!(at(&agent, 160_000), "");
        append(&sandbox, json!({"type": "system", "subtype": "compact_boundary"}));
        restart(&agent);
        assert_eq!(agent.event("UserPromptSubmit", json!({})), "");
    }
    assert_eq!(sandbox.sh("git status --porcelain --ignored"), "");
    agent.runs(&format!("echo one > {0}; echo two > {0}", directory(&sandbox).join("STATE.md").display()));
    let own = sandbox.put("project/STATE.md", "state");
    assert!(at(&agent, 150_000).contains(&format!("Rewrite {}", own.display())));
    assert_eq!(at(&agent, 150_000), "");
}

#[test]
fn the_meter_follows_the_hosts_settings_and_the_policy() {
    let sandbox = Sandbox::installed();
    sandbox.put(".claude/settings.json", "{\"autoCompactWindow\": 133000}");
    assert!(at(&Agent::start(&sandbox, "one"), 75_000).contains("at 75%"));
    sandbox.put(".shutgate/policy.toml", "[compaction]\nnudge_percent = 10\nat_tokens = 50000");
    assert!(at(&Agent::start(&sandbox, "two"), 6000).contains("at 12%"));
}

#[test]
fn the_meter_reads_only_the_tail() {
    let sandbox = Sandbox::installed();
    // Reading all of this hole would not end within the hook's deadline.
    File::create(sandbox.home.join("transcript.jsonl")).unwrap().set_len(200 << 30).unwrap();
    append(&sandbox, json!({}));
    assert!(at(&Agent::start(&sandbox, "one"), 120_000).contains("at 71%"));
}

#[test]
fn state_checkpoint_and_memory_are_handed_back_in_parts_that_hosts_take_whole() {
    let sandbox = Sandbox::installed();
    let agent = Agent::start(&sandbox, "one");
    let state: String = (0..2000).map(|line| format!("décision {line}\n")).collect();
    sandbox.put("project/STATE.md", &state);
    let memory = jiff::Timestamp::now().strftime("project/memory/%F.md").to_string();
    sandbox.put(&memory, format!("morning\n{}evening\n", "noon\n".repeat(2000)));
    says(&sandbox, "user", "Port the parser");
    (0..30).for_each(|step| says(&sandbox, "assistant", &format!("step {step}.")));
    assert_eq!(agent.event("PreCompact", json!({})), "");
    let parts = restart(&agent);
    assert!(parts.iter().all(|part| part.len() < 10_000));
    let whole: String = parts.iter().filter_map(|part| Some(part.split_once('\n')?.1)).collect();
    assert!(whole.contains(&state));
    for (text, is_there) in [
        ("Port the parser", true),
        ("step 29.", true),
        ("step 3.", false),
        ("evening", true),
        ("morning", false),
    ] {
        assert_eq!(whole.contains(text), is_there, "{text}");
    }
    agent.event("PostCompact", json!({"compact_summary": "the summary"}));
    assert_eq!(
        sandbox.sh(&format!("cat {}/summaries/20*Z.md", directory(&sandbox).display())),
        "the summary"
    );
    assert_eq!(agent.event("SessionStart", json!({"source": "resume"})), "");
}

#[test]
fn a_link_to_a_secret_is_not_handed_back() {
    let sandbox = Sandbox::installed();
    sandbox.sh("echo COLOUR=hushed > .env; ln -s .env STATE.md");
    assert_eq!(restart(&Agent::start(&sandbox, "one")).concat(), "");
}

#[test]
fn a_failed_checkpoint_keeps_the_last_one_and_is_told_until_one_succeeds() {
    let sandbox = Sandbox::installed();
    let agent = Agent::start(&sandbox, "one");
    let doctor_says_so = || stdout(&sandbox.cli(&["doctor"])).contains("CHECKPOINT FAILED");
    says(&sandbox, "user", "the first task");
    agent.event("PreCompact", json!({}));
    sandbox.put("transcript.jsonl", "{\"type\": \"a new format\"}\nnot JSON\n");
    agent.event("PreCompact", json!({}));
    let said = restart(&agent).concat();
    assert!(said.contains("CHECKPOINT FAILED") && said.contains("the first task"), "{said}");
    assert!(doctor_says_so());
    says(&sandbox, "user", "the second task");
    agent.event("PreCompact", json!({}));
    assert!(!doctor_says_so() && !restart(&agent).concat().contains("FAILED"));
}

#[test]
fn the_digest_is_handed_on_where_the_policy_says_so() {
    let sandbox = Sandbox::installed();
    let agent = Agent::start(&sandbox, "one");
    agent.edit("README.md");
    agent.runs("git commit -qam 'Say more'");
    agent.is_asked("rm ../Documents/taxes.pdf");
    agent.event("SessionEnd", json!({}));
    Agent::start(&sandbox, "idle").event("SessionEnd", json!({}));
    let start = || agent.event("SessionStart", json!({"source": "startup"}));
    assert_eq!(start(), "");
    sandbox.put(".shutgate/policy.toml", "[compaction]\nhand_on_digest = true");
    let digest = start();
    for part in ["- README.md", "Commits: 1", "Say more", "[work.delete]"] {
        assert!(digest.contains(part), "{part} in {digest}");
    }
}

#[test]
fn a_start_names_broken_servers_and_an_open_panic_window() {
    let sandbox = Sandbox::installed();
    sandbox.put(
        "project/.mcp.json",
        json!({"mcpServers": {"tracker": {"command": "no-such-program"}}}).to_string(),
    );
    approval::panic::open(
        &store::Store::in_home(&sandbox.home),
        jiff::SignedDuration::from_mins(5),
        "repairs",
    )
    .unwrap();
    let said =
        Agent { sandbox: &sandbox, session: "one" }.event("SessionStart", json!({"source": "startup"}));
    assert!(
        said.contains("the server tracker") && said.contains("panic window") && said.contains("repairs"),
        "{said}"
    );
}

#[test]
fn a_subagent_is_given_the_standing_brief() {
    let sandbox = Sandbox::installed();
    sandbox.put(".shutgate/policy.toml", "[brief]\nadd = [\"Never push.\"]");
    assert_eq!(Agent::start(&sandbox, "one").event("SubagentStart", json!({"agent_id": "a"})), "Never push.");
}
