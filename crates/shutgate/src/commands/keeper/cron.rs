//! `shutgate cron`

use std::io::Write;

use anyhow::{Context, Result, ensure};
use keeper::TickContext;
use keeper::config::{TimeSpan, edit};
use keeper::cron::{CronRecords, entries};
use seats::Instance;
use store::text::local_time;
use toml_edit::{Table, value};

use super::common::{machine_here, note_if_down, now, say};
use crate::commands::person;
use crate::terminal::{BAD, FAINT, GOOD, WARNING, table};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Add a cron to the keeper's config
    Add(Add),
    /// Remove one. An agent can remove only those that an agent added
    Remove {
        /// The cron's name
        name: String,
    },
    /// Each cron, with its last receipt and its next firing
    List {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
}

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("when").required(true), group = clap::ArgGroup::new("what").required(true))]
pub struct Add {
    /// The cron's name
    name: String,
    /// Minute, hour, day, month and weekday, as in "0 9 * * 1-5"
    #[arg(long, group = "when", value_name = "FIELDS")]
    schedule: Option<String>,
    /// An interval, as in 15m
    #[arg(long, group = "when", value_name = "LENGTH")]
    every: Option<String>,
    /// Once: at 2030-05-01T14:30, or after a length of time such as 2h
    #[arg(long, group = "when", value_name = "TIME")]
    at: Option<String>,
    /// As in Europe/Berlin [default: the machine's]
    #[arg(long)]
    zone: Option<String>,
    /// The seat to prompt [default: this one]
    #[arg(long, conflicts_with = "run")]
    seat: Option<String>,
    /// What to type into the seat
    #[arg(long, group = "what", value_name = "TEXT")]
    prompt: Option<String>,
    /// An `sh -c` string. The gate does not judge it, so only a person can give one
    #[arg(long, group = "what", value_name = "COMMAND")]
    run: Option<String>,
}

impl Command {
    pub fn run(self, instance: &Instance) -> Result<()> {
        let tick = now(instance)?;
        match self {
            Command::Add(add) => add.run(&tick),
            Command::List { json } => list(&tick, json),
            Command::Remove { name } => {
                if tick.config.crons.get(name.as_str()).is_some_and(|cron| cron.by.is_none()) {
                    person::require("remove one of the owner's crons")?;
                }
                ensure!(edit::remove(instance, "cron", &name)?, "no cron is called `{name}`");
                say(&format!("Removed {name}."))
            }
        }
    }
}

impl Add {
    fn run(self, tick: &TickContext) -> Result<()> {
        let person = person::require("have the keeper run a command");
        let machine = machine_here(tick.instance.store());
        let by = person.is_err().then(|| machine.seat().to_owned());
        if self.run.is_some() {
            person?;
        }
        let seat = self.seat.or_else(|| self.prompt.is_some().then(|| machine.seat().into()));
        let time = self.at.map(|time| {
            TimeSpan::try_from(time.clone()).map_or(time, |it| format!("{:.0}", tick.now + it.0))
        });
        let keys = [
            ("schedule", self.schedule),
            ("every", self.every),
            ("at", time),
            ("zone", self.zone),
            ("seat", seat),
            ("prompt", self.prompt),
            ("run", self.run),
            ("by", by),
        ];
        let table: Table = keys.into_iter().filter_map(|(key, text)| Some((key, value(text?)))).collect();
        let config = edit::add(tick.instance, "cron", &self.name, table)?;
        let schedule = &config.crons.get(self.name.as_str()).context("it was not added")?.schedule;
        note_if_down(tick.instance);
        let first =
            schedule.next_after(tick.now).map_or("at once, since its time has passed".into(), local_time);
        say(&format!("Added {}. It first fires {first}.", self.name))
    }
}

fn list(tick: &TickContext, json: bool) -> Result<()> {
    let known = tick.instance.load::<CronRecords>()?.0;
    note_if_down(tick.instance);
    let (mut rows, mut objects) = (Vec::new(), Vec::new());
    for entry in entries(&tick.config) {
        let schedule = entry.schedule.to_string();
        let state = known.get(&entry.name).filter(|cron| cron.schedule == schedule);
        let next =
            entry.schedule.next_after(state.map_or(entry.schedule.start(tick.now), |cron| cron.handled));
        let (open, receipt) =
            (state.and_then(|it| it.open.as_ref()), state.and_then(|it| it.receipt.as_ref()));
        let (style, word, note) = match (open, receipt) {
            (Some(firing), _) => (WARNING, "open", format!("no receipt yet for {}", local_time(firing.due))),
            (_, Some(it)) if it.ok => (GOOD, "ok", format!("{}: {}", local_time(it.time), it.note)),
            (_, Some(it)) => (BAD, "failed", format!("{}: {}", local_time(it.time), it.note)),
            (None, None) => (FAINT, "new", String::new()),
        };
        objects.push(serde_json::json!({
            "name": entry.name, "schedule": schedule, "next": next, "open": open.map(|it| it.due), "receipt": receipt,
        }));
        let next = next.map_or(String::new(), |next| format!("next {}", local_time(next)));
        rows.push((style, [entry.name, word.into(), schedule, next, note]));
    }
    if json {
        return Ok(writeln!(std::io::stdout(), "{}", serde_json::json!({"version": 1, "crons": objects}))?);
    }
    Ok(table(None, &rows)?)
}
