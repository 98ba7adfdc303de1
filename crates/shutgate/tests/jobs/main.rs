//! Jobs, `within` and `spend`, through the real binary and with real processes.
#![allow(clippy::unwrap_used)]

mod detached;
mod judged;
mod kills;
mod logs;
mod resume;
mod spend;
mod steps;
#[path = "../support/mod.rs"]
mod support;
mod within;

use std::process::Output;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal};
use serde_json::Value;
use support::{CLI, Sandbox, stderr, stdout};

/// Shell that runs until the file `go` is there, or the sandbox is gone.
const UNTIL_GO: &str = r#"while [ ! -e go ] && [ -d "$HOME" ]; do sleep 0.05; done"#;

impl Sandbox {
    /// Runs the CLI with the words of `line`.
    fn run(&self, line: &str) -> Output {
        self.cli(&line.split(' ').collect::<Vec<_>>())
    }

    /// Like `run`, for a command that must succeed.
    #[track_caller]
    fn ok(&self, line: &str) -> String {
        stdout(&exits(self.run(line), 0))
    }

    fn start(&self, name: &str, script: &str) {
        exits(self.cli(&["job", "start", "--name", name, "--", "sh", "-c", script]), 0);
    }

    fn as_agent(&self, session: &str, words: &[&str]) -> Output {
        self.command(CLI).env("CLAUDE_CODE_SESSION_ID", session).args(words).output().unwrap()
    }

    /// The job's row in `job list --json`.
    fn job(&self, name: &str) -> Value {
        let rows = self.ok("job list --json");
        rows.lines()
            .map(|row| serde_json::from_str::<Value>(row).unwrap())
            .find(|row| row["name"] == name)
            .unwrap()
    }

    fn record(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(&format!(".shutgate/jobs/{name}.json"))).unwrap()
    }

    fn edit_record(&self, name: &str, edit: impl FnOnce(&mut Value)) {
        let mut record = self.record(name);
        edit(&mut record);
        self.put(&format!(".shutgate/jobs/{name}.json"), record.to_string());
    }

    /// Ends the job as a power cut would, and has it belong to an earlier boot.
    fn reboot(&self, name: &str) {
        let record = self.record(name);
        for process in ["supervisor", "process"] {
            kill(pid(&record[process]), Signal::KILL);
            until(|| !is_alive(pid(&record[process])));
        }
        self.edit_record(name, |record| record["boot"] = "an earlier boot".into());
    }

    /// The id that a script writes to `file` in the project, once it has.
    fn pid_in(&self, file: &str) -> u32 {
        let read = || std::fs::read_to_string(self.project.join(file)).ok()?.strip_suffix('\n')?.parse().ok();
        until(|| read().is_some());
        read().unwrap()
    }
}

#[track_caller]
fn exits(output: Output, status: i32) -> Output {
    assert_eq!(output.status.code(), Some(status), "{}{}", stdout(&output), stderr(&output));
    output
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in {text:?}");
}

#[track_caller]
fn until(condition: impl Fn() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !condition() {
        assert!(Instant::now() < deadline, "it never happened");
        std::thread::sleep(Duration::from_millis(20));
    }
}

fn pid(holder: &Value) -> u32 {
    holder["pid"].as_u64().unwrap().try_into().unwrap()
}

fn as_pid(id: u32) -> Pid {
    Pid::from_raw(id.cast_signed()).unwrap()
}

fn kill(id: u32, signal: Signal) {
    rustix::process::kill_process(as_pid(id), signal).unwrap();
}

fn is_alive(id: u32) -> bool {
    sys::processes::find(id).is_some() && !sys::processes::lasting::has_ended(id)
}
