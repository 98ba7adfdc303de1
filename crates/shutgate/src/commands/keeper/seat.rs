//! `shutgate seat`

use std::io::Write;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;

use anstyle::Style;
use anyhow::{Context, Result, bail, ensure};
use hosts::Host;
use keeper::config::{Role, edit};
use keeper::seat::{self, State};
use keeper::state::Wish;
use keeper::{Moment, daemon};
use seats::Instance;
use store::text::{name, parse_name};
use toml_edit::{Array, Table, value};

use super::{note_if_down, now, say};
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
    #[arg(long, value_name = "DIR", default_value = ".")]
    folder: PathBuf,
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
            Command::Stop { name } => stop(instance, &name, Wish::Stop, "stopped"),
            Command::Retire { name } => stop(instance, &name, Wish::Retire, "retired"),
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
        let folder = self
            .folder
            .canonicalize()
            .with_context(|| format!("{} cannot be found", self.folder.display()))?;
        ensure!(folder.is_dir(), "{} is no folder", folder.display());
        let mut seat = Table::new();
        seat["folder"] = value(folder.to_str().context("the folder's name is not UTF-8")?);
        seat["host"] = value(self.host.name());
        seat["role"] = value(name(self.role));
        if !self.args.is_empty() {
            person::require("give a seat's host its flags")?;
            seat["args"] = value(Array::from_iter(&self.args));
        }
        edit::add(instance, "seat", &self.name, seat)?;
        note_if_down(instance);
        say(&format!("Added {}, in {}.", self.name, folder.display()))
    }
}

fn start(at: &Moment, name: &str, how: fn(&Moment, &str) -> Result<()>) -> Result<()> {
    if seat::wish(at, name)? == Wish::Retire {
        person::require("bring back a retired seat")?;
    }
    if let Some(down) = daemon::down(at.instance, at.now) {
        bail!(down);
    }
    how(at, name)?;
    say(&format!("The keeper is starting {name}."))
}

/// A broken config must not keep anyone from stopping a seat.
fn stop(instance: &Instance, name: &str, wish: Wish, done: &str) -> Result<()> {
    super::must_exist(instance)?;
    seat::stop(&Moment::now(instance, keeper::config::load_or_last_good(instance)), name, wish)?;
    say(&format!("{name} is {done}."))
}

pub fn style(state: State) -> Style {
    match state {
        State::Working | State::Idle => GOOD,
        State::Waiting | State::Capped => WARNING,
        State::Dark => BAD,
        State::Stopped | State::Retired => FAINT,
    }
}

fn list(at: &Moment, json: bool) -> Result<()> {
    let seats = seat::list(at)?;
    note_if_down(at.instance);
    if json {
        return Ok(writeln!(std::io::stdout(), "{}", serde_json::json!({"version": 1, "seats": seats}))?);
    }
    if seats.is_empty() {
        return say(&format!(
            "There are no seats. Add one with: {}",
            at.command("seat add NAME --folder DIR")
        ));
    }
    let row = |seat: seat::Status| {
        let context = seat.context.map(|used| format!("context {used}%"));
        let waiting = (seat.messages_waiting > 0).then(|| format!("{} to be typed", seat.messages_waiting));
        let notes: Vec<_> =
            [Some(seat.detail).filter(|it| !it.is_empty()), context, waiting].into_iter().flatten().collect();
        let folder = seat.folder.display().to_string();
        (
            style(seat.state),
            [seat.name, name(seat.state), name(seat.role), seat.host.to_string(), folder, notes.join("; ")],
        )
    };
    Ok(table(None, &seats.into_iter().map(row).collect::<Vec<_>>())?)
}
