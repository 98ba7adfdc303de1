//! Commands that let a call through: a person's answers, an agent's pass token, and the panic window.

mod approve;
mod panic;
mod pass;

use std::process::ExitCode;

use store::Store;

pub use crate::presence::require;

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
