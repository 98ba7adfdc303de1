//! The record and its tools, through the real binaries.
#![allow(clippy::unwrap_used, clippy::panic)]

mod auditor;
mod chain;
mod dash;
mod export;
mod log;
mod pack;
#[path = "../support/mod.rs"]
mod support;
mod versions;

use std::process::Child;
use std::time::{Duration, Instant};

use audit::{self, Outcome, Reason, Record};
use model::{Level, ToolCall, Verdict};
use serde_json::Value;
use store::Store;
use support::{Sandbox, stderr, stdout};

const CURRENT: &str = ".shutgate/audit/current.jsonl";

impl Sandbox {
    fn store(&self) -> Store {
        Store::in_home(&self.home)
    }

    fn append(&self, records: impl IntoIterator<Item = Record>) {
        for record in records {
            audit::append(&self.store(), &record).unwrap();
        }
    }

    /// What a command that must succeed prints.
    fn ok(&self, args: &[&str]) -> String {
        let output = self.cli(args);
        assert!(output.status.success(), "{args:?}: {}{}", stdout(&output), stderr(&output));
        stdout(&output)
    }

    /// What a command that must fail prints.
    fn fails(&self, args: &[&str]) -> String {
        let output = self.cli(args);
        assert!(!output.status.success(), "{args:?}: {}", stdout(&output));
        stdout(&output) + &stderr(&output)
    }

    fn json_lines(&self, args: &[&str]) -> Vec<Value> {
        self.ok(args).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

fn passed(command: &str) -> Record {
    let call = ToolCall::shell(command, "/srv/app");
    Record::decision(Verdict::Pass, Outcome::Passed).by("claude", "app", "session-1").with_call(&call)
}

fn passes(count: usize) -> impl Iterator<Item = Record> {
    (1..=count).map(|number| passed(&format!("echo {number}")))
}

fn stopped(command: &str, outcome: Outcome, code: &str, target: &str) -> Record {
    let level = if outcome == Outcome::Blocked { Level::Block } else { Level::Auth };
    let (message, advice) = (format!("it would harm {target}"), "leave it".into());
    let reasons = vec![Reason { code: code.into(), message, level, target: target.into(), advice }];
    Record { verdict: Some(level.verdict()), outcome: Some(outcome), reasons, ..passed(command) }
}

fn at(time: &str, record: Record) -> Record {
    Record { time: audit::period::parse_time(time).unwrap(), ..record }
}

fn wait_for(what: &str, mut is_so: impl FnMut() -> bool) {
    let started = Instant::now();
    while !is_so() {
        assert!(started.elapsed() < Duration::from_secs(60), "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// Ends the child even if the test fails.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}
