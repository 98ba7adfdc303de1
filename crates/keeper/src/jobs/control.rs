//! Finds and stops jobs, and decides who may stop which.

use anyhow::{Context, bail};
use jiff::Timestamp;
use std::time::Duration;
use store::Store;

use super::group;
use super::record::{End, Job, JobName, Lock};
use super::state::{self, JobState};

pub fn find(store: &Store, name: &JobName) -> anyhow::Result<Job> {
    super::record::find(store, name)?
        .with_context(|| format!("there is no job named {name}; `shutgate job list` shows them"))
}

/// Gives a job with its state, for a reader that holds no lock.
pub fn with_state(store: &Store, job: Job) -> anyhow::Result<(Job, JobState)> {
    // A supervisor records the end before it leaves, so the record is read again before it counts as cut off.
    let job = if JobState::of(&job)? == JobState::CutOff { find(store, &job.name)? } else { job };
    let state = JobState::of(&job)?;
    Ok((job, state))
}

/// Ends a job's processes, and keeps it from being resumed. Returns whether there was anything to do.
pub fn stop(store: &Store, name: &JobName, grace: Duration) -> anyhow::Result<bool> {
    let lock = Lock::take(store)?;
    let mut job = find(store, name)?;
    let group = state::live_group(&job)?;
    if job.end.is_some() && group.is_none() {
        return Ok(false);
    }
    // Anyone may stop a job that a reboot cut off, since its session ended too.
    if JobState::of(&job)? != JobState::CutOff {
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

pub(super) fn require_owner(job: &Job) -> anyhow::Result<()> {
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

/// Returns the agent session that runs this command; `None` for a person.
pub(super) fn caller() -> Option<String> {
    // Where a host names no session, its process stands for one.
    let host = || hosts::agents::running_this().map(|(host, sign)| format!("{}: {sign}", host.name()));
    hosts::agents::session().or_else(host)
}
