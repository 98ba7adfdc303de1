//! Checks of the gate's own files, and of the hosts' state.

use std::fs;

use approval::panic;
use audit::{self, EventKind, Snapshot};
use hosts::Host;
use jiff::{SignedDuration, Timestamp};
use judge::Judge;
use machine::Machine;
use store::hash::sha256;
use store::install;
use store::text::local_time;

use super::result::CheckResult;
use crate::disk;
use crate::places::{HOOK, Places, Scope};

/// Claude Code loads no more of a memory index than this.
const MAX_MEMORY_LINES: usize = 200;
const LIFECYCLE_HOURS: i64 = 24;

pub fn binaries(places: &Places) -> Vec<CheckResult> {
    let hook = places.binaries(Scope::User).join(HOOK);
    let failure = |path, problem: &str| {
        CheckResult::failure("hook", format!("{} {problem}", places.shown(path)), "shutgate setup")
    };
    vec![match (install::read(&places.store).map(|install| install.hook_hash), fs::read(&hook)) {
        (Err(error), _) => failure(&install::path(&places.store), &format!("cannot be read: {error}")),
        (Ok(None), _) => return Vec::new(),
        (_, Err(error)) => failure(&hook, &format!("cannot be read: {error}")),
        (Ok(Some(hash)), Ok(bytes)) if hash != sha256(&bytes) => failure(&hook, "has changed since setup"),
        _ => CheckResult::ok("hook", format!("{} is as setup installed it", places.shown(&hook))),
    }]
}

/// Returns the machine as the gate sees it for a call made here.
fn machine(places: &Places) -> Machine {
    let start = places.project.as_deref().unwrap_or(places.store.home());
    Machine::new(&places.store, None, &start.to_string_lossy())
}

/// Names the git that the gate asks what a call would lose. Having none is a failure only in a repository.
pub fn git(places: &Places) -> Vec<CheckResult> {
    let machine = machine(places);
    let is_repository = places.project.as_ref().is_some_and(|project| project.join(".git").exists());
    vec![match git::program_in_use(machine.places(), world::Session::environment(&machine)) {
        Ok(program) => CheckResult::ok("git", format!("the gate uses {}", places.shown(program.as_ref()))),
        Err(why) => {
            let report = if is_repository { CheckResult::failure } else { CheckResult::warning };
            let problem = format!("the gate cannot tell what is committed, so it asks more often: {why}");
            report("git", problem, "install git, or put its folder on the PATH, outside the project")
        }
    }]
}

pub fn policy(places: &Places) -> Vec<CheckResult> {
    let machine = machine(places);
    vec![match Judge::load(&places.store, &machine, machine.seat()) {
        Ok(_) => CheckResult::ok("policy", "it loads"),
        Err(fault) => CheckResult::failure("policy", fault.problem, fault.way_out),
    }]
}

pub fn record(places: &Places) -> Vec<CheckResult> {
    let fix = "shutgate audit verify";
    vec![match audit::verify::record(&places.store, &[]) {
        Ok(report) => match report.problems.first() {
            None => CheckResult::ok(
                "record",
                format!("the chain of {} is intact", store::text::count(report.records, "record")),
            ),
            Some(problem) => {
                CheckResult::failure("record", format!("the chain is broken: {}", problem.message), fix)
            }
        },
        Err(error) => CheckResult::failure("record", format!("it cannot be read: {error}"), fix),
    }]
}

pub fn reserve(places: &Places) -> Vec<CheckResult> {
    let problem = "no room is set aside for the record, so a full disk would block every call at once";
    let warning =
        CheckResult::warning("reserve", problem, "free disk space if it is short, then run: shutgate setup");
    // Before the first `setup` there is no gate to block anything, and other lines say to run it.
    let is_set_up = install::path(&places.store).exists();
    if !is_set_up || audit::has_reserve(&places.store) { Vec::new() } else { vec![warning] }
}

pub fn panic_window(places: &Places) -> Vec<CheckResult> {
    let open = |window: panic::Window, fix: &str| {
        let problem = format!("every call passes until {}: {}", local_time(window.until), window.reason);
        CheckResult::failure("panic", problem, fix)
    };
    vec![match (panic::window(&places.store), panic::Window::from_variables()) {
        (Some(window), _) => open(window, "shutgate panic off"),
        (_, Some(window)) => open(window, &format!("unset {}, and restart the hosts", panic::UNTIL_VARIABLE)),
        _ => CheckResult::ok("panic", "no window is open"),
    }]
}

/// Reports a recent failure of a lifecycle hook. Those never block, so their failures show nowhere else.
pub fn lifecycle(places: &Places) -> Vec<CheckResult> {
    let since = Timestamp::now() - SignedDuration::from_hours(LIFECYCLE_HOURS);
    let lines = Snapshot::take(&places.store).into_iter().flat_map(|files| files.since(since).backwards());
    let records = lines.filter_map(|line| line.ok()?.record().ok());
    let mut recent = records.take_while(|record| record.time >= since);
    let failure = recent.find(|record| record.is_event(EventKind::LifecycleFailed));
    let warn = |record: audit::Record| {
        let problem =
            format!("at {}, in {}: {}", local_time(record.time), record.host, record.event?.message);
        Some(CheckResult::warning(
            "lifecycle",
            problem,
            "mend the cause, and restart that session; this line goes after a day",
        ))
    };
    failure.and_then(warn).into_iter().collect()
}

pub fn checkpoints(places: &Places) -> Vec<CheckResult> {
    let failure = |note: std::path::PathBuf| {
        let problem = format!("CHECKPOINT FAILED before a compaction: see {}", places.shown(&note));
        CheckResult::failure(
            "checkpoint",
            problem,
            "mend the cause that it names; then compact again, or delete that file",
        )
    };
    gate::context::directory::failures(&places.store).into_iter().map(failure).collect()
}

pub fn memory_indexes(places: &Places) -> Vec<CheckResult> {
    let projects =
        fs::read_dir(places.user_directory(Host::Claude).join("projects")).into_iter().flatten().flatten();
    let warn = |project: fs::DirEntry| {
        let index = project.path().join("memory/MEMORY.md");
        let count = disk::read(&index).ok()??.lines().count();
        let problem = format!(
            "{} has {count} lines, and only the first {MAX_MEMORY_LINES} are loaded",
            places.shown(&index)
        );
        (count > MAX_MEMORY_LINES)
            .then(|| CheckResult::warning("memory", problem, "move details into topic files beside it"))
    };
    projects.filter_map(warn).collect()
}
