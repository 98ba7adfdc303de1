use std::process::ExitCode;

use store::Store;

#[derive(clap::Subcommand)]
pub enum Command {}

impl Command {
    pub fn run(self, _store: &Store) -> anyhow::Result<ExitCode> {
        match self {}
    }
}
