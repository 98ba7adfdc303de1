//! Commands about verdicts and the policy that shapes them.

mod check;
mod factor;
mod policy;
mod replay;
mod rules;

use std::process::ExitCode;

use store::Store;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Judge a command without running or recording it. Exits 0 for PASS, 3 for AUTH, 2 for BLOCK
    Check(check::Check),
    /// Print the rules, or all about one
    Rules(rules::Rules),
    /// Show, test and change the policy
    #[command(subcommand)]
    Policy(policy::Command),
    /// Judge past calls under a policy, and list the verdicts that would change
    Replay(replay::Replay),
    /// Enrol the password or authenticator app that loosening needs
    Factor {
        #[command(subcommand)]
        command: Option<factor::Command>,
    },
}

impl Command {
    pub fn run(self, store: &Store) -> anyhow::Result<ExitCode> {
        match self {
            Command::Check(check) => check.run(store),
            Command::Rules(rules) => rules.run(store),
            Command::Policy(command) => command.run(store),
            Command::Replay(replay) => replay.run(store),
            Command::Factor { command } => command.unwrap_or(factor::Command::Status).run(store),
        }
    }
}
