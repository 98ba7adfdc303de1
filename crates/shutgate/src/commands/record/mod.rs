//! The commands that read the record. Their logic is in `audit`, `auditor`, `export` and `dashboard`.

mod challenge;
mod dash;
mod export;
mod filter;
mod log;
mod output;
mod pack;
mod review;
mod stats;
mod truth;
mod verify;

use std::process::ExitCode;

use store::Store;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show the newest decisions and events
    Log(log::Args),
    /// Count interruptions, and show which rules cause them
    Stats(stats::Args),
    /// Serve a live page, on which waiting calls can be answered too
    Dash(dash::Args),
    /// Verify, export, pack or review the record
    #[command(subcommand)]
    Audit(Audit),
    /// Keep a ledger of false claims that were caught
    #[command(subcommand)]
    Truth(truth::Command),
    /// Have a fresh, read-only agent try to refute a claim
    Challenge(challenge::Args),
}

#[derive(clap::Subcommand)]
pub enum Audit {
    /// Check that no record was edited, removed, reordered or cut off; exit 1 if one was
    Verify(verify::Args),
    /// Send what is new to a collector
    Export(export::Args),
    /// Write one archive with the evidence for a period
    Pack(pack::Args),
    /// List what a person should look at in the last hour; exit 3 if there is anything
    Review(review::Args),
}

impl Command {
    pub fn run(self, store: &Store) -> anyhow::Result<ExitCode> {
        match self {
            Self::Log(args) => log::run(store, args),
            Self::Stats(args) => stats::run(store, args),
            Self::Audit(Audit::Verify(args)) => verify::run(store, &args),
            Self::Audit(Audit::Export(args)) => export::run(store, args),
            Self::Audit(Audit::Pack(args)) => pack::run(store, args),
            Self::Audit(Audit::Review(args)) => review::run(store, &args),
            Self::Dash(args) => dash::run(store, &args),
            Self::Truth(command) => truth::run(store, command),
            Self::Challenge(args) => challenge::run(store, &args),
        }
    }
}
