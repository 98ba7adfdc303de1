//! Takes the owner's messages out, oldest first and at least once: a message goes from the queue only after
//! it has arrived.

use anyhow::{Result, bail};
use jiff::{SignedDuration, Timestamp};
use seats::{DEFAULT_INSTANCE, Instance};

use super::fallback;
use super::telegram::{Bot, Failure, parts};
use crate::config::Config;
use crate::moment::Moment;
use crate::outbox::queue::{Backoff, Message, Party, Queue};
use crate::state::Sending;

/// How long the orchestrator gets to take an alert before the owner has it anyway.
const HEAD_START: SignedDuration = SignedDuration::from_secs(30);
/// Failures of Telegram in a row after which the fallbacks are tried.
const PATIENCE: u32 = 3;
const LONGEST_PAUSE: SignedDuration = SignedDuration::from_mins(5);
const GIVEN_UP_AFTER: SignedDuration = SignedDuration::from_hours(7 * 24);

/// One more failure: the pause doubles from a second, unless the other side asked for a longer one.
pub(super) fn back_off(backoff: Backoff, asked: Option<SignedDuration>, now: Timestamp) -> Backoff {
    let pause = SignedDuration::from_secs(1 << backoff.failures.min(16)).min(LONGEST_PAUSE);
    Backoff {
        failures: backoff.failures.saturating_add(1),
        until: now + pause.max(asked.unwrap_or_default()),
    }
}

/// Tries each message that is due, once. It does nothing while another process is at it.
pub fn deliver(at: &Moment) -> Result<()> {
    let queue = Queue::to_owner(at.instance);
    if queue.ids()?.is_empty() {
        return Ok(());
    }
    let Ok(_lock) = at.instance.lock("outbox") else { return Ok(()) };
    let before: Sending = at.instance.load().unwrap_or_default();
    let mut round = Round { at, queue: &queue, telegram: before.telegram, began: std::time::Instant::now() };
    let delivered = queue.messages()?.into_iter().try_for_each(|message| round.carry(message));
    if round.telegram != before.telegram {
        at.instance.save(&Sending { telegram: round.telegram })?;
    }
    delivered
}

/// How many messages wait for the owner, and why, if any of them has failed.
pub fn backlog(instance: &Instance) -> Result<(usize, Option<String>)> {
    let messages = Queue::to_owner(instance).messages()?;
    Ok((messages.len(), messages.into_iter().rev().find_map(|message| message.progress.problem)))
}

/// For when the queue cannot be relied on. Tries each way once.
pub fn deliver_directly(at: &Moment, text: &str) -> Result<()> {
    let Config { telegram, fallback, .. } = &*at.config;
    let text = shown(at.instance, &Message::new(Party::Keeper, at.config.scrubbed(text), at.now));
    let by_telegram = |bot: Bot| parts(&text).into_iter().all(|part| bot.send(part, &[]).is_ok());
    if telegram.as_ref().map(Bot::new).is_some_and(by_telegram)
        || fallback.webhook.as_ref().is_some_and(|url| fallback::webhook(url, &text).is_ok())
        || (fallback.desktop && fallback::desktop(&text).is_ok())
    {
        return Ok(());
    }
    bail!("the owner cannot be reached")
}

/// The text under the name of its sender, so that no agent can pass for the keeper.
fn shown(instance: &Instance, message: &Message) -> String {
    let keeper =
        if instance.name() == DEFAULT_INSTANCE { String::new() } else { format!(" at {}", instance.name()) };
    format!("[{}{keeper}] {}", message.from, message.text)
}

struct Round<'a> {
    at: &'a Moment<'a>,
    queue: &'a Queue,
    telegram: Backoff,
    began: std::time::Instant,
}

impl Round<'_> {
    /// Calls take time, and a pause counts from the answer that asked for it.
    fn now(&self) -> Timestamp {
        self.at.now + self.began.elapsed()
    }

    fn carry(&mut self, mut message: Message) -> Result<()> {
        let (at, age) = (self.at, self.at.now.duration_since(message.time));
        let is_ahead = |(seat, id): &(String, String)| Queue::to_seat(at.instance, seat).holds(id);
        if age.abs() < HEAD_START && message.follows.as_ref().is_some_and(is_ahead) {
            return Ok(());
        }
        let (text, progress) = (shown(at.instance, &message), message.progress.clone());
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
        at.log(&format!("message {} {outcome}", message.id));
        Ok(self.queue.remove(&message.id)?)
    }

    fn by_telegram(&mut self, message: &mut Message, text: &str) -> Result<bool> {
        let Some(bot) = self.at.config.telegram.as_ref().map(Bot::new) else { return Ok(false) };
        if self.at.now < self.telegram.until.max(message.progress.refused_until.unwrap_or_default()) {
            return Ok(false);
        }
        let parts = parts(text);
        while let Some(part) = parts.get(message.progress.parts) {
            let is_last = message.progress.parts + 1 == parts.len();
            if let Err(failure) = bot.send(part, if is_last { &message.buttons } else { &[] }) {
                self.at.log(&format!("message {}: {failure}", message.id));
                message.progress.problem = Some(failure.to_string());
                match failure {
                    Failure::Passing(_, asked) => self.telegram = back_off(self.telegram, asked, self.now()),
                    // It may be this message alone, so those behind it do not wait.
                    Failure::Refused(_) => message.progress.refused_until = Some(self.now() + LONGEST_PAUSE),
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
        let (Config { telegram, fallback, .. }, progress) = (&*self.at.config, &mut message.progress);
        let is_down = self.telegram.failures >= PATIENCE || self.telegram.until > self.now() + LONGEST_PAUSE;
        if !(telegram.is_none() || is_down || progress.refused_until.is_some())
            || self.at.now < progress.fallback.until
        {
            return None;
        }
        let mut failed = |error: &anyhow::Error| {
            self.at.log(&format!("message {}: {error:#}", message.id));
            progress.problem.get_or_insert_with(|| self.at.config.scrubbed(&format!("{error:#}")));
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
        progress.fallback = back_off(progress.fallback, None, self.now());
        (progress.on_desktop && telegram.is_none() && fallback.webhook.is_none())
            .then_some("was shown on the desktop")
    }
}
