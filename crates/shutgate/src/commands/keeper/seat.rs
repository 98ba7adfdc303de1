//! `shutgate seat`

use std::io::Write;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;

use anstyle::Style;
use anyhow::{Context, Result, bail, ensure};
use hosts::Host;
use keeper::config::{Role, edit};
use keeper::seat::{self, DesiredState, SeatState};
use keeper::{TickContext, daemon};
use seats::Instance;
use store::text::{name, parse_name};
use toml_edit::{Array, Table, value};

use super::common::{note_if_down, now, say};
use crate::commands::person;
use crate::terminal::{BAD, FAINT, GOOD, WARNING, table};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Add a seat to the keeper's config, which starts it
    Add(Add),
    /// Start a seat that was stopped, or that has crashed too often
    Start {
        /// The seat's name
        name: String,
    },
    /// End a seat's host until it is started again. Its conversation is kept
    Stop {
        /// The seat's name
        name: String,
    },
    /// End a seat's host and resume its conversation
    Restart {
        /// The seat's name
        name: String,
    },
    /// Stop a seat for good. Only a person can start it again
    Retire {
        /// The seat's name
        name: String,
    },
    /// Show a seat's terminal. Leave it with Ctrl-b d
    Attach {
        /// The seat's name
        name: String,
    },
    /// Each seat's state
    List {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
}

#[derive(clap::Args)]
pub struct Add {
    /// The seat's name
    name: String,
    /// Where it works
    #[arg(long = "folder", value_name = "DIR", default_value = ".")]
    directory: PathBuf,
    /// claude, codex, gemini, copilot, cursor or opencode
    #[arg(long, default_value = "claude")]
    host: Host,
    /// orchestrator, specialist, auditor or sentinel
    #[arg(long, value_parser = parse_name::<Role>, default_value = "specialist")]
    role: Role,
    /// Flags for the host. Only a person can give them
    #[arg(last = true)]
    args: Vec<String>,
}

impl Command {
    pub fn run(self, instance: &Instance) -> Result<()> {
        match self {
            Command::Add(add) => add.run(instance),
            Command::List { json } => list(&now(instance)?, json),
            Command::Start { name } => start(&now(instance)?, &name, seat::start),
            Command::Restart { name } => start(&now(instance)?, &name, seat::restart),
            Command::Stop { name } => stop(instance, &name, DesiredState::Stop, "stopped"),
            Command::Retire { name } => stop(instance, &name, DesiredState::Retire, "retired"),
            Command::Attach { name } => {
                let mut tmux = seat::attach(&now(instance)?, &name)?;
                person::require("type into a seat")?;
                Err(tmux.exec()).context("tmux cannot be run")
            }
        }
    }
}

impl Add {
    fn run(self, instance: &Instance) -> Result<()> {
        let directory = self
            .directory
            .canonicalize()
            .with_context(|| format!("{} cannot be found", self.directory.display()))?;
        ensure!(directory.is_dir(), "{} is no folder", directory.display());
        let mut seat = Table::new();
        seat["folder"] = value(directory.to_str().context("the folder's name is not UTF-8")?);
        seat["host"] = value(self.host.name());
        seat["role"] = value(name(self.role));
        if !self.args.is_empty() {
            person::require("give a seat's host its flags")?;
            seat["args"] = value(Array::from_iter(&self.args));
        }
        edit::add(instance, "seat", &self.name, seat)?;
        note_if_down(instance);
        say(&format!("Added {}, in {}.", self.name, directory.display()))
    }
}

fn start(tick: &TickContext, name: &str, how: fn(&TickContext, &str) -> Result<()>) -> Result<()> {
    if seat::desired_state(tick, name)? == DesiredState::Retire {
        person::require("bring back a retired seat")?;
    }
    if let Some(down) = daemon::down(tick.instance, tick.now) {
        bail!(down);
    }
    how(tick, name)?;
    say(&format!("The keeper is starting {name}."))
}

/// A broken config must not keep anyone from stopping a seat.
fn stop(instance: &Instance, name: &str, desired: DesiredState, done: &str) -> Result<()> {
    super::common::must_exist(instance)?;
    seat::stop(&TickContext::now(instance, keeper::config::load_or_last_good(instance)), name, desired)?;
    say(&format!("{name} is {done}."))
}

pub fn style(state: SeatState) -> Style {
    match state {
        SeatState::Working | SeatState::Idle => GOOD,
        SeatState::Waiting | SeatState::Capped => WARNING,
        SeatState::Unresponsive => BAD,
        SeatState::Stopped | SeatState::Retired => FAINT,
    }
}

fn list(tick: &TickContext, json: bool) -> Result<()> {
    let seats = seat::list(tick)?;
    note_if_down(tick.instance);
    if json {
        return Ok(writeln!(std::io::stdout(), "{}", serde_json::json!({"version": 1, "seats": seats}))?);
    }
    if seats.is_empty() {
        return say(&format!(
            "There are no seats. Add one with: {}",
            tick.instance.command_line("seat add NAME --folder DIR")
        ));
    }
    let row = |seat: seat::SeatStatus| {
        let context = seat.context.map(|used| format!("context {used}%"));
        let waiting = (seat.messages_waiting > 0).then(|| format!("{} to be typed", seat.messages_waiting));
        let notes: Vec<_> =
            [Some(seat.detail).filter(|it| !it.is_empty()), context, waiting].into_iter().flatten().collect();
        let directory = seat.directory.display().to_string();
        (
            style(seat.state),
            [
                seat.name,
                name(seat.state),
                name(seat.role),
                seat.host.to_string(),
                directory,
                notes.join("; "),
            ],
        )
    };
    Ok(table(None, &seats.into_iter().map(row).collect::<Vec<_>>())?)
}
