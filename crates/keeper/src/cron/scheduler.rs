//! Fires what is due, and sees that each firing leaves a receipt.
//!
//! A firing is saved before it is made, so a restart never repeats one, and no cron fires again while its
//! last firing has no receipt.

use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Weak};

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use seats::Instance;
use store::text::local_time;

use super::entries::{CronEntry, Work, entries};
use super::stored::{CronRecord, CronRecords, Firing, Receipt};
use crate::config::{self, Config, Schedule, Task};
use crate::outbox::{self, Alert, Message, Party, Queue};
use crate::seat::stored::{DesiredState, SeatRecords};
use crate::tick::TickContext;

pub(super) const RECEIPTS: &str = "receipts.jsonl";
const GAP_NOTICE_EVERY: SignedDuration = SignedDuration::from_mins(10);
/// If the clock goes back by more than this, schedules restart from the new time. After a smaller step
/// they wait, so that nothing fires twice.
const CLOCK_WAS_WRONG: SignedDuration = SignedDuration::from_hours(3);

pub struct Scheduler {
    shutgate: PathBuf,
    state: CronRecords,
    /// The config that `plan` was made from.
    planned: Weak<Config>,
    plan: Vec<(CronEntry, Next)>,
    ended: (Sender<Outcome>, Receiver<Outcome>),
}

/// When a chore is next due, if ever, once that has been worked out.
type Next = Option<Option<Timestamp>>;

/// A cron's name, and the note of its success or failure.
pub type Outcome = (String, Result<String, String>);

impl Scheduler {
    /// `shutgate` is the program that runs the built-in reviews.
    pub fn new(instance: &Instance, shutgate: PathBuf) -> Self {
        let (state, ended) = (instance.load::<CronRecords>().unwrap_or_default(), mpsc::channel());
        for (name, cron) in &state.0 {
            if cron.open.as_ref().is_some_and(|firing| firing.prompt.is_none()) {
                let _ = ended.0.send((name.clone(), Err("the keeper stopped before it ended".into())));
            }
        }
        Self { shutgate, state, planned: Weak::new(), plan: Vec::new(), ended }
    }

    /// Closes the firings that have ended, adding each to `finished`, and fires what is due.
    pub fn reconcile(&mut self, tick: &TickContext, finished: &mut Vec<Outcome>) -> Result<()> {
        let before = self.state.clone();
        if !self.planned.ptr_eq(&Arc::downgrade(&tick.config)) {
            self.apply_config(tick);
        }
        let taken = self.state.0.iter().filter_map(|(name, cron)| {
            let (seat, id) = cron.open.as_ref()?.prompt.as_ref()?;
            (!Queue::to_seat(tick.instance, seat).holds(id))
                .then(|| (name.clone(), Ok(format!("{seat} took the prompt"))))
        });
        for outcome in taken.chain(self.ended.1.try_iter()).collect::<Vec<_>>() {
            self.close(tick, &outcome);
            finished.push(outcome);
        }
        let mut plan = std::mem::take(&mut self.plan);
        let results: Vec<_> = plan.iter_mut().map(|(entry, next)| self.advance(tick, entry, next)).collect();
        self.plan = plan;
        if self.state != before {
            tick.instance.save(&self.state)?;
        }
        results.into_iter().collect()
    }

    fn apply_config(&mut self, tick: &TickContext) {
        let (entries, mut known) = (entries(&tick.config), std::mem::take(&mut self.state.0));
        for CronEntry { name, schedule, .. } in &entries {
            let fresh = CronRecord {
                schedule: schedule.to_string(),
                handled: schedule.start(tick.now),
                open: None,
                receipt: None,
            };
            let cron = match known.remove(name) {
                Some(cron) if cron.schedule == fresh.schedule => cron,
                Some(cron) => CronRecord { open: cron.open, ..fresh },
                None => fresh,
            };
            self.state.0.insert(name.clone(), cron);
        }
        for (seat, id) in known.into_values().filter_map(|removed| removed.open?.prompt) {
            // At worst the seat gets a last prompt.
            let _ = Queue::to_seat(tick.instance, &seat).remove(&id);
        }
        self.planned = Arc::downgrade(&tick.config);
        self.plan = entries.into_iter().map(|entry| (entry, None)).collect();
    }

    fn advance(&mut self, tick: &TickContext, entry: &CronEntry, next: &mut Next) -> Result<()> {
        let Some(cron) = self.state.0.get_mut(&entry.name) else { return Ok(()) };
        if let Some(firing) = &mut cron.open {
            if tick.now >= firing.expected {
                firing.expected = tick.now + GAP_NOTICE_EVERY;
                let why = firing.prompt.as_ref().map_or("it has not ended".into(), |(seat, _)| {
                    format!("{seat} has not taken its prompt")
                });
                let notice = format!("cron {}: no receipt for {}: {why}", entry.name, local_time(firing.due));
                tick.alert(Alert::About(firing.prompt.as_ref().map_or("", |(seat, _)| seat)), &notice);
            }
            return Ok(());
        }
        let is_once = matches!(entry.schedule, Schedule::Once(_));
        if !is_once && cron.handled > tick.now + CLOCK_WAS_WRONG {
            (cron.handled, *next) = (tick.now, None);
        }
        match *next.get_or_insert_with(|| entry.schedule.next_after(cron.handled)) {
            Some(due) if due <= tick.now => {
                *next = None;
                self.fire(tick, entry, due)
            }
            None if is_once => config::edit::remove(tick.instance, "cron", &entry.name).map(drop),
            _ => Ok(()),
        }
    }

    fn fire(&mut self, tick: &TickContext, entry: &CronEntry, due: Timestamp) -> Result<()> {
        let CronEntry { name, schedule, work } = entry;
        let prompt = match work {
            Work::Configured(config::Cron { task: Task::Prompt { seat, text }, by, .. }) => {
                let from = by.clone().map_or(Party::Owner, Party::Seat);
                Some((seat.to_string(), Message::new(from, format!("Cron {name}: {text}"), tick.now)))
            }
            _ => None,
        };
        let Some(cron) = self.state.0.get_mut(name) else { return Ok(()) };
        let before = cron.clone();
        cron.handled = schedule.handled(due, tick.now);
        let named = prompt.as_ref().map(|(seat, message)| (seat.clone(), message.id.clone()));
        cron.open = Some(Firing { due, expected: tick.now + work.limit(), prompt: named });
        let made = match prompt {
            Some((seat, message)) => self.prompt(tick, name, &seat, message),
            None => tick.instance.save(&self.state).map_err(Into::into).map(|()| {
                let (name, work, shutgate, ended) =
                    (name.clone(), work.clone(), self.shutgate.clone(), self.ended.0.clone());
                tick.spawn_background(move |tick| {
                    let outcome = work.perform(tick, &shutgate, before.handled);
                    let _ = ended.send((name, outcome.map_err(|error| format!("{error:#}"))));
                });
            }),
        };
        made.inspect_err(|_| drop(self.state.0.insert(name.clone(), before)))
    }

    /// Queues a prompt for a seat. It is queued before the firing is saved, since a saved firing whose
    /// message is missing reads as taken.
    fn prompt(&mut self, tick: &TickContext, name: &str, seat: &str, message: Message) -> Result<()> {
        if tick
            .instance
            .load::<SeatRecords>()?
            .0
            .get(seat)
            .is_some_and(|seat| seat.desired != DesiredState::Run)
        {
            self.close(tick, &(name.into(), Ok(format!("skipped, since the owner has stopped {seat}"))));
            return Ok(());
        }
        outbox::send(tick, message, Some(seat)).map(drop)
    }

    fn close(&mut self, tick: &TickContext, (name, outcome): &Outcome) {
        let Some(cron) = self.state.0.get_mut(name) else { return };
        let Some(Firing { due, .. }) = cron.open.take() else { return };
        let (Ok(note) | Err(note)) = outcome;
        let receipt = Receipt { due, time: tick.now, ok: outcome.is_ok(), note: tick.config.scrubbed(note) };
        let line = serde_json::json!({"version": 1, "cron": name, "receipt": receipt});
        // The state keeps it too, and a failure to save that is reported.
        let _ = tick.instance.log(RECEIPTS, &line.to_string());
        cron.receipt = Some(receipt);
    }
}
