//! The process that runs a job and records its end, whether or not anybody waits for it.

use std::fs::File;
use std::io::{self, Write};
use std::os::fd::AsFd;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::ensure;
use jiff::Timestamp;
use signal_hook::consts::{SIGHUP, SIGTERM};
use store::Store;
use store::text::visible;

use super::group::{self, GRACE, Running, Signals, Termination};
use super::journal::Journal;
use super::record::{End, Job, JobName, Lock, Work};
use super::steps::Steps;
use super::{control, log_limit, state};

/// What a detached supervisor tells its starter. Any other answer is the problem.
pub(super) const STARTED: &str = "started";
/// A shutdown signals a command and its supervisor in either order, a moment apart.
const SHUTDOWN_LAG: Duration = Duration::from_millis(200);
const KILLED_BY_TERM: u8 = 143;

struct Supervisor<'a> {
    store: &'a Store,
    job: Job,
    signals: Signals,
    /// Whether the starter still waits for an answer on stdout.
    owes_answer: bool,
}

/// Runs the job whose record names this very process, so that it can run nothing that was not launched.
pub fn detached(store: &Store, name: &JobName) -> anyhow::Result<u8> {
    // The starter holds the lock until it has written the record.
    let job = Lock::take(store).map(|_lock| control::find(store, name))??;
    ensure!(
        job.supervisor == state::identify(std::process::id()) && state::is_supervised(&job)?,
        "only `shutgate job start` starts a supervisor"
    );
    let (log, from) =
        (File::from(io::stderr().as_fd().try_clone_to_owned()?), job.log_from.unwrap_or_default());
    log_limit::watch(log.try_clone()?, from)?;
    let mut supervisor = Supervisor { store, job, signals: Signals::catch()?, owes_answer: true };
    let status = supervisor.run()?;
    supervisor.wait_for_group()?;
    log_limit::trim(&log, from);
    Ok(status)
}

pub(super) fn in_foreground(store: &Store, job: Job) -> anyhow::Result<u8> {
    Supervisor { store, job, signals: Signals::catch()?, owes_answer: false }.run()
}

impl Supervisor<'_> {
    fn run(&mut self) -> anyhow::Result<u8> {
        let termination = match self.job.plan.work.clone() {
            Work::Command(words) => self.command(&words),
            Work::Steps { file, arguments } => self.steps(&file, &arguments),
        };
        let status = match termination {
            // As at a shutdown. A job without an end is one to resume.
            Ok(termination @ Termination::Interrupted(SIGTERM | SIGHUP)) => return Ok(termination.status()),
            Ok(Termination::Interrupted(_)) => None,
            Ok(termination) => Some(termination.status()),
            Err(_) => Some(1),
        };
        self.update(|job| job.end = Some(End { time: Timestamp::now(), status }))?;
        Ok(termination?.status())
    }

    fn steps(&mut self, file: &str, arguments: &[String]) -> anyhow::Result<Termination> {
        let steps = Steps::read(file)?;
        ensure!(self.job.plan.scripts.get(file) == Some(&steps.digest), "{file} changed as the job started");
        let mut journal = Journal::open(self.store, file, &self.job.plan.directory)?;
        self.answer(STARTED)?;
        for step in steps.each(file, arguments) {
            let report = |news: &str| say(&format!("step {}: {news}", step.name));
            if journal.has_finished(step.name, &step.digest) {
                report("skipped, finished earlier");
                continue;
            }
            journal.begin(step.name)?;
            report("started");
            let started = Instant::now();
            let termination = self.command(&step.words)?;
            if termination != Termination::Exited(0) {
                let failure = format!("failed with status {}", termination.status());
                report(if matches!(termination, Termination::Exited(_)) { &failure } else { "interrupted" });
                return Ok(termination);
            }
            journal.finish(step.name, &step.digest)?;
            report(&format!("finished in {:.1} s", started.elapsed().as_secs_f64()));
        }
        Ok(Termination::Exited(0))
    }

    fn command(&mut self, words: &[String]) -> anyhow::Result<Termination> {
        let (directory, is_logged) = (self.job.plan.directory.clone(), self.job.log_from.is_some());
        let prepare = |command: &mut Command| {
            command.current_dir(&directory).env("PWD", &directory).stdin(Stdio::null());
            if is_logged {
                command.stdout(io::stderr());
            }
        };
        // Started under the lock, so that `stop` either prevents the process or finds it on record.
        let started = self.update(|job| {
            Running::start(words, prepare)
                .inspect(|running| job.process = Some(state::identify(running.id())))
        })?;
        let running = match started {
            None => return Ok(Termination::Interrupted(SIGTERM)),
            Some(Ok(running)) => running,
            Some(Err(error)) => {
                say(&error.message);
                self.update(|job| {
                    job.end = Some(End { time: Timestamp::now(), status: Some(error.status) })
                })?;
                self.answer(&error.message)?;
                return Ok(Termination::Exited(error.status));
            }
        };
        self.answer(STARTED)?;
        let termination = running.wait(&self.signals, None, GRACE)?;
        let lag =
            if termination == Termination::Exited(KILLED_BY_TERM) { SHUTDOWN_LAG } else { Duration::ZERO };
        // A step that tidies up and exits 0 when it is stopped has not finished.
        let was_stopped = self.is_over()?.then_some(SIGTERM);
        Ok(was_stopped
            .or_else(|| self.signals.interruption(lag))
            .map_or(termination, Termination::Interrupted))
    }

    /// Returns whether the job has been stopped, or a later run has taken its name.
    fn is_over(&self) -> anyhow::Result<bool> {
        let stored = control::find(self.store, &self.job.name)?;
        Ok(stored.end.is_some() || stored.supervisor != self.job.supervisor)
    }

    /// Changes the record, unless the job is over.
    fn update<T>(&mut self, change: impl FnOnce(&mut Job) -> T) -> anyhow::Result<Option<T>> {
        let lock = Lock::take(self.store)?;
        if self.is_over()? {
            return Ok(None);
        }
        let result = change(&mut self.job);
        lock.save(&self.job)?;
        Ok(Some(result))
    }

    fn answer(&mut self, answer: &str) -> io::Result<()> {
        if std::mem::take(&mut self.owes_answer) {
            // The starter may have been killed, which is no reason to stop.
            let _ = writeln!(io::stdout(), "{answer}");
            rustix::stdio::dup2_stdout(io::stderr())?;
        }
        Ok(())
    }

    /// Waits until the command's group is empty. While a supervisor lives, `stop` can trust that what is left
    /// in that group is the job's.
    fn wait_for_group(&self) -> io::Result<()> {
        let Some(leader) = self.job.process else { return Ok(()) };
        while group::has_members(leader.pid)? && self.signals.interruption(Duration::from_secs(2)).is_none() {
        }
        Ok(())
    }
}

/// Writes a line to the job's output. A full disk or a closed pipe does not stop the work.
fn say(news: &str) {
    let _ = io::stderr().write_all(format!("shutgate: {}\n", visible(news)).as_bytes());
}
