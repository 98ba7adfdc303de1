//! Takes the owner's messages out, oldest first and at least once: a message goes from the queue only after
//! it has arrived.

use anyhow::{Result, bail};
use jiff::{SignedDuration, Timestamp};
use seats::{DEFAULT_INSTANCE, Document, Instance};
use serde::{Deserialize, Serialize};

use super::backoff::{Backoff, MAX_PAUSE};
use super::fallback;
use super::message::{Message, Party};
use super::queue::Queue;
use super::telegram::{Bot, Failure, parts};
use crate::config::Config;
use crate::tick::TickContext;

/// How long the orchestrator gets to take an alert before the owner has it anyway.
const HEAD_START: SignedDuration = SignedDuration::from_secs(30);
/// Failures of Telegram in a row after which the fallbacks are tried.
const MAX_FAILURES: u32 = 3;
const GIVEN_UP_AFTER: SignedDuration = SignedDuration::from_hours(7 * 24);

/// What is stored between rounds.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct CourierState {
    telegram: Backoff,
}

impl Document for CourierState {
    const FILE: &str = "sending.json";
}

/// Tries each message that is due, once. It does nothing while another process is delivering.
pub fn deliver(tick: &TickContext) -> Result<()> {
    let queue = Queue::to_owner(tick.instance);
    if queue.ids()?.is_empty() {
        return Ok(());
    }
    let Ok(_lock) = tick.instance.lock("outbox") else { return Ok(()) };
    let before: CourierState = tick.instance.load().unwrap_or_default();
    let mut round =
        Round { tick, queue: &queue, telegram: before.telegram, began: std::time::Instant::now() };
    let delivered = queue.messages()?.into_iter().try_for_each(|message| round.deliver(message));
    if round.telegram != before.telegram {
        tick.instance.save(&CourierState { telegram: round.telegram })?;
    }
    delivered
}

/// Returns how many messages wait for the owner, and why, if any of them has failed.
pub fn backlog(instance: &Instance) -> Result<(usize, Option<String>)> {
    let messages = Queue::to_owner(instance).messages()?;
    Ok((messages.len(), messages.into_iter().rev().find_map(|message| message.progress.problem)))
}

/// Sends `text` without the queue, for when that cannot be relied on. It tries each channel once.
pub fn deliver_directly(tick: &TickContext, text: &str) -> Result<()> {
    let Config { telegram, fallback, .. } = &*tick.config;
    let text = shown(tick.instance, &Message::new(Party::Keeper, tick.config.scrubbed(text), tick.now));
    let by_telegram = |bot: Bot| parts(&text).into_iter().all(|part| bot.send(part, &[]).is_ok());
    if telegram.as_ref().map(Bot::new).is_some_and(by_telegram)
        || fallback.webhook.as_ref().is_some_and(|url| fallback::webhook(url, &text).is_ok())
        || (fallback.desktop && fallback::desktop(&text).is_ok())
    {
        return Ok(());
    }
    bail!("the owner cannot be reached")
}

/// Prefixes the text with its sender's name, so that no agent can pass for the keeper.
fn shown(instance: &Instance, message: &Message) -> String {
    let keeper =
        if instance.name() == DEFAULT_INSTANCE { String::new() } else { format!(" at {}", instance.name()) };
    format!("[{}{keeper}] {}", message.from, message.text)
}

struct Round<'a> {
    tick: &'a TickContext<'a>,
    queue: &'a Queue,
    telegram: Backoff,
    began: std::time::Instant,
}

impl Round<'_> {
    /// Gives the current time. Calls take time, and a pause counts from the answer that asked for it.
    fn now(&self) -> Timestamp {
        self.tick.now + self.began.elapsed()
    }

    fn deliver(&mut self, mut message: Message) -> Result<()> {
        let (tick, age) = (self.tick, self.tick.now.duration_since(message.time));
        let is_ahead = |(seat, id): &(String, String)| Queue::to_seat(tick.instance, seat).holds(id);
        if age.abs() < HEAD_START && message.follows.as_ref().is_some_and(is_ahead) {
            return Ok(());
        }
        let (text, progress) = (shown(tick.instance, &message), message.progress.clone());
        let outcome = if self.by_telegram(&mut message, &text)? {
            "went by Telegram"
        } else if let Some(outcome) = self.by_fallback(&mut message, &text) {
            outcome
        } else if age > GIVEN_UP_AFTER {
            "was given up after a week"
        } else {
            if message.progress != progress {
                self.queue.update(&message)?;
            }
            return Ok(());
        };
        tick.log(&format!("message {} {outcome}", message.id));
        Ok(self.queue.remove(&message.id)?)
    }

    fn by_telegram(&mut self, message: &mut Message, text: &str) -> Result<bool> {
        let Some(bot) = self.tick.config.telegram.as_ref().map(Bot::new) else { return Ok(false) };
        if self.tick.now < self.telegram.until.max(message.progress.refused_until.unwrap_or_default()) {
            return Ok(false);
        }
        let parts = parts(text);
        while let Some(part) = parts.get(message.progress.parts) {
            let is_last = message.progress.parts + 1 == parts.len();
            if let Err(failure) = bot.send(part, if is_last { &message.buttons } else { &[] }) {
                self.tick.log(&format!("message {}: {failure}", message.id));
                message.progress.problem = Some(failure.to_string());
                match failure {
                    Failure::Transient(_, asked) => {
                        self.telegram = self.telegram.after_failure(asked, self.now())
                    }
                    // It may be this message alone, so those behind it do not wait.
                    Failure::Refused(_) => message.progress.refused_until = Some(self.now() + MAX_PAUSE),
                }
                return Ok(false);
            }
            self.telegram = Backoff::default();
            message.progress.parts += 1;
            if !is_last {
                self.queue.update(message)?;
            }
        }
        Ok(true)
    }

    /// Says how the message arrived, if it has. Nobody may be at the desktop, so a notice there settles it
    /// only where there is no other way.
    fn by_fallback(&self, message: &mut Message, text: &str) -> Option<&'static str> {
        let (Config { telegram, fallback, .. }, progress) = (&*self.tick.config, &mut message.progress);
        let is_down = self.telegram.failures >= MAX_FAILURES || self.telegram.until > self.now() + MAX_PAUSE;
        if !(telegram.is_none() || is_down || progress.refused_until.is_some())
            || self.tick.now < progress.fallback.until
        {
            return None;
        }
        let mut failed = |error: &anyhow::Error| {
            self.tick.log(&format!("message {}: {error:#}", message.id));
            progress.problem.get_or_insert_with(|| self.tick.config.scrubbed(&format!("{error:#}")));
        };
        if fallback
            .webhook
            .as_ref()
            .is_some_and(|url| fallback::webhook(url, text).inspect_err(&mut failed).is_ok())
        {
            return Some("went by the webhook");
        }
        if fallback.desktop && !progress.on_desktop {
            progress.on_desktop = fallback::desktop(text).inspect_err(failed).is_ok();
        }
        progress.fallback = progress.fallback.after_failure(None, self.now());
        (progress.on_desktop && telegram.is_none() && fallback.webhook.is_none())
            .then_some("was shown on the desktop")
    }
}
