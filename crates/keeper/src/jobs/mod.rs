//! Commands that outlive the agent that started them.
//!
//! A [`plan`] says what to run. [`launch`] records it as a job and hands it to a [`supervisor`], a
//! process that runs the command or the [`steps`] and records how they end. From the record and the
//! process table comes a job's [`State`], which decides what [`stop`], [`resume`] and [`wait`] do.
//! [`group`] runs and ends whole process groups, for jobs and for `within`.

mod bound;
pub mod group;
pub mod launch;
mod log;
pub mod plan;
pub mod resume;
mod state;
mod steps;
pub mod stored;
pub mod supervisor;

use std::time::Duration;

use anyhow::{Context, bail};
use jiff::Timestamp;
use store::Store;

pub use self::log::{Waited, tail, wait};
pub use self::state::State;
use crate::jobs::stored::{End, Job, Lock, Name};

/// How long a process has between SIGTERM and SIGKILL.
pub const GRACE: Duration = Duration::from_secs(10);

pub fn find(store: &Store, name: &Name) -> anyhow::Result<Job> {
    crate::jobs::stored::find(store, name)?
        .with_context(|| format!("there is no job named {name}; `shutgate job list` shows them"))
}

/// A job and its state, for a reader that holds no lock.
pub fn with_state(store: &Store, job: Job) -> anyhow::Result<(Job, State)> {
    // A supervisor records the end before it leaves, so only a record read afterwards shows a cut.
    let job = if State::of(&job)? == State::CutOff { find(store, &job.name)? } else { job };
    let state = State::of(&job)?;
    Ok((job, state))
}

/// Ends a job's processes, and keeps it from being resumed. Returns whether there was anything to do.
pub fn stop(store: &Store, name: &Name, grace: Duration) -> anyhow::Result<bool> {
    let lock = Lock::take(store)?;
    let mut job = find(store, name)?;
    let group = state::live_group(&job)?;
    if job.end.is_some() && group.is_none() {
        return Ok(false);
    }
    // What a reboot cut off is anyone's, since its session ended too.
    if State::of(&job)? != State::CutOff {
        require_owner(&job)?;
    }
    // Recorded first, so that the supervisor starts no further step.
    job.end.get_or_insert(End { time: Timestamp::now(), status: None });
    lock.save(&job)?;
    drop(lock);
    if let Some(group) = group {
        group::end(group, group::TERM, grace)?;
    }
    Ok(true)
}

fn require_owner(job: &Job) -> anyhow::Result<()> {
    let (name, caller) = (&job.name, caller());
    if caller.is_some() && caller != job.owner {
        let whose = if job.owner.is_some() { "another agent session" } else { "a person" };
        bail!(
            "job {name} was started by {whose}, so this session may not stop it. \
             The owner can, in a terminal of their own: shutgate job stop {name}"
        );
    }
    Ok(())
}

/// The agent session that runs this command; `None` for a person.
fn caller() -> Option<String> {
    // Where a host names no session, its process stands for one.
    let host = || hosts::agents::running_this().map(|(host, sign)| format!("{}: {sign}", host.name()));
    hosts::agents::session().or_else(host)
}
