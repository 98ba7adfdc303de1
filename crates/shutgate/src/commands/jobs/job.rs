//! `job`: starting, watching and stopping.

use std::io::{Write, stdout};
use std::time::Duration;

use keeper::jobs::launch::Launch;
use keeper::jobs::record::{JobName, Work};
use keeper::jobs::{self, JobState, WaitOutcome, group, plan, supervisor};
use store::Store;
use store::text::visible;

use super::durations::{Grace, parse_duration};
use super::{list, resume};

/// How `wait` says that the job ended without what was waited for. 1 and 2 are this command's own errors.
const ENDED_OTHERWISE: u8 = 3;
const TAIL_LINES: usize = 10;

#[derive(clap::Subcommand)]
pub enum Job {
    /// Start a command apart from this session, with its output in a log
    Start {
        /// What to call it [default: the program's name and a number]
        #[arg(long)]
        name: Option<JobName>,
        /// The program and its arguments. For a line of shell: sh -c '...'
        #[arg(last = true, required = true, value_name = "CMD")]
        words: Vec<String>,
    },
    /// Run the steps of a bash script, skipping those that have finished before
    Run {
        /// A script in which each step begins with a `# step: NAME` line
        file: String,
        /// Run finished steps too
        #[arg(long)]
        fresh: bool,
        /// Run apart from this session, as `job start` does
        #[arg(long)]
        detach: bool,
        /// $1, $2 and so on in every step
        #[arg(last = true, value_name = "ARG")]
        arguments: Vec<String>,
    },
    /// Show every job, and how it stands
    List(list::List),
    /// Show the end of a job's output
    Log {
        /// The job's name, as `job list` shows it
        job: JobName,
        /// How many lines
        #[arg(short = 'n', long, default_value_t = 50)]
        lines: usize,
    },
    /// Wait for a line of output, or for success. Exit 0 then, 3 if the job ends otherwise, 124 on timeout
    Wait {
        /// The job's name, as `job list` shows it
        job: JobName,
        /// A regular expression that the line matches
        #[arg(long, value_name = "PATTERN", allow_hyphen_values = true)]
        until: Option<String>,
        /// Seconds, or a time such as 90s, 5m or 2h [default: none]
        #[arg(long, value_name = "SECONDS", value_parser = parse_duration)]
        timeout: Option<Duration>,
    },
    /// End a job and all that it started
    Stop {
        /// The job's name, as `job list` shows it
        job: JobName,
        #[command(flatten)]
        grace: Grace,
    },
    /// Restart what a reboot cut off, and report what vanished with the temp folder
    Resume(resume::Resume),
    #[command(hide = true)]
    Supervise { job: JobName },
}

impl Job {
    pub fn run(self, store: &Store) -> anyhow::Result<u8> {
        match self {
            Job::Start { name, words } => {
                detach(store, Launch::new(store, name, plan::new(store, Work::Command(words))?)?)?;
            }
            Job::Run { file, fresh, detach: is_detached, arguments } => {
                let launch = Launch::new(store, None, plan::new(store, Work::Steps { file, arguments })?)?;
                if fresh {
                    launch.forget_steps()?;
                }
                if !is_detached {
                    return launch.here();
                }
                detach(store, launch)?;
            }
            Job::List(list) => list.run(store)?,
            Job::Log { job, lines } => {
                let lines = jobs::tail(store, &jobs::find(store, &job)?, lines)?;
                lines.iter().try_for_each(|line| writeln!(stdout(), "{line}"))?;
            }
            Job::Wait { job, until, timeout } => return wait(store, &job, until.as_deref(), timeout),
            Job::Stop { job, grace } => {
                let did =
                    if jobs::stop(store, &job, grace.time())? { "is stopped" } else { "had already ended" };
                writeln!(stdout(), "Job {job} {did}.")?;
            }
            Job::Resume(resume) => return resume.run(store),
            Job::Supervise { job } => return supervisor::detached(store, &job),
        }
        Ok(0)
    }
}

/// Only the name goes to stdout, for `job=$(shutgate job start ...)`.
fn detach(store: &Store, launch: Launch) -> anyhow::Result<()> {
    let name = launch.detached()?.name;
    writeln!(stdout(), "{name}")?;
    let log = keeper::jobs::record::log_path(store, &name);
    eprintln!("Started job {name}. Its output goes to\n  {}", visible(&log.to_string_lossy()));
    Ok(())
}

fn wait(store: &Store, name: &JobName, until: Option<&str>, timeout: Option<Duration>) -> anyhow::Result<u8> {
    let (news, status) = match jobs::wait(store, name, until, timeout.unwrap_or(Duration::MAX))? {
        WaitOutcome::Matched(line) => return Ok(writeln!(stdout(), "{line}").map(|()| 0)?),
        WaitOutcome::Ended(JobState::Exited(0)) if until.is_none() => {
            return Ok(writeln!(stdout(), "Job {name} exited 0.").map(|()| 0)?);
        }
        WaitOutcome::Ended(state) => {
            let verb = if matches!(state, JobState::Exited(_)) { "" } else { "was " };
            let unmet = if until.is_some() { ", and no line matched" } else { "" };
            (format!("job {name} {verb}{state}{unmet}"), ENDED_OTHERWISE)
        }
        WaitOutcome::TimedOut => (format!("the time is up; job {name} is left as it is"), group::TIMED_OUT),
    };
    eprintln!("shutgate: {news}");
    for line in jobs::tail(store, &jobs::find(store, name)?, TAIL_LINES).unwrap_or_default() {
        eprintln!("  {line}");
    }
    Ok(status)
}
