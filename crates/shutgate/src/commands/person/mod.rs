//! Commands that let a call through: a person's answers, an agent's pass token, and the panic window.

mod approve;
mod panic;
mod pass;

use std::io::IsTerminal;
use std::process::ExitCode;

use anyhow::{bail, ensure};
use store::Store;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Allow a call that needs approval. With no ID, go through the requests
    Approve(approve::Approve),
    /// Refuse a call that needs approval, or take back an approval that is still unused
    Deny(approve::Deny),
    /// Let the next call of this seat past a rule that the policy lets agents release themselves
    Pass(pass::Pass),
    /// Let every call through for a while, when the gate blocks what it should not
    #[command(subcommand)]
    Panic(panic::Panic),
}

impl Command {
    pub fn run(self, store: &Store) -> anyhow::Result<ExitCode> {
        match self {
            Command::Approve(approve) => approve.run(store),
            Command::Deny(deny) => deny.run(store),
            Command::Pass(pass) => pass.run(store),
            Command::Panic(panic) => panic.run(store),
        }?;
        Ok(ExitCode::SUCCESS)
    }
}

/// Fails unless this runs on a terminal outside any agent's tool call. `deed` follows "only a person can".
pub fn require(deed: &str) -> anyhow::Result<()> {
    if let Some((host, sign)) = hosts::agents::running_this() {
        bail!(
            "only a person can {deed}, and this runs inside {} ({sign}). Run it in a terminal of your own",
            host.title()
        );
    }
    ensure!(
        std::io::stdin().is_terminal(),
        "only a person can {deed}, and this is not a terminal. Run it in one; over SSH, use `ssh -t`"
    );
    Ok(())
}
