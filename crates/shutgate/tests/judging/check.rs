//! `shutgate check` and `shutgate rules`.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::{CLI, Sandbox, feed, stderr, stdout};

fn dirty() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.put("project/src/main.rs", "edited\n");
    sandbox
}

#[test]
fn the_exit_code_is_the_verdict_and_nothing_is_written() {
    let sandbox = dirty();
    let code = |args: &[&str]| sandbox.cli(&[&["check"], args].concat()).status.code().unwrap();
    assert_eq!(
        [code(&["ls"]), code(&["git reset --hard"]), code(&["rm -rf ~"]), code(&["echo '"])],
        [0, 3, 2, 2]
    );
    assert_eq!(
        [code(&["--cwd", "src", "rm main.rs"]), code(&["--cwd", "/no/such/folder", "rm main.rs"])],
        [3, 0]
    );
    assert!(!sandbox.home.join(".shutgate").exists());
}

#[test]
fn a_verdict_shows_its_span_rule_effects_facts_and_a_safer_way() {
    let shown = stdout(&dirty().cli(&["check", "echo 'é\x1b[2J'\nls && git reset --hard; ls"]));
    assert!(
        shown.contains("\n  ls && git reset --hard; ls\n        ^^^^^^^^^^^^^^^^\n  [work.discard]"),
        "{shown}"
    );
    for part in [
        "AUTH",
        "Rule:",
        "Instead: git stash",
        "Effects\n",
        "discard edits at",
        "Facts\n",
        "src/main.rs (edited)",
    ] {
        assert!(shown.contains(part), "{part} in {shown}");
    }
    assert!(!stdout(&dirty().cli(&["check", "rm -r src '\x1b[2J'"])).contains('\x1b'));
}

#[test]
fn json_has_the_details() {
    let sandbox = dirty();
    let answer: Value = stdout(&sandbox.cli(&["check", "--json", "ls; rm -r src"])).parse().unwrap();
    let reason = &answer["reasons"][0];
    assert_eq!(
        (&answer["verdict"], &reason["code"], &reason["span"]),
        (&json!("auth"), &json!("work.delete"), &json!([4, 13]))
    );
    assert_eq!(reason["losses"], json!([sandbox.project.join("src/main.rs")]));
}

#[test]
fn every_row_gets_its_line_in_order_whatever_is_wrong_with_another() {
    let sandbox = dirty();
    let huge = json!({"id": "huge", "command": "x".repeat(17 << 20)}).to_string();
    let rows: [&[u8]; 10] = [
        "\u{feff}{\"id\":\"first\",\"command\":\"ls\",\"extra\":1}".as_bytes(),
        b"not json",
        b"",
        br#"{"id":7,"command":["ls"]}"#,
        br#"{"id":{"a":1},"tool":"Write","input":{"file_path":"main.rs","content":""},"cwd":"src"}"#,
        br#"{"id":"no input","tool":"Bash"}"#,
        b"{\"id\":\"\xff\"}",
        huge.as_bytes(),
        br#"{"command":"rm -rf build","cwd":"/no/such/folder"}"#,
        br#"{"id":"last","command":"git reset --hard"}"#,
    ];
    let output = feed(sandbox.command(CLI).args(["check", "--jsonl"]), rows.join(&b"\r\n"[..]));
    let lines: Vec<Value> = stdout(&output).lines().map(|line| line.parse().unwrap()).collect();
    let answers: Value = lines.iter().map(|line| json!([line["id"], line["verdict"]])).collect();
    let expected = json!([["first", "pass"], [null, "block"], [7, "block"], [{"a": 1}, "auth"], ["no input", "block"],
        [null, "block"], [null, "block"], [null, "pass"], ["last", "auth"]]);
    assert_eq!((answers, output.status.code()), (expected, Some(0)));
    assert_eq!(lines[0], json!({"id": "first", "verdict": "pass", "reasons": []}));
    assert_eq!(lines[8]["reasons"][0].as_object().unwrap().keys().collect::<Vec<_>>(), ["code", "message"]);
}

#[test]
fn a_caller_that_waits_gets_each_answer_from_a_fresh_look() {
    let sandbox = Sandbox::new();
    let mut check = sandbox.command(CLI);
    let mut check =
        check.args(["check", "--jsonl"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut answers = BufReader::new(check.stdout.take().unwrap()).lines();
    let mut ask = || {
        check.stdin.as_ref().unwrap().write_all(b"{\"id\":1,\"command\":\"git reset --hard\"}\n").unwrap();
        answers.next().unwrap().unwrap().parse::<Value>().unwrap()["verdict"].take()
    };
    assert_eq!(ask(), "pass");
    sandbox.put("project/README.md", "edited\n");
    assert_eq!(ask(), "auth");
    assert!(check.wait().unwrap().success());
}

#[test]
fn a_projects_environment_cannot_change_what_git_says() {
    let sandbox = dirty();
    sandbox
        .sh("git clone -q . ../clean; mkdir ../bin; printf '#!/bin/sh\\n' >../bin/git; chmod +x ../bin/git");
    let mut check = sandbox.command(CLI);
    check.env("PATH", sandbox.home.join("bin")).env("GIT_WORK_TREE", sandbox.home.join("clean"));
    check.env("GIT_INDEX_FILE", "/dev/null").env("TMPDIR", &sandbox.project);
    assert!(stdout(&check.args(["check", "rm -r src"]).output().unwrap()).contains("src/main.rs (edited)"));
}

#[test]
fn rules_are_listed_and_a_slip_gets_a_suggestion() {
    let sandbox = Sandbox::new();
    assert!(stdout(&sandbox.cli(&["rules"])).contains("work.discard"));
    assert!(stdout(&sandbox.cli(&["rules", "work.discard"])).contains("git reset --hard"));
    assert!(stderr(&sandbox.cli(&["rules", "work.discrad"])).contains("Did you mean `work.discard`?"));
}

#[test]
fn the_generated_pages_are_current() {
    let sandbox = Sandbox::new();
    for (args, page) in [(["rules", "--markdown"], "rules.md"), (["policy", "schema"], "policy.schema.json")]
    {
        let kept =
            std::fs::read_to_string(format!("{}/../../docs/{page}", env!("CARGO_MANIFEST_DIR"))).unwrap();
        assert!(
            kept == stdout(&sandbox.cli(&args)),
            "run: cargo run -q --bin shutgate -- {} >docs/{page}",
            args.join(" ")
        );
    }
}
