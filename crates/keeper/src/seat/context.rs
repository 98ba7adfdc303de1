//! Keeps a seat from filling its model's context: a warning, then a hand-off to a new conversation.

use anyhow::Result;
use gate::context::compaction_point;
use hosts::transcript_tail::usage;

use super::prompts::hand_off_file;
use super::reconciler::Reconciler;
use super::stored::{Conversation, SeatRecords};
use crate::config;
use crate::model_error::ModelError;
use crate::outbox::{self, Message, Party};
use crate::tick::TickContext;

/// For `doctor`, before a seat's host has named its window.
const USUAL_WINDOW: u64 = 200_000;

/// Updates the share of the window in use. Right after a compaction the transcript has no figure, and the
/// old one is cleared.
fn measure(conversation: &mut Conversation, seat: &config::Seat) {
    let Some(Ok(usage)) = conversation.transcript.as_ref().map(|file| usage(file.as_ref())) else { return };
    conversation.window = conversation.window.or(usage.and_then(|usage| usage.window));
    let window = seat.window.or(conversation.window);
    conversation.used = usage.zip(window).and_then(|(usage, window)| percent(usage.tokens, window));
}

fn percent(tokens: u64, window: u64) -> Option<u64> {
    tokens.saturating_mul(100).checked_div(window)
}

/// Returns what acts on the seat's growing conversation, and at how many percent of the window, earliest first.
pub fn thresholds(tick: &TickContext, name: &str) -> Result<Vec<(u64, &'static str)>> {
    let seat = tick.seat_config(name)?;
    let known =
        tick.instance.load::<SeatRecords>()?.0.remove(name).and_then(|seat| seat.conversation?.window);
    let window = seat.window.or(known).unwrap_or(USUAL_WINDOW);
    let directory = crate::command::in_home(tick.instance, &seat.directory);
    let compacts =
        compaction_point(tick.instance.store(), seat.host, &directory.to_string_lossy(), Some(window));
    let mut steps = vec![(seat.warn_at, "the keeper warns"), (seat.hand_off_at, "the keeper hands off")];
    steps.extend(
        compacts.and_then(|tokens| percent(tokens, window)).map(|point| (point, "the host compacts")),
    );
    steps.sort();
    Ok(steps)
}

impl Reconciler<'_> {
    pub fn check_context(&mut self, has_events: bool, is_free: bool) -> Result<()> {
        let (tick, config, queue) = (self.tick, self.config, self.queue());
        let Some((conversation, run)) = self.seat.conversation.as_mut().zip(self.seat.run.as_ref()) else {
            return Ok(());
        };
        // A host may write a turn's usage only after the turn's last hook has run.
        let is_settling = run.last_event.is_some_and(|event| tick.now.duration_since(event).as_secs() < 5);
        if has_events || is_settling {
            measure(conversation, config);
        }
        let used = conversation.used.unwrap_or_default();
        if used < config.warn_at {
            // The host has compacted it meanwhile.
            conversation.warned = false;
            return Ok(conversation.handing_off.take().map_or(Ok(()), |id| queue.remove(&id))?);
        }
        // An overflow error counts only once usage is high, since one oversized file gives the same error.
        if run.failure.as_ref().is_some_and(|error| ModelError::of(error, tick.now) == ModelError::Overflow) {
            self.start_new_conversation(&format!("its context overflowed at {used}% of the window"));
        } else if conversation.handing_off.as_ref().is_some_and(|id| is_free && !queue.holds(id)) {
            self.start_new_conversation(&format!("it was handed off at {used}% of the window"));
        } else if used >= config.hand_off_at && conversation.handing_off.is_none() {
            let file = hand_off_file(tick.instance, self.name);
            file.parent().map(store::files::create_directory).transpose()?;
            let text = format!(
                "Your context is {used}% full. Write to {} all that a successor needs: the task, what is done, \
                 what is next. Then end your turn, and a new conversation takes over from that file.",
                file.display()
            );
            let id = outbox::send(tick, Message::new(Party::Keeper, text, tick.now), Some(self.name))?;
            (conversation.handing_off, conversation.warned) = (Some(id), true);
        } else if !std::mem::replace(&mut conversation.warned, true) {
            self.alert(&format!("has used {used}% of its context, and hands off at {}%", config.hand_off_at));
        }
        Ok(())
    }

    fn start_new_conversation(&mut self, why: &str) {
        self.end(why);
        let Some(Conversation { session, handing_off, .. }) = self.seat.conversation.take() else { return };
        // At worst the new conversation writes its notes early.
        let _ = handing_off.map(|id| self.queue().remove(&id));
        self.alert(&format!("starts a new conversation, since {why}. The old one is {session}"));
    }
}
