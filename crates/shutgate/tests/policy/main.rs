//! The policy: what it can say, who can loosen it, and the tools for trying one.
#![allow(clippy::panic, clippy::unwrap_used)]

#[path = "../hook/calls.rs"]
mod calls;
mod factor;
mod files;
mod loosening;
#[path = "../support/mod.rs"]
mod support;
#[path = "../person/terminal.rs"]
mod terminal;
mod trial;

use serde_json::Value;
use support::{Sandbox, stdout};
use terminal::Terminal;

const POLICY: &str = ".shutgate/policy.toml";
const PASSWORD: &str = "correct horse";

/// The project has an uncommitted edit.
fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.put("project/src/main.rs", "edited\n");
    sandbox
}

fn verdict(sandbox: &Sandbox, command: &str) -> String {
    let answer: Value = stdout(&sandbox.cli(&["check", "--json", command])).parse().unwrap();
    answer["verdict"].as_str().unwrap().into()
}

/// Runs `shutgate` in a person's terminal, and answers each prompt. Gives the exit code and what it showed.
fn as_person(sandbox: &Sandbox, args: &[&str], answers: &[(&str, &str)]) -> (i32, String) {
    let mut terminal = Terminal::run(sandbox, args);
    let mut shown = String::new();
    for (prompt, answer) in answers {
        shown += &terminal.wait_for(prompt);
        terminal.enter_hidden(answer);
    }
    let (code, rest) = terminal.finish();
    (code, shown + &rest)
}

/// Enrols the password with a cheap hash, since the real one is slow in a debug build.
fn enrol(sandbox: &Sandbox) {
    use approval::factors::{Enrolment, Factor};
    use argon2::password_hash::PasswordHasher;
    let hasher = argon2::Argon2::from(argon2::Params::new(8, 1, 1, None).unwrap());
    let factor = Factor::Password(hasher.hash_password(PASSWORD.as_bytes()).unwrap().to_string());
    Enrolment::new(factor, Vec::new()).write(&store::Store::in_home(&sandbox.home)).unwrap();
}

fn with_password(sandbox: &Sandbox, args: &[&str]) -> String {
    let (code, shown) = as_person(sandbox, args, &[("Password, to", PASSWORD)]);
    assert_eq!(code, 0, "{shown}");
    shown
}

fn events(sandbox: &Sandbox, kind: &str) -> usize {
    sandbox.records().iter().filter(|record| record["event"]["kind"] == kind).count()
}
