//! Types the messages that wait for a seat into its terminal.

use std::io;

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};

use super::prompts;
use super::reconciler::Reconciler;
use super::stored::Typed;
use crate::outbox::Message;

/// Nothing is typed this soon after a key of someone who is attached, or it would join their line.
const PERSON_IS_TYPING: SignedDuration = SignedDuration::from_secs(60);
/// A host takes an Enter that comes in one piece with a paste for part of it.
const BEFORE_ENTER: SignedDuration = SignedDuration::from_millis(500);

impl Reconciler<'_> {
    /// Gives the oldest message that waits, and removes those that have expired.
    pub fn next_message(&self) -> io::Result<Option<Message>> {
        let (queue, mut next) = (self.queue(), None);
        for message in queue.messages()? {
            if message.expires.is_some_and(|time| time <= self.tick.now) {
                queue.remove(&message.id)?;
            } else if next.is_none() {
                next = Some(message);
            }
        }
        Ok(next)
    }

    /// Pastes a message at one tick, and presses Enter at a later one. Each is done only on fresh evidence
    /// that no prompt is open, which a key might answer.
    pub fn type_next(&mut self) -> Result<()> {
        let (session, now) = (self.session(), self.tick.now);
        let next = self.next_message()?;
        let Some(run) = self.seat.run.as_mut().filter(|run| run.takes_input()) else { return Ok(()) };
        let is_ready = || {
            session.pane().is_some_and(|pane| {
                let is_in_use = pane.last_key.is_some_and(|key| now.duration_since(key) < PERSON_IS_TYPING);
                pane.process == run.process.id && !pane.is_dead && !is_in_use
            })
        };
        match (&mut run.typed, next) {
            (None, Some(message)) if is_ready() => {
                session.paste(&prompts::typed(&message))?;
                run.typed = Some(Typed { id: message.id, is_entered: false, time: Timestamp::now() });
            }
            (Some(typed), _) if !typed.is_entered && now >= typed.time + BEFORE_ENTER && is_ready() => {
                let time = Timestamp::now();
                session.press_enter()?;
                (typed.is_entered, typed.time) = (true, time);
            }
            _ => {}
        }
        Ok(())
    }
}
