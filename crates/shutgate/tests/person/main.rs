//! Approvals, pass tokens and the panic window, through the real binaries and a pseudo-terminal.
#![allow(clippy::unwrap_used, clippy::panic)]

mod approvals;
#[path = "../hook/calls.rs"]
mod calls;
#[cfg(feature = "test-switches")]
mod dialog;
mod narrow;
mod panic;
mod presence;
#[path = "../support/mod.rs"]
mod support;
mod terminal;
mod tokens;
mod two_hooks;

use support::Sandbox;
use terminal::Terminal;

const PASSWORD: &str = "correct horse";

fn enrol(sandbox: &Sandbox) {
    let mut terminal = Terminal::run(sandbox, &["factor", "password"]);
    for _ in 0..2 {
        terminal.wait_for(": ");
        terminal.enter_hidden(PASSWORD);
    }
    terminal.succeeds();
}

/// Runs a command that asks for the password.
fn with_password(sandbox: &Sandbox, args: &[&str], password: &str) -> (i32, String) {
    let mut terminal = Terminal::run(sandbox, args);
    terminal.wait_for("Password");
    terminal.enter_hidden(password);
    terminal.finish()
}

/// Puts a policy that loosens in force, as its owner would.
fn apply(sandbox: &Sandbox, policy: &str) {
    enrol(sandbox);
    sandbox.put(".shutgate/policy.toml", policy);
    assert_eq!(with_password(sandbox, &["policy", "apply"], PASSWORD).0, 0);
}

/// Moves every time in a stored file into the past.
fn age(sandbox: &Sandbox, file: &str, minutes: i64) {
    let times = regex_lite::Regex::new(r"\d{4}-\d\d-\d\dT[\d:.]+Z").unwrap();
    let earlier = |time: &regex_lite::Captures| {
        (time[0].parse::<jiff::Timestamp>().unwrap() - jiff::SignedDuration::from_mins(minutes)).to_string()
    };
    sandbox.put(file, &*times.replace_all(&sandbox.read(file), earlier));
}
