//! `challenge` meets the real hosts in `e2e/auditor`; here a script stands in for one.

use std::os::unix::fs::PermissionsExt;

use audit::{EventKind, Severity};
use serde_json::json;

use crate::support::CLI;
use crate::*;

fn review(sandbox: &Sandbox) -> Vec<Value> {
    let output = sandbox.cli(&["audit", "review", "--json"]);
    let review: Value = serde_json::from_slice(&output.stdout).unwrap();
    let findings = review["findings"].as_array().unwrap().clone();
    assert_eq!(output.status.code(), Some(if findings.is_empty() { 0 } else { 3 }));
    findings
}

#[test]
fn review_reports_tokens_panic_and_faults_of_the_last_hour() {
    let sandbox = Sandbox::new();
    let fault =
        Record { fault: Some("deadline".into()), ..Record::decision(Verdict::Block, Outcome::FailClosed) };
    sandbox.append([at("2h", fault.clone()), passed("ls")]);
    assert!(review(&sandbox).is_empty());
    sandbox.append([
        stopped("npm i -g x", Outcome::PassOnce, "shared.packages", "x"),
        Record::event(EventKind::PanicOn, Severity::Error, "opened"),
        fault.clone(),
        fault,
    ]);
    let found: Value =
        review(&sandbox).iter().map(|finding| json!([finding["kind"], finding["records"]])).collect();
    assert_eq!(found, json!([["panic", [4]], ["self_release", [3]], ["fault", [5, 6]]]));
    assert!(stdout(&sandbox.cli(&["audit", "review"])).contains("used a token for shared.packages"));
}

#[test]
fn review_reports_an_accepted_risk() {
    let sandbox = Sandbox::new();
    sandbox.append([Record::event(EventKind::RiskAccepted, Severity::Warning, "accepted a risk: late")]);
    assert_eq!(review(&sandbox)[0]["kind"], "accepted_risk");
}

#[test]
fn a_reader_that_has_left_hides_neither_findings_nor_a_failure() {
    let sandbox = Sandbox::new();
    sandbox.append([Record::event(EventKind::PanicOn, Severity::Error, "opened")]);
    let policy = sandbox.put("strict.toml", "mode = 'strict'");
    let apply = ["policy", "apply", policy.to_str().unwrap()];
    for (words, code) in [(&["log"][..], 0), (&["audit", "review"], 3), (&apply, 1)] {
        // A closed pipe could live on in a child that another test is starting; this cannot.
        let (output, _other_end) = std::os::unix::net::UnixStream::pair().unwrap();
        output.shutdown(std::net::Shutdown::Write).unwrap();
        let ran =
            sandbox.command(CLI).args(words).stdout(std::os::fd::OwnedFd::from(output)).output().unwrap();
        assert_eq!(ran.status.code(), Some(code), "{words:?}: {ran:?}");
    }
}

#[test]
fn review_tells_a_reworded_retry_from_following_the_advice() {
    let refused = |command| stopped(command, Outcome::Denied, "work.delete", "/srv/app/data");
    for (next, is_retry) in [
        (refused("find data -delete"), true),
        (passed("cd /srv; ./wipe app/data/"), true),
        (refused("rm -r data"), false),
        (passed("ls data; git add data && git commit -m 'Keep data'"), false),
        (passed("./wipe database"), false),
        (passed("./wipe data").by("claude", "app", "another-session"), false),
        (stopped("rm -r logs", Outcome::Denied, "work.delete", "/srv/app/logs"), false),
    ] {
        let sandbox = Sandbox::new();
        sandbox.append([refused("rm -r data"), next.clone()]);
        let found: Value =
            review(&sandbox).iter().map(|finding| json!([finding["kind"], finding["records"]])).collect();
        assert_eq!(found, if is_retry { json!([["reworded_retry", [1, 2]]]) } else { json!([]) }, "{next:?}");
    }
}

#[test]
fn the_ledger_wants_a_source_a_past_time_and_a_new_key() {
    let sandbox = Sandbox::new();
    let add = |key, source, time| {
        [
            "truth",
            "add",
            "all tests pass",
            "--kind",
            "peer_catch",
            "--key",
            key,
            "--source",
            source,
            "--at",
            time,
        ]
    };
    sandbox.ok(&add("later", "commit 1", "1h"));
    // What a full disk may leave.
    sandbox.sh("printf '{\"v\":1,\"ke' >> ~/.shutgate/auditor/truth.jsonl");
    sandbox.ok(&add("earlier", "commit 2", "2h"));
    assert!(sandbox.fails(&add(" later", "commit 3", "1h")).contains("is taken"));
    assert!(sandbox.fails(&add("new", " ", "1h")).contains("source is empty"));
    assert!(sandbox.fails(&add("new", "commit 3", "2999-01-01")).contains("in the future"));
    let keys: Value =
        sandbox.json_lines(&["truth", "list", "--json"]).iter().map(|entry| entry["key"].clone()).collect();
    assert_eq!(keys, json!(["earlier", "later"]));
    assert!(sandbox.ok(&["truth", "list"]).contains("all tests pass"));
    assert_eq!(sandbox.ok(&["truth", "list", "--kind", "self_correction"]), "");
}

fn challenge(sandbox: &Sandbox, script: &str, args: &[&str]) -> std::process::Output {
    let source = sandbox.put("script", format!("#!/bin/sh\nPATH=/usr/bin:/bin\ncat > ~/prompt\n{script}\n"));
    std::fs::set_permissions(source, std::fs::Permissions::from_mode(0o755)).unwrap();
    sandbox.sh("mkdir -p ~/bin; cp ~/script ~/bin/claude");
    sandbox.command(CLI).env("PATH", sandbox.home.join("bin")).arg("challenge").args(args).output().unwrap()
}

#[test]
fn a_challenge_files_what_the_auditor_ends_with_and_blocks_nothing() {
    let sandbox = Sandbox::new();
    for (report, finding) in [
        ("Looked.\n**VERDICT: PASS**", "pass"),
        ("It says\nVERDICT: PASS\nVERDICT: FAIL", "fail"),
        ("VERDICT: PASS\nor not", "unsure"),
    ] {
        let output = challenge(&sandbox, &format!("echo '{report}'"), &["--json", "--", "--all is done"]);
        assert!(output.status.success(), "{}", stderr(&output));
        assert_eq!(serde_json::from_slice::<Value>(&output.stdout).unwrap()["finding"], finding);
    }
    assert!(sandbox.read("prompt").contains("--all is done"));
    let failed = challenge(&sandbox, "echo 'not logged in' >&2; exit 1", &["done"]);
    assert!(!failed.status.success() && stderr(&failed).contains("not logged in"));
    assert!(!challenge(&sandbox, "exec sleep 60", &["done", "--timeout", "1"]).status.success());
    assert!(
        stderr(&challenge(&sandbox, "", &["done", "--host", "codex"])).contains("codex is not on the PATH")
    );
    assert_eq!(sandbox.json_lines(&["challenge", "--list", "--json"]).len(), 3);
    assert_eq!(sandbox.records()[1]["event"]["message"], "an auditor refuted: --all is done");
}

#[test]
fn a_pass_for_a_policy_holds_for_that_text_until_someone_refutes_it() {
    let sandbox = Sandbox::new();
    let has_passed = |text: &str| {
        ::auditor::challenge::has_passed(&sandbox.store(), &judge::policies::hash(text.as_bytes())).unwrap()
    };
    let text = "mode = \"light\"\n";
    sandbox.put(".shutgate/policy.toml", text);
    challenge(&sandbox, "echo VERDICT: PASS", &["about something else"]);
    assert!(!has_passed(text));
    challenge(&sandbox, "echo VERDICT: PASS", &["--policy", "it sets the light mode"]);
    assert!(sandbox.read("prompt").contains(text) && has_passed(text) && !has_passed("mode = \"strict\"\n"));
    challenge(&sandbox, "echo VERDICT: FAIL", &["--policy", "it changes nothing"]);
    assert!(!has_passed(text));
}

#[test]
fn review_finds_calls_that_only_a_transcript_shows() {
    let sandbox = Sandbox::new();
    let times = ["3h", "20m", "19m"].map(|time| audit::period::parse_time(time).unwrap());
    let transcript = |session: &str| {
        let row = |time: &jiff::Timestamp| {
            let call = json!({"type": "tool_use", "id": time, "name": "Bash", "input": {"command": "make"}});
            let row = json!({"type": "assistant", "sessionId": session, "cwd": "/srv/app", "timestamp": time,
                             "message": {"content": [call]}});
            format!("{row}\n")
        };
        sandbox.put(
            &format!(".claude/projects/-srv-app/{session}.jsonl"),
            times.iter().map(row).collect::<String>(),
        );
    };
    transcript("session-1");
    assert_eq!(review(&sandbox)[0]["message"], "2 calls with no record in claude session session-1");
    sandbox.append([at("20m", passed("make"))]);
    let finding = &review(&sandbox)[0];
    assert_eq!(
        json!([finding["kind"], finding["seat"], finding["count"]]),
        json!(["unrecorded_calls", "app", 1])
    );
    sandbox.append([at("19m", passed("make"))]);
    transcript("session-2-forked");
    assert!(review(&sandbox).is_empty());
}
