//! How a job stands, from its record and the process table.

use std::io;

use sys::processes::{self, lasting};

use super::group;
use super::record::{End, Identity, Job};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JobState {
    Running,
    Exited(u8),
    Stopped,
    /// It is gone and no end was recorded: a reboot, or its supervisor was killed.
    CutOff,
}

impl JobState {
    pub fn of(job: &Job) -> io::Result<Self> {
        Ok(match job.end {
            Some(End { status: Some(status), .. }) => Self::Exited(status),
            Some(End { status: None, .. }) => Self::Stopped,
            None if is_supervised(job)? || live_group(job)?.is_some() => Self::Running,
            None => Self::CutOff,
        })
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Running => "running",
            Self::Exited(_) => "exited",
            Self::Stopped => "stopped",
            Self::CutOff => "cut off",
        }
    }
}

impl std::fmt::Display for JobState {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Exited(status) => formatter.pad(&format!("exited {status}")),
            _ => formatter.pad(self.name()),
        }
    }
}

pub fn identify(pid: u32) -> Identity {
    // If it is gone already, a start of zero makes sure that no later process is taken for it.
    Identity { pid, started: processes::find(pid).map_or(0, |process| process.started) }
}

pub fn is_supervised(job: &Job) -> io::Result<bool> {
    Ok(job.boot == lasting::boot()? && is_alive(job.supervisor))
}

/// Returns the job's process group, where it has members and is provably still the job's.
pub fn live_group(job: &Job) -> io::Result<Option<u32>> {
    let Some(leader) = job.process else { return Ok(None) };
    let is_the_jobs = match processes::find(leader.pid) {
        Some(holder) => holder.started == leader.started && job.boot == lasting::boot()?,
        // A group's id is not reused while it has members, and the supervisor stays only that long.
        None => is_supervised(job)?,
    };
    Ok((is_the_jobs && group::has_members(leader.pid)?).then_some(leader.pid))
}

fn is_alive(process: Identity) -> bool {
    processes::find(process.pid).is_some_and(|holder| holder.started == process.started && !holder.is_zombie)
}
