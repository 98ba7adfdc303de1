//! The commands that go with the ship gate and the team guards.

mod lint;
mod ship;

use std::process::ExitCode;

use store::Store;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Run the check that opens the ship gate, or the whole chain to production
    #[command(subcommand)]
    Ship(ship::Command),
    /// List what makes the text on stdin hard to read. Exits 3 if anything does
    Lint(lint::Lint),
}

impl Command {
    pub fn run(self, store: &Store) -> anyhow::Result<ExitCode> {
        match self {
            Command::Ship(command) => command.run(store),
            Command::Lint(lint) => lint.run(store),
        }
    }
}
