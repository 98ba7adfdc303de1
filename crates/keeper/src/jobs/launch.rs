//! Records a plan as a job, and gives it a supervisor.

use std::io::Read;
use std::process::{Command, Stdio};

use anyhow::{Context, bail, ensure};
use jiff::{SignedDuration, Timestamp};
use model::path;
use store::Store;
use sys::processes::lasting;

use super::group::{self, GRACE};
use super::journal::Journal;
use super::record::{self, Job, JobName, Lock, Plan, Work};
use super::state::{self, JobState};
use super::{control, log_limit, supervisor};

const KEPT_AFTER_END: SignedDuration = SignedDuration::from_hours(30 * 24);

/// A job that has its name, and that nobody else can start meanwhile.
pub struct Launch<'a> {
    store: &'a Store,
    lock: Lock<'a>,
    name: JobName,
    plan: Plan,
}

impl<'a> Launch<'a> {
    pub fn new(store: &'a Store, name: Option<JobName>, plan: Plan) -> anyhow::Result<Self> {
        end_orphaned_step(store, &plan)?;
        let lock = Lock::take(store)?;
        let jobs = recent_jobs(store, &lock)?;
        let earlier_run = || Some(jobs.iter().find(|job| share_journal(&job.plan, &plan))?.name.clone());
        let name = name.or_else(earlier_run).map_or_else(|| new_name(&plan.work, &jobs), Ok)?;
        if let Some(earlier) = record::find(store, &name)? {
            ensure_replaceable(&earlier, &plan)?;
        }
        Ok(Self { store, lock, name, plan })
    }

    /// Takes up a job that was cut off, unless somebody else has done so since `job` was read.
    pub fn again(store: &'a Store, job: &Job) -> anyhow::Result<Self> {
        let lock = Lock::take(store)?;
        ensure!(control::find(store, &job.name)? == *job, "it has just been restarted, stopped or finished");
        Ok(Self { store, lock, name: job.name.clone(), plan: job.plan.clone() })
    }

    /// Has every step run again.
    pub fn forget_steps(&self) -> anyhow::Result<()> {
        if let Work::Steps { file, .. } = &self.plan.work {
            Journal::clear(self.store, file, &self.plan.directory)?;
        }
        Ok(())
    }

    /// Starts the job in a session of its own, and returns once its command runs.
    pub fn detached(self) -> anyhow::Result<Job> {
        let log = log_limit::log_for_next_run(self.store, &self.lock, &self.name)?;
        let log_from = log.metadata()?.len();
        let mut command = Command::new(std::env::current_exe()?);
        command.args(["job", "supervise", &self.name.to_string()]).env("HOME", self.store.home());
        command.current_dir("/").stdin(Stdio::null()).stdout(Stdio::piped()).stderr(log);
        sys::job_control::close_files_on_exec();
        let mut supervisor = sys::children::in_own_session(&mut command).spawn()?;
        let store = self.store;
        let job = self.record(supervisor.id(), Some(log_from))?;
        let mut answer = String::new();
        supervisor.stdout.take().context("the supervisor has no output")?.read_to_string(&mut answer)?;
        match answer.trim_end() {
            supervisor::STARTED => control::find(store, &job.name),
            "" => bail!("the job did not start; see `shutgate job log {}`", job.name),
            problem => bail!("{problem}"),
        }
    }

    /// Supervises the job in this process, with the caller's output, and returns its status.
    pub fn here(self) -> anyhow::Result<u8> {
        let store = self.store;
        supervisor::in_foreground(store, self.record(std::process::id(), None)?)
    }

    fn record(self, supervisor: u32, log_from: Option<u64>) -> anyhow::Result<Job> {
        let job = Job {
            name: self.name,
            plan: self.plan,
            owner: control::caller(),
            started: Timestamp::now(),
            boot: lasting::boot()?,
            supervisor: state::identify(supervisor),
            process: None,
            log_from,
            end: None,
        };
        self.lock.save(&job)?;
        Ok(job)
    }
}

/// Ends a step whose supervisor was killed. It can never be recorded as finished, and must not run beside
/// its rerun.
fn end_orphaned_step(store: &Store, plan: &Plan) -> anyhow::Result<()> {
    if matches!(plan.work, Work::Steps { .. })
        && let Some(job) = record::all(store).flatten().find(|job| share_journal(&job.plan, plan))
        && !state::is_supervised(&job)?
        && let Some(step) = state::live_group(&job)?
    {
        control::require_owner(&job)?;
        group::end(step, group::TERM, GRACE)?;
    }
    Ok(())
}

fn share_journal(one: &Plan, other: &Plan) -> bool {
    one.directory == other.directory
        && matches!((&one.work, &other.work), (Work::Steps { file: a, .. }, Work::Steps { file: b, .. }) if a == b)
}

/// All jobs, after forgetting those that ended long ago.
fn recent_jobs(store: &Store, lock: &Lock) -> anyhow::Result<Vec<Job>> {
    let mut recent = Vec::new();
    for job in record::all(store).flatten() {
        let is_old = job.end.is_some_and(|end| Timestamp::now().duration_since(end.time) > KEPT_AFTER_END);
        if is_old && !state::is_supervised(&job)? { lock.forget(&job.name)? } else { recent.push(job) }
    }
    Ok(recent)
}

/// Makes a name from the program's or the file's name and the next free number.
fn new_name(work: &Work, jobs: &[Job]) -> anyhow::Result<JobName> {
    let file = match work {
        Work::Command(words) => words.first().map_or("", String::as_str),
        Work::Steps { file, .. } => file,
    };
    let stem: String = path::name(file).chars().take_while(char::is_ascii_alphanumeric).take(32).collect();
    let prefix = format!("{}-", if stem.is_empty() { "job" } else { &stem });
    let numbers =
        jobs.iter().filter_map(|job| job.name.to_string().strip_prefix(&prefix)?.parse::<u32>().ok());
    format!("{prefix}{}", numbers.max().map_or(1, |last| u64::from(last) + 1))
        .parse()
        .map_err(anyhow::Error::msg)
}

fn ensure_replaceable(earlier: &Job, plan: &Plan) -> anyhow::Result<()> {
    let (name, directory, state) = (&earlier.name, &earlier.plan.directory, JobState::of(earlier)?);
    ensure!(
        state != JobState::Running && state::live_group(earlier)?.is_none(),
        "job {name} is still running in {directory}: wait for it, or `shutgate job stop {name}`"
    );
    ensure!(
        state != JobState::CutOff || *directory == plan.directory,
        "job {name} was cut off in {directory} and can still be resumed: choose another --name"
    );
    Ok(())
}
