//! `shutgate policy`.

mod change;
mod readout;
mod show;

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use policy::settings::Settings;
use store::Store;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show the policy in force, and any edit that waits for `apply`
    Show(show::Show),
    /// Test the policy files, or FILE, and say what applying it would loosen
    Check {
        /// A candidate for the owner's policy
        file: Option<PathBuf>,
    },
    /// Approve ~/.shutgate/policy.toml, or put FILE in its place. Loosening takes a factor
    Apply {
        /// A policy file [default: ~/.shutgate/policy.toml]
        file: Option<PathBuf>,
    },
    /// Undo unapproved edits or, with none, go back one version
    Rollback {
        /// Go back to this version of `history` instead
        version: Option<usize>,
    },
    /// List the approved versions, or print one
    History {
        /// The version to print
        version: Option<usize>,
    },
    /// Let this project's policy loosen, for as long as its content stays the same
    Trust {
        /// Stop trusting it
        #[arg(long)]
        revoke: bool,
    },
    /// Report each shadow or warn rule's hits by seat, and whether it can be promoted there
    Readout {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Mark a record, by its number in `shutgate log`, as a call that should not have been flagged
    FalseAlarm {
        /// The record's number
        record: u64,
        /// Why the call was right. It goes on record
        #[arg(long, value_name = "TEXT")]
        reason: Option<String>,
    },
    /// Print the JSON Schema of a policy file
    Schema,
}

impl Command {
    pub fn run(self, store: &Store) -> anyhow::Result<ExitCode> {
        let out = &mut anstream::stdout();
        match self {
            Command::Show(show) => show.run(store, out),
            Command::Check { file } => show::check(store, file.as_deref(), out),
            Command::Apply { file } => change::apply(store, file.as_deref(), out),
            Command::Rollback { version } => change::rollback(store, version, out),
            Command::History { version } => show::history(store, version, out),
            Command::Trust { revoke } => change::trust(store, revoke, out),
            Command::Readout { json } => readout::report(store, json, out),
            Command::FalseAlarm { record, reason } => readout::mark_false_alarm(store, record, reason, out),
            Command::Schema => Ok(writeln!(out, "{:#}", Settings::schema())?),
        }?;
        Ok(ExitCode::SUCCESS)
    }
}
