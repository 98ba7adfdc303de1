//! The ship gate and the team guards, through the real hook and commands.
#![allow(clippy::panic, clippy::unwrap_used)]

#[path = "../hook/calls.rs"]
mod calls;
mod chain;
mod guards;
mod ship;
#[path = "../support/mod.rs"]
mod support;
#[path = "../person/terminal.rs"]
mod terminal;

use std::process::Output;

use serde_json::Value;
use support::{Sandbox, feed, stderr};

const POLICY: &str = ".shutgate/policy.toml";

fn under(policy: &str) -> Sandbox {
    let sandbox = Sandbox::installed();
    sandbox.put(POLICY, policy);
    sandbox
}

fn use_tool(sandbox: &Sandbox, tool: &str, input: Value) -> Output {
    feed(&mut sandbox.hook("claude"), sandbox.payload(tool, input).to_string())
}

/// The hook has refused, and said all of `words`.
#[track_caller]
fn refused(answer: &Output, words: &[&str]) {
    let said = stderr(answer);
    assert_eq!(answer.status.code(), Some(2), "{said}");
    assert!(words.iter().all(|word| said.contains(word)), "{said}");
}

#[track_caller]
fn passed(answer: &Output) {
    assert_eq!(answer.status.code(), Some(0), "{}", stderr(answer));
}

/// Has the owner accept the risk of shipping the project as it is.
fn accept_risk(sandbox: &Sandbox, answer: &str) -> i32 {
    use approval::factors::{Enrolment, Factor};
    use argon2::password_hash::PasswordHasher;
    let cheap = argon2::Argon2::from(argon2::Params::new(8, 1, 1, None).unwrap());
    let factor = Factor::Password(cheap.hash_password(b"correct horse").unwrap().to_string());
    Enrolment::new(factor, Vec::new()).write(&store::Store::in_home(&sandbox.home)).unwrap();
    let mut terminal = terminal::Terminal::run(sandbox, &["ship", "accept-risk", "--reason", "a flaky test"]);
    terminal.wait_for("to ship without a pass: ");
    terminal.enter_hidden(answer);
    terminal.finish().0
}
