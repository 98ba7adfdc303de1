//! `shutgate send`

use std::io::{IsTerminal, Read};

use anyhow::{Result, bail, ensure};
use approval::tokens;
use audit::{self, Outcome, Record};
use jiff::Timestamp;
use judge::Judge;
use keeper::outbox::{self, MAX_TEXT_SIZE, Message, Party, Queue, courier};
use keeper::seat::{self, DesiredState};
use keeper::{TickContext, config, daemon};
use machine::Machine;
use store::Store;

use super::common::{InstanceArg, machine_here, must_exist, note_if_down, say};
use crate::commands::person;

const LINT: &str = "team.lint";

#[derive(clap::Args)]
pub struct Send {
    #[command(flatten)]
    which: InstanceArg,
    /// A seat, in place of the owner. It is typed there once the seat's turn has ended
    #[arg(long, value_name = "SEAT")]
    to: Option<String>,
    /// The message [default: stdin]
    text: Vec<String>,
}

impl Send {
    pub fn run(self, store: &Store) -> Result<()> {
        let instance = self.which.instance(store)?;
        must_exist(&instance)?;
        let text = if self.text.is_empty() || self.text == ["-"] { stdin()? } else { self.text.join(" ") };
        ensure!(!text.trim().is_empty(), "the message is empty");
        let tick = TickContext::now(&instance, config::load_or_last_good(&instance));
        if let Some(to) = &self.to {
            ensure!(
                seat::desired_state(&tick, to)? != DesiredState::Retire,
                "{to} is retired, and takes no messages"
            );
        }
        let machine = machine_here(store);
        let from = person::require("").map_or_else(|_| Party::Seat(machine.seat().into()), |()| Party::Owner);
        if self.to.is_none() && from != Party::Owner {
            lint(store, &machine, &text)?;
        }
        let id = outbox::send(&tick, Message::new(from, text.trim_end(), tick.now), self.to.as_deref())?;
        if self.to.is_none() && daemon::down(&instance, tick.now).is_some() {
            courier::deliver(&tick)?;
            if !Queue::to_owner(&instance).holds(&id) {
                return say("Sent.");
            }
            if let (_, Some(problem)) = courier::backlog(&instance)? {
                anstream::eprintln!("shutgate: {}", store::text::visible(&problem));
            }
        }
        if let Err(error) = config::load(&instance) {
            anstream::eprintln!("shutgate: {}", store::text::visible(&format!("{error:#}")));
        }
        note_if_down(&instance);
        say(&format!("Queued for {}.", self.to.as_deref().unwrap_or("the owner")))
    }
}

/// Lints a message to the owner, since the gate cannot see a text that a script puts together. If the gate
/// saw the flaws and let the call through, the message is sent.
fn lint(store: &Store, machine: &Machine, text: &str) -> Result<()> {
    // A policy that does not load blocks every agent, and the owner must be able to hear of that.
    let Ok(judge) = Judge::load(store, machine, machine.seat()) else { return Ok(()) };
    let settings = &judge.settings().lint;
    let flaws = if settings.on { policy::lint::lint(text, settings) } else { Vec::new() };
    if flaws.is_empty() || was_released(store, machine.seat())? {
        return Ok(());
    }
    let lines: String = flaws.iter().map(|flaw| format!("\n  {flaw}")).collect();
    bail!("not sent, because of the send lint [{LINT}]:{lines}")
}

fn was_released(store: &Store, seat: &str) -> Result<bool> {
    let is_recent = |record: &Record| Timestamp::now().duration_since(record.time) < tokens::LASTS;
    let mut recent = audit::backwards(store)?.map_while(Result::ok).take_while(is_recent);
    let call = recent.find(|record| record.seat == seat && record.outcome.is_some());
    let was_refused =
        |call: &Record| matches!(call.outcome, Some(Outcome::Blocked | Outcome::Denied | Outcome::Timeout));
    Ok(call.is_some_and(|call| !was_refused(&call) && call.reasons.iter().any(|reason| reason.code == LINT)))
}

fn stdin() -> Result<String> {
    ensure!(!std::io::stdin().is_terminal(), "give the message as an argument, or pipe it in");
    let mut bytes = Vec::new();
    std::io::stdin().take(MAX_TEXT_SIZE as u64 + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() <= MAX_TEXT_SIZE, "a message may have at most {} KiB", MAX_TEXT_SIZE >> 10);
    Ok(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').into())
}
