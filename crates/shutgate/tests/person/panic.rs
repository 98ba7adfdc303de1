use std::os::unix::fs::symlink;
use std::process::Output;

use jiff::{SignedDuration, Timestamp};

use crate::calls::*;
use crate::support::{Sandbox, feed, stdout};
use crate::terminal::Terminal;

const ON: [&str; 6] = ["panic", "on", "--minutes", "30", "--reason", "the gate is blocking everything"];

fn in_panic() -> Sandbox {
    let sandbox = with_work();
    assert!(Terminal::run(&sandbox, &ON).succeeds().contains("Panic is ON"));
    sandbox
}

fn with_variables(sandbox: &Sandbox, until: &str) -> Output {
    let mut hook = sandbox.hook("claude");
    hook.env("SHUTGATE_PANIC_UNTIL", until).env("SHUTGATE_PANIC_REASON", "read-only home").current_dir("/");
    end(start(&mut hook, &bash(sandbox, FORBIDDEN)))
}

fn in_minutes(minutes: i64) -> Timestamp {
    Timestamp::now() + SignedDuration::from_mins(minutes)
}

#[test]
fn every_call_passes_and_is_recorded_with_what_would_have_been() {
    let sandbox = in_panic();
    assert_eq!(last_record(&sandbox)["event"]["severity"], "error");
    for (command, would_be) in [("ls", "pass"), (RESET, "auth"), (FORBIDDEN, "block")] {
        let mut hook = sandbox.hook("claude");
        passes(&end(start(hook.env("SHUTGATE_TEST_FORECAST_MS", "4000"), &bash(&sandbox, command))));
        let record = last_record(&sandbox);
        assert_eq!(
            [&record["outcome"], &record["would_be"], &record["seat"]],
            ["panic_bypass", would_be, "project"]
        );
    }
    passes(&feed(&mut sandbox.hook("claude"), "not a payload"));
    assert_eq!(last_record(&sandbox)["fault"], "payload");
    assert!(sandbox.cli(&["panic", "off"]).status.success());
    refused(&sandbox.propose(FORBIDDEN), "blocked");
    assert_eq!(
        history(&sandbox),
        [&["panic_on"][..], &["panic_bypass"; 4], &["panic_off", "blocked"]].concat()
    );
}

#[cfg(feature = "test-switches")]
#[test]
fn it_releases_an_evaluator_that_crashes_or_hangs_and_a_stalled_stdin() {
    let sandbox = in_panic();
    for fault in ["panic", "abort", "overflow", "memory", "kill", "hang"] {
        let mut hook = sandbox.hook("claude");
        hook.env("SHUTGATE_TEST_FAULT", fault).env("SHUTGATE_TEST_FORECAST_MS", "200");
        passes(&end(start(&mut hook, &bash(&sandbox, "ls"))));
        let record = last_record(&sandbox);
        assert_eq!([&record["would_be"], &record["fault"], &record["tool"]], ["block", "crash", "Bash"]);
    }
    let mut stalled = spawn(sandbox.hook("claude").env("SHUTGATE_TEST_DEADLINE_MS", "500"));
    let _open = stalled.stdin.take();
    passes(&end(stalled));
    passes(&sandbox.propose("ls"));
    assert_eq!(history(&sandbox)[1..], ["panic_bypass"; 8]);
}

#[test]
fn what_cannot_be_recorded_passes_and_is_chained_as_soon_as_it_can_be() {
    let sandbox = with_work();
    let repair = break_record(&sandbox);
    Terminal::run(&sandbox, &ON).succeeds();
    passes(&sandbox.propose("API_TOKEN=hunter2hunter2 make"));
    assert!(!sandbox.read(".shutgate/backlog").contains("hunter2"));
    repair();
    assert!(sandbox.cli(&["panic", "off"]).status.success());
    assert_eq!(history(&sandbox), ["panic_on", "panic_bypass", "panic_off"]);
    assert!(sandbox.cli(&["audit", "verify"]).status.success());
}

#[test]
fn a_window_lasts_four_hours_at_most() {
    let sandbox = with_work();
    let shown = Terminal::run(&sandbox, &["panic", "on", "--minutes", "999999999999999999", "--reason", "x"])
        .succeeds();
    assert!(shown.contains("4 hours at most"), "{shown}");
    let until = approval::panic::window(&store(&sandbox)).unwrap().until;
    assert!(in_minutes(235) < until && until <= in_minutes(240));
}

#[test]
fn a_window_that_is_garbled_too_long_or_expired_reads_as_off() {
    let sandbox = with_work();
    let file = sandbox.put(".shutgate/panic", "on");
    refused(&sandbox.propose(FORBIDDEN), "blocked");
    let window =
        |since, until| format!("1 {} {} why", in_minutes(since).as_second(), in_minutes(until).as_second());
    for text in
        ["garbage".into(), "1 2".into(), window(0, 245), window(-240, 5), window(300, 310), window(-10, -1)]
    {
        std::fs::remove_file(&file).unwrap();
        symlink(&text, &file).unwrap();
        refused(&sandbox.propose(FORBIDDEN), "blocked");
    }
    assert!(file.symlink_metadata().is_err(), "an expired file is removed");
    assert_eq!(history(&sandbox).iter().filter(|name| *name == "panic_off").count(), 1);
}

#[test]
fn the_variables_open_a_window_unless_a_project_sets_them() {
    let sandbox = with_work();
    let millis = |minutes| in_minutes(minutes).as_millisecond().to_string();
    for until in [millis(-1), millis(245), in_minutes(30).as_second().to_string(), "soon".into()] {
        refused(&with_variables(&sandbox, &until), "blocked");
    }
    // Under an agent that was started without them, they are rightly ignored.
    if hosts::agents::running_this().is_none() {
        passes(&with_variables(&sandbox, &millis(30)));
        assert_eq!(last_record(&sandbox)["details"]["source"], "environment");
    }
    for (file, text) in [
        (".claude/settings.local.json", r#"{"env": {"SHUTGATE_PANIC_UNTIL": "1"}}"#),
        (".claude/settings.json", r#"{"env": {"\u0053HUTGATE_PANIC_UNTIL": "1"}}"#),
        (".env", "SHUTGATE_PANIC_UNTIL=1"),
    ] {
        sandbox.put(&format!("project/{file}"), text);
        refused(&with_variables(&sandbox, &millis(30)), "blocked");
        sandbox.put(&format!("project/{file}"), "");
    }
}

#[test]
fn the_variables_are_ignored_where_the_host_was_not_started_with_them() {
    let sandbox = with_work();
    sandbox.sh("ln -s /bin/bash ~/claude");
    let until = in_minutes(30).as_millisecond();
    let script = format!(
        "SHUTGATE_PANIC_UNTIL={until} SHUTGATE_PANIC_REASON=x ~/.shutgate/bin/shutgate-hook claude; exit $?"
    );
    let mut host = sandbox.command(sandbox.home.join("claude"));
    refused(&end(start(host.args(["-c", &script]), &bash(&sandbox, FORBIDDEN))), "blocked");
}

#[test]
fn opening_takes_the_factor_where_one_is_enrolled_and_readable() {
    let sandbox = with_work();
    crate::enrol(&sandbox);
    assert_eq!(crate::with_password(&sandbox, &ON, "a wrong guess").0, 1);
    refused(&sandbox.propose(FORBIDDEN), "blocked");
    sandbox.put(&format!(".shutgate/{}", approval::factors::FILE), "garbage");
    Terminal::run(&sandbox, &ON).succeeds();
    passes(&sandbox.propose(FORBIDDEN));
}

/// The commands come from the page, so that it cannot drift from what works.
#[test]
fn the_runbook_works_step_by_step() {
    let page = include_str!("../../../../docs/panic.md");
    let runbook =
        page.split("## The gate is blocking everything").nth(1).unwrap().split("\n## ").next().unwrap();
    let mut steps = runbook.lines().filter_map(|line| line.trim().strip_prefix("shutgate "));
    let sandbox = with_work();
    crate::apply(&sandbox, "mode = \"light\"\n");
    let mut next = |start: &str| {
        let step = steps.next().unwrap();
        assert!(step.starts_with(start), "{step}");
        Terminal::script(&sandbox, &format!("\"$1\" {step}"), &[])
    };
    sandbox.put(".shutgate/policy.toml", "mode = \"light\n");
    refused(&sandbox.propose("ls"), "policy.toml");

    assert!(next("log").succeeds().contains("policy.toml"));
    assert!(next("doctor").finish().1.contains("policy.toml"));
    let mut on = next("panic on");
    on.wait_for("Password");
    on.enter_hidden(crate::PASSWORD);
    on.succeeds();
    passes(&sandbox.propose("ls"));
    assert!(stdout(&sandbox.cli(&["panic", "status"])).contains("Panic is ON"));
    next("policy rollback").succeeds();
    next("check").succeeds();
    assert!(next("panic off").succeeds().contains("Panic is off"));
    passes(&sandbox.propose("ls"));
    refused(&sandbox.propose(FORBIDDEN), "blocked");
    assert!(next("log").succeeds().contains("ls"));
    next("audit verify").succeeds();
    assert_eq!(steps.next(), None);
}
