//! Fires what is due, and sees that each firing leaves a receipt.
//!
//! A firing is saved before it is made, so a restart never repeats one, and no cron fires again while its
//! last firing has no receipt.

mod chores;
mod schedule;
#[cfg(test)]
mod tests;

use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Weak};

use crate::outbox::queue::Queue;
use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use seats::Instance;
use store::text::local_time;

pub use self::chores::{Chore, Work, chores};
pub use self::schedule::Schedule;
use crate::config::{self, Config, Task};
use crate::moment::Moment;
use crate::outbox::queue::{Message, Party};
use crate::outbox::{self, Alert};
use crate::state::{Cron, Crons, Firing, Receipt, Seats, Wish};

const RECEIPTS: &str = "receipts.jsonl";
const GAP_NOTICE_EVERY: SignedDuration = SignedDuration::from_mins(10);
/// A clock that goes back by more than this was wrong before. By less, nothing that has fired fires again.
const CLOCK_WAS_WRONG: SignedDuration = SignedDuration::from_hours(3);

pub struct Scheduler {
    shutgate: PathBuf,
    state: Crons,
    /// The config that `plan` was made from.
    planned: Weak<Config>,
    plan: Vec<(Chore, Next)>,
    ended: (Sender<Outcome>, Receiver<Outcome>),
}

/// When a chore is next due, if ever, once that has been worked out.
type Next = Option<Option<Timestamp>>;

/// A cron's name, and the note of its success or failure.
pub type Outcome = (String, Result<String, String>);

impl Scheduler {
    /// `shutgate` is the program that makes the rounds of the record.
    pub fn new(instance: &Instance, shutgate: PathBuf) -> Self {
        let (state, ended) = (instance.load::<Crons>().unwrap_or_default(), mpsc::channel());
        for (name, cron) in &state.0 {
            if cron.open.as_ref().is_some_and(|firing| firing.prompt.is_none()) {
                let _ = ended.0.send((name.clone(), Err("the keeper stopped before it ended".into())));
            }
        }
        Self { shutgate, state, planned: Weak::new(), plan: Vec::new(), ended }
    }

    /// Adds to `receipted` each firing that has ended.
    pub fn tend(&mut self, at: &Moment, receipted: &mut Vec<Outcome>) -> Result<()> {
        let before = self.state.clone();
        if !self.planned.ptr_eq(&Arc::downgrade(&at.config)) {
            self.take_up_config(at);
        }
        let taken = self.state.0.iter().filter_map(|(name, cron)| {
            let (seat, id) = cron.open.as_ref()?.prompt.as_ref()?;
            (!Queue::to_seat(at.instance, seat).holds(id))
                .then(|| (name.clone(), Ok(format!("{seat} took the prompt"))))
        });
        for outcome in taken.chain(self.ended.1.try_iter()).collect::<Vec<_>>() {
            self.close(at, &outcome);
            receipted.push(outcome);
        }
        let mut plan = std::mem::take(&mut self.plan);
        let results: Vec<_> = plan.iter_mut().map(|(chore, next)| self.advance(at, chore, next)).collect();
        self.plan = plan;
        if self.state != before {
            at.instance.save(&self.state)?;
        }
        results.into_iter().collect()
    }

    fn take_up_config(&mut self, at: &Moment) {
        let (chores, mut known) = (chores(&at.config), std::mem::take(&mut self.state.0));
        for Chore { name, schedule, .. } in &chores {
            let fresh = Cron {
                schedule: schedule.to_string(),
                handled: schedule.start(at.now),
                open: None,
                receipt: None,
            };
            let cron = match known.remove(name) {
                Some(cron) if cron.schedule == fresh.schedule => cron,
                Some(cron) => Cron { open: cron.open, ..fresh },
                None => fresh,
            };
            self.state.0.insert(name.clone(), cron);
        }
        for (seat, id) in known.into_values().filter_map(|removed| removed.open?.prompt) {
            // At worst the seat gets a last prompt.
            let _ = Queue::to_seat(at.instance, &seat).remove(&id);
        }
        self.planned = Arc::downgrade(&at.config);
        self.plan = chores.into_iter().map(|chore| (chore, None)).collect();
    }

    fn advance(&mut self, at: &Moment, chore: &Chore, next: &mut Next) -> Result<()> {
        let Some(cron) = self.state.0.get_mut(&chore.name) else { return Ok(()) };
        if let Some(firing) = &mut cron.open {
            if at.now >= firing.expected {
                firing.expected = at.now + GAP_NOTICE_EVERY;
                let why = firing.prompt.as_ref().map_or("it has not ended".into(), |(seat, _)| {
                    format!("{seat} has not taken its prompt")
                });
                let notice = format!("cron {}: no receipt for {}: {why}", chore.name, local_time(firing.due));
                at.alert(Alert::About(firing.prompt.as_ref().map_or("", |(seat, _)| seat)), &notice);
            }
            return Ok(());
        }
        let is_once = matches!(chore.schedule, Schedule::Once(_));
        if !is_once && cron.handled > at.now + CLOCK_WAS_WRONG {
            (cron.handled, *next) = (at.now, None);
        }
        match *next.get_or_insert_with(|| chore.schedule.next_after(cron.handled)) {
            Some(due) if due <= at.now => {
                *next = None;
                self.fire(at, chore, due)
            }
            None if is_once => config::edit::remove(at.instance, "cron", &chore.name).map(drop),
            _ => Ok(()),
        }
    }

    fn fire(&mut self, at: &Moment, chore: &Chore, due: Timestamp) -> Result<()> {
        let Chore { name, schedule, work } = chore;
        let prompt = match work {
            Work::Configured(config::Cron { task: Task::Prompt { seat, text }, by, .. }) => {
                let from = by.clone().map_or(Party::Owner, Party::Seat);
                Some((seat.to_string(), Message::new(from, format!("Cron {name}: {text}"), at.now)))
            }
            _ => None,
        };
        let Some(cron) = self.state.0.get_mut(name) else { return Ok(()) };
        let before = cron.clone();
        cron.handled = schedule.handled(due, at.now);
        let named = prompt.as_ref().map(|(seat, message)| (seat.clone(), message.id.clone()));
        cron.open = Some(Firing { due, expected: at.now + work.limit(), prompt: named });
        let made = match prompt {
            Some((seat, message)) => self.prompt(at, name, &seat, message),
            None => at.instance.save(&self.state).map_err(Into::into).map(|()| {
                let (name, work, shutgate, ended) =
                    (name.clone(), work.clone(), self.shutgate.clone(), self.ended.0.clone());
                at.aside(move |at| {
                    let outcome = work.perform(at, &shutgate, before.handled);
                    let _ = ended.send((name, outcome.map_err(|error| format!("{error:#}"))));
                });
            }),
        };
        made.inspect_err(|_| drop(self.state.0.insert(name.clone(), before)))
    }

    /// The message comes first, since a firing whose message is missing reads as taken.
    fn prompt(&mut self, at: &Moment, name: &str, seat: &str, message: Message) -> Result<()> {
        if at.instance.load::<Seats>()?.0.get(seat).is_some_and(|seat| seat.wish != Wish::Run) {
            self.close(at, &(name.into(), Ok(format!("skipped, since the owner has stopped {seat}"))));
            return Ok(());
        }
        outbox::send(at, message, Some(seat)).map(drop)
    }

    fn close(&mut self, at: &Moment, (name, outcome): &Outcome) {
        let Some(cron) = self.state.0.get_mut(name) else { return };
        let Some(Firing { due, .. }) = cron.open.take() else { return };
        let (Ok(note) | Err(note)) = outcome;
        let receipt = Receipt { due, time: at.now, ok: outcome.is_ok(), note: at.config.scrubbed(note) };
        let line = serde_json::json!({"version": 1, "cron": name, "receipt": receipt});
        // The state keeps it too, and a failure to save that is reported.
        let _ = at.instance.log(RECEIPTS, &line.to_string());
        cron.receipt = Some(receipt);
    }
}
