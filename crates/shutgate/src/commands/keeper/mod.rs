//! The keeper's commands. None talks to the daemon: they share its files.

mod common;
mod cron;
mod daemon;
mod seat;
mod send;
mod watch;

use std::process::ExitCode;

use anyhow::Result;
use store::Store;

use self::common::InstanceArg;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Run the daemon that keeps seats up, fires crons, watches the machine and reaches the owner
    Keeper(WithInstance<daemon::Command>),
    /// Agents that the keeper keeps running, each in its own folder and tmux session
    Seat(WithInstance<seat::Command>),
    /// Prompts and commands on a schedule
    Cron(WithInstance<cron::Command>),
    /// The keeper's probes of this machine and its services
    Watch(WithInstance<watch::Command>),
    /// Send a message to the owner, or to a seat
    Send(send::Send),
}

#[derive(clap::Args)]
pub struct WithInstance<C: clap::Subcommand> {
    #[command(flatten)]
    which: InstanceArg,
    #[command(subcommand)]
    command: C,
}

impl Command {
    pub fn run(self, store: &Store) -> Result<ExitCode> {
        match self {
            Command::Keeper(WithInstance { which, command }) => return command.run(&which.instance(store)?),
            Command::Watch(WithInstance { which, command }) => return command.run(&which.instance(store)?),
            Command::Seat(WithInstance { which, command }) => command.run(&which.instance(store)?),
            Command::Cron(WithInstance { which, command }) => command.run(&which.instance(store)?),
            Command::Send(send) => send.run(store),
        }?;
        Ok(ExitCode::SUCCESS)
    }
}
