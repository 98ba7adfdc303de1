//! Crashes, hangs and signals in the real hook process.

use std::io::Write;
use std::os::fd::OwnedFd;
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::UnixStream;
use std::process::{Command, Stdio};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;

use crate::calls::*;
use crate::support::{Sandbox, stdout};

fn hasty(sandbox: &Sandbox) -> Command {
    let mut hook = sandbox.hook("claude");
    hook.env("SHUTGATE_TEST_DEADLINE_MS", "500");
    hook
}

#[test]
fn a_crash_is_blocked_and_the_next_call_chains_it() {
    let sandbox = Sandbox::installed();
    let crashes = [
        ("panic", "internal error"),
        ("abort", "SIGABRT"),
        ("overflow", "it crashed"),
        ("memory", "out of memory"),
    ];
    let payload = bash(&sandbox, "API_TOKEN=hunter2hunter2 make %CAUSE%");
    for (fault, words) in crashes {
        refused(&end(start(sandbox.hook("claude").env("SHUTGATE_TEST_FAULT", fault), &payload)), words);
    }
    assert!(!sandbox.read(".shutgate/backlog").contains("hunter2"));
    assert_eq!(sandbox.home.join(".shutgate/backlog").metadata().unwrap().mode() & 0o777, 0o600);
    passes(&sandbox.propose("ls"));
    passes(&sandbox.propose("ls"));
    assert_eq!(history(&sandbox), [&["fail_closed"; 4][..], &["passed"; 2]].concat());
    for (record, (_, words)) in sandbox.records().iter().zip(crashes) {
        assert_eq!([&record["fault"], &record["seat"]], ["crash", "project"]);
        assert_eq!(record["call"], json!([{"shell": "API_TOKEN=REDACTED make %CAUSE%"}]));
        assert!(record["reasons"][0]["message"].as_str().unwrap().contains(words));
    }
}

#[test]
fn a_crash_is_refused_in_the_hosts_own_dialect() {
    let sandbox = Sandbox::installed();
    let output =
        end(start(sandbox.hook("gemini").env("SHUTGATE_TEST_FAULT", "abort"), &bash(&sandbox, "ls")));
    assert!(output.status.code() == Some(2) && stdout(&output).starts_with(r#"{"decision":"deny""#));
}

#[test]
fn a_hang_a_stalled_stdin_and_a_stalled_lock_meet_the_deadline() {
    let sandbox = Sandbox::installed();
    passes(&sandbox.propose("ls"));
    let payload = bash(&sandbox, "ls");
    refused(&end(start(hasty(&sandbox).env("SHUTGATE_TEST_FAULT", "hang"), &payload)), "out of time");

    let mut stalled = spawn(&mut hasty(&sandbox));
    let _open = stalled.stdin.take();
    refused(&end(stalled), "out of time");

    let lock = std::fs::File::open(sandbox.home.join(".shutgate/audit/head")).unwrap();
    lock.lock().unwrap();
    refused(&end(start(&mut hasty(&sandbox), &payload)), "out of time");
    lock.unlock().unwrap();

    passes(&sandbox.propose("ls"));
    assert_eq!(sandbox.records().iter().filter(|record| record["fault"] == "deadline").count(), 3);
}

#[test]
fn a_dying_hook_waits_for_no_reader() {
    let sandbox = Sandbox::installed();
    sandbox.sh("mkfifo ~/.shutgate/backlog");
    let (_unread, mut full) = UnixStream::pair().unwrap();
    full.set_nonblocking(true).unwrap();
    while full.write(&[0; 512]).is_ok() {}
    full.set_nonblocking(false).unwrap();
    // With no payload, it has a refusal to write.
    let mut hook = hasty(&sandbox);
    let mut hook =
        hook.stdin(Stdio::null()).stderr(Stdio::null()).stdout(OwnedFd::from(full)).spawn().unwrap();
    until(|| hook.try_wait().unwrap().is_some());
    assert_eq!(hook.wait().unwrap().code(), Some(2));

    let mut crashing = sandbox.hook("claude");
    refused(&end(start(crashing.env("SHUTGATE_TEST_FAULT", "abort"), &bash(&sandbox, "ls"))), "SIGABRT");
}

#[test]
fn the_deadline_holds_where_the_host_ignores_its_signal() {
    let sandbox = Sandbox::installed();
    let mut shell = sandbox.command("sh");
    shell.args(["-c", "trap '' ALRM; exec ~/.shutgate/bin/shutgate-hook claude"]);
    shell.env("SHUTGATE_TEST_DEADLINE_MS", "500").env("SHUTGATE_TEST_FAULT", "hang");
    refused(&end(start(&mut shell, &bash(&sandbox, "ls"))), "out of time");
}

#[test]
fn a_fatal_signal_is_blocked_and_ends_the_hooks_children() {
    let sandbox = with_work();
    let noted = sandbox.home.join("child");
    sandbox
        .put("dialogs/zenity", format!("#!/bin/sh\necho $$ > '{}'\nexec /bin/sleep 600\n", noted.display()));
    sandbox.sh("cd ~/dialogs; cp zenity draft; chmod +x draft; mv draft zenity");
    for signal in [Signal::TERM, Signal::HUP, Signal::INT, Signal::SEGV, Signal::BUS, Signal::ILL] {
        sandbox.put("child", "");
        let mut hook = sandbox.hook("claude");
        hook.env("DISPLAY", "none").env("SHUTGATE_TEST_DIALOG_FOLDER", sandbox.home.join("dialogs"));
        let hook = start(&mut hook, &bash(&sandbox, RESET));
        until(|| sandbox.read("child").ends_with('\n'));
        let child: u32 = sandbox.read("child").trim().parse().unwrap();
        kill_process(Pid::from_child(&hook), signal).unwrap();
        refused(&end(hook), "(SIG");
        // A dead process that nobody has reaped has no arguments.
        until(|| sys::processes::arguments(child).is_empty());
    }
    passes(&sandbox.propose("ls"));
    assert_eq!(history(&sandbox), [&["timeout"; 6][..], &["passed"]].concat());
}

#[test]
fn a_lifecycle_hook_that_crashes_is_recorded_and_never_blocks() {
    let sandbox = Sandbox::installed();
    let payload = json!({"session_id": "s", "cwd": sandbox.project, "hook_event_name": "Stop"});
    passes(&end(start(sandbox.hook("claude").env("SHUTGATE_TEST_FAULT", "abort"), &payload)));
    passes(&sandbox.propose("ls"));
    assert_eq!(history(&sandbox), ["lifecycle_failed", "passed"]);
}
