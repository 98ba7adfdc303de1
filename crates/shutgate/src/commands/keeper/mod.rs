//! The keeper's commands. None talks to the daemon: they share its files.

mod cron;
mod daemon;
mod seat;
mod send;
mod watch;

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use keeper::Moment;
use machine::Machine;
use seats::{DEFAULT_INSTANCE, INSTANCE_VARIABLE, Instance};
use store::Store;
use store::text::visible;

use crate::terminal::wrapped;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Run the daemon that keeps seats up, fires crons, watches the machine and reaches the owner
    Keeper(Aimed<daemon::Command>),
    /// Agents that the keeper keeps running, each in its own folder and tmux session
    Seat(Aimed<seat::Command>),
    /// Prompts and commands on a schedule
    Cron(Aimed<cron::Command>),
    /// The keeper's probes of this machine and its services
    Watch(Aimed<watch::Command>),
    /// Send a message to the owner, or to a seat
    Send(send::Send),
}

#[derive(clap::Args)]
pub struct Aimed<C: clap::Subcommand> {
    #[command(flatten)]
    aim: Aim,
    #[command(subcommand)]
    command: C,
}

#[derive(clap::Args)]
struct Aim {
    /// Which keeper, where there are several [default: $SHUTGATE_KEEPER, else default]
    #[arg(long, global = true, value_name = "NAME")]
    instance: Option<String>,
}

impl Aim {
    fn instance(self, store: &Store) -> Result<Instance> {
        let name =
            self.instance.or_else(|| std::env::var(INSTANCE_VARIABLE).ok().filter(|name| !name.is_empty()));
        Ok(Instance::new(store, name.as_deref().unwrap_or(DEFAULT_INSTANCE))?)
    }
}

impl Command {
    pub fn run(self, store: &Store) -> Result<ExitCode> {
        match self {
            Command::Keeper(Aimed { aim, command }) => return command.run(&aim.instance(store)?),
            Command::Watch(Aimed { aim, command }) => return command.run(&aim.instance(store)?),
            Command::Seat(Aimed { aim, command }) => command.run(&aim.instance(store)?),
            Command::Cron(Aimed { aim, command }) => command.run(&aim.instance(store)?),
            Command::Send(send) => send.run(store),
        }?;
        Ok(ExitCode::SUCCESS)
    }
}

fn now(instance: &Instance) -> Result<Moment<'_>> {
    must_exist(instance)?;
    Ok(Moment::now(instance, keeper::config::load(instance)?))
}

/// A mistyped instance must not read as one with nothing to report.
fn must_exist(instance: &Instance) -> Result<()> {
    let down = keeper::daemon::down(instance, jiff::Timestamp::now());
    let exists = instance.name() == DEFAULT_INSTANCE || instance.config_path().exists() || down.is_none();
    ensure!(exists, "{} does not exist, and {}", instance.config_path().display(), down.unwrap_or_default());
    Ok(())
}

fn note_if_down(instance: &Instance) {
    if let Some(down) = keeper::daemon::down(instance, jiff::Timestamp::now()) {
        crate::terminal::complain(&down);
    }
}

/// The machine as the hook sees it from here, which knows this seat's name.
fn machine_here(store: &Store) -> Machine {
    let folder = std::env::current_dir().unwrap_or_else(|_| store.home().into());
    Machine::new(store, hosts::agents::session().as_deref(), &folder.to_string_lossy())
}

fn say(text: &str) -> Result<()> {
    Ok(writeln!(io::stdout(), "{}", wrapped("", &visible(text)))?)
}
