//! Commands for long work: jobs, a timeout, and the cost of paid calls.

mod durations;
mod job;
mod list;
mod resume;
mod spend;
mod within;

use std::process::ExitCode;

use store::Store;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Run commands that outlive the agent, and pick them up after a reboot
    #[command(subcommand)]
    Job(job::Job),
    /// Run a command, and end it with all that it started when the time is up (status 124)
    Within(within::Within),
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
