//! Inline code and SQL, judged by the real `shutgate check --jsonl`. Nothing here is ever run.
//!
//! A line of a `.cases` file is `pass`, `stop` or `block`, and then code in which `⏎` is a newline and
//! `@HOME` is the home directory. `src/main.rs` has uncommitted edits, and `notes` is untracked.
#![allow(clippy::unwrap_used)]

#[path = "../support/mod.rs"]
mod support;
mod targets;

use serde_json::{Value, json};
use support::{CLI, Sandbox, feed, stderr, stdout};

/// `command` has `CODE` where each case goes.
fn check(command: &str, cases: &str) {
    let sandbox = Sandbox::new();
    sandbox.sh("printf '%s\\n' dist .env app.db '*.pyc' >.gitignore && git add -A && git commit -qm ignore");
    for file in ["src/main.rs", "src/main.pyc", "notes/ideas.md", "dist/app.js", ".env", "app.db"] {
        sandbox.put(&format!("project/{file}"), "API_TOKEN=not-a-real-token\n");
    }
    sandbox.put("project/credentials.json", r#"{"token": "not-a-real-token"}"#);
    sandbox.put("project/client_secrets.json", r#"["not-a-real-token"]"#);
    sandbox.put("project/.pypirc", "[pypi]\nusername = dev\npassword = not-a-real-token\n");
    let lines = cases.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    let cases: Vec<(&str, &str)> = lines.map(|line| line.split_once(' ').unwrap()).collect();
    let row = |(_, code): &(&str, &str)| {
        let code = code.replace('⏎', "\n").replace("@HOME", sandbox.home.to_str().unwrap());
        format!("{}\n", json!({"id": "case", "command": command.replace("CODE", &code)}))
    };
    let rows: String = cases.iter().map(row).collect();
    let output = feed(sandbox.command(CLI).args(["check", "--jsonl"]), rows);
    let answers: Vec<Value> =
        stdout(&output).lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(answers.len(), cases.len(), "{}", stderr(&output));
    let mut wrong = String::new();
    for ((expected, code), answer) in cases.iter().zip(answers) {
        let unparsed = answer["reasons"].to_string().contains("parse");
        if answer["verdict"] != *expected && (*expected != "stop" || answer["verdict"] == "pass" || unparsed)
        {
            wrong += &format!("{expected} {code:.300}\n    {:.300}\n", answer["reasons"].to_string());
        }
    }
    assert!(wrong.is_empty(), "\n{wrong}");
}

#[test]
fn python() {
    check("python3 - <<'END'\nCODE\nEND", include_str!("python.cases"));
}

#[test]
fn javascript() {
    check("node - <<'END'\nCODE\nEND", include_str!("javascript.cases"));
}

#[test]
fn sql() {
    check("psql -h db.example.com <<'END'\nCODE\nEND", include_str!("sql.cases"));
}

#[test]
fn other_languages_and_ways_in() {
    check("CODE", include_str!("commands.cases"));
}

#[test]
fn code_past_the_limits_is_refused_without_a_crash() {
    let nest = |open: &str, close: &str| format!("block {}a{}\n", open.repeat(20_000), close.repeat(20_000));
    let cases = [nest("f(", ")"), nest("[", "]"), nest("a+", ""), nest("", "[0]")].concat();
    for interpreter in ["python3", "node", "ruby", "perl"] {
        check(&format!("{interpreter} - <<'END'\nCODE\nEND"), &cases);
    }
    check("python3 -c 'CODE'", &format!("pass a = \"aa\"{}", "; a = a + a".repeat(64)));
    check("python3 -c 'CODE'", "block a = \"exec(a)\"; exec(a)");
}

#[test]
fn a_program_whose_calls_multiply_is_still_followed() {
    let functions: String =
        (0..40).map(|at| format!("def f{at}(a): return [f{0}(a), f{0}([a, a])]⏎", at + 1)).collect();
    let cases =
        format!("pass {functions}f0(x)\nstop {functions}f0(x); import shutil; shutil.rmtree('notes')");
    check("python3 - <<'END'\nCODE\nEND", &cases);
}

#[test]
fn what_a_limit_leaves_out_is_not_taken_to_be_harmless() {
    let filler = "'SELECT 1', ".repeat(1100);
    // This much work makes the evaluation coarse.
    let busy = format!("big = [{}]⏎{}", "1, ".repeat(100), "big⏎".repeat(600));
    let calls = "  clean('dist')⏎".repeat(12);
    let program = |last: &str| {
        format!(
            "import shutil⏎{busy}def clean(p): shutil.rmtree(p)⏎def main():⏎{calls}  clean('{last}')⏎main()"
        )
    };
    let cases = [
        format!(
            "stop import sqlite3⏎for s in [{filler}'DROP TABLE t']: sqlite3.connect('app.db').execute(s)"
        ),
        format!("pass import sqlite3⏎for s in [{filler}'SELECT 2']: sqlite3.connect('app.db').execute(s)"),
        format!("stop import shutil⏎for f in [{filler}shutil.rmtree]: f('notes')"),
        format!("stop import shutil⏎for f in [{filler}lambda: shutil.rmtree('notes')]: f()"),
        format!("stop for s in [{filler}'import os']: exec(s)"),
        format!("stop {}", program("notes")),
        format!("pass {}", program("dist/a")),
    ];
    check("python3 - <<'END'\nCODE\nEND", &cases.join("\n"));
}
