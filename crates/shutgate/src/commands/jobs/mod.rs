//! Commands for long work: jobs, a timeout, and the cost of paid calls.

mod job;
mod list;
mod resume;
mod spend;

use std::process::ExitCode;
use std::time::Duration;

use keeper::jobs::group::{self, Ending};
use store::Store;
use store::text::visible;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Run commands that outlive the agent, and pick them up after a reboot
    #[command(subcommand)]
    Job(job::Job),
    /// Run a command, and end it with all that it started when the time is up (status 124)
    Within(Within),
    /// Keep count of what paid calls cost
    #[command(subcommand)]
    Spend(spend::Spend),
}

impl Command {
    pub fn run(self, store: &Store) -> anyhow::Result<ExitCode> {
        match self {
            Command::Job(job) => job.run(store).map(ExitCode::from),
            Command::Within(within) => Ok(within.run().into()),
            Command::Spend(spend) => spend.run(store),
        }
    }
}

#[derive(clap::Args)]
pub struct Within {
    /// Seconds, or a time such as 90s, 5m or 2h
    #[arg(value_name = "SECONDS", value_parser = parse_limit)]
    limit: Duration,
    #[command(flatten)]
    grace: Grace,
    /// The program and its arguments
    #[arg(last = true, required = true, value_name = "CMD")]
    words: Vec<String>,
}

impl Within {
    fn run(self) -> u8 {
        match group::within(&self.words, self.limit, self.grace.time()) {
            Ok(ending) => {
                if ending == Ending::TimedOut {
                    eprintln!("shutgate: the command was ended after {:?}", self.limit);
                }
                ending.status()
            }
            Err(unstarted) => {
                eprintln!("shutgate: {}", visible(&unstarted.message));
                unstarted.status
            }
        }
    }
}

#[derive(clap::Args)]
pub struct Grace {
    /// The time between SIGTERM and SIGKILL [default: 10]
    #[arg(long, value_name = "SECONDS", value_parser = parse_duration)]
    grace: Option<Duration>,
}

impl Grace {
    fn time(&self) -> Duration {
        self.grace.unwrap_or(keeper::jobs::GRACE)
    }
}

fn parse_duration(text: &str) -> Result<Duration, &'static str> {
    let duration = match text.parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => text.parse::<jiff::SignedDuration>().ok().and_then(|time| time.try_into().ok()),
    };
    duration.ok_or("it must be a number of seconds, or a time such as 90s, 5m or 2h")
}

/// To GNU `timeout` zero means no limit, so it is refused rather than taken either way.
fn parse_limit(text: &str) -> Result<Duration, &'static str> {
    Some(parse_duration(text)?).filter(|limit| !limit.is_zero()).ok_or("it must be more than 0")
}

/// A command or a path as it may be shown: without secrets, and as plain text on one line.
fn shown(text: &str) -> String {
    visible(&redact::secrets_in_command(text)).into_owned()
}
