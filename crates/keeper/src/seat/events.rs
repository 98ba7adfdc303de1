//! Updates a seat's state from the events that its hooks record.

use std::io;

use jiff::SignedDuration;
use seats::{SeatEvent, SeatEventKind};
use store::text::local_time;

use super::reconciler::Reconciler;
use super::stored::{Conversation, Phase};
use crate::model_error::ModelError;

/// How long a cap is waited out where the error does not say.
const UNKNOWN_CAP: SignedDuration = SignedDuration::from_mins(30);
/// Resets are given to the minute.
const AFTER_RESET: SignedDuration = SignedDuration::from_mins(1);

impl Reconciler<'_> {
    pub fn apply_event(&mut self, event: SeatEvent) -> io::Result<()> {
        let queue = self.queue();
        let Some(run) = self.seat.run.as_mut().filter(|run| event.lineage.contains(&run.process.id)) else {
            return Ok(());
        };
        run.last_event = Some(event.time);
        let phase = match event.kind {
            SeatEventKind::Alive | SeatEventKind::Compacting => None,
            SeatEventKind::Working => Some(Phase::Working),
            SeatEventKind::Asking(_) => Some(Phase::Asking),
            SeatEventKind::TurnEnded | SeatEventKind::TurnFailed(_) | SeatEventKind::Resting => {
                Some(Phase::Idle)
            }
        };
        match (&event.subagent, &event.kind) {
            (Some(agent), SeatEventKind::Asking(_)) => drop(run.asking.insert(agent.clone())),
            (Some(agent), _) => drop(run.asking.remove(agent)),
            (None, _) => run.phase = phase.unwrap_or(run.phase),
        }
        if event.kind == SeatEventKind::Resting {
            run.asking.clear();
        }
        let shows_turn = matches!(
            event.kind,
            SeatEventKind::Working | SeatEventKind::TurnEnded | SeatEventKind::TurnFailed(_)
        );
        if let Some(typed) =
            run.typed.take_if(|typed| shows_turn && typed.is_entered && event.time >= typed.time)
        {
            queue.remove(&typed.id)?;
        }
        self.follow_conversation(&event);
        match event.kind {
            SeatEventKind::Asking(text) => {
                let attach = self.tick.instance.command_line(&format!("seat attach {}", self.name));
                self.relay(&format!("{text}\nAnswer it with: {attach}"));
            }
            SeatEventKind::Compacting => self.relay("is compacting its conversation"),
            SeatEventKind::TurnFailed(error) => self.turn_failed(error, event.time),
            SeatEventKind::Working => self.seat.capped_until = None,
            SeatEventKind::TurnEnded => self.seat.run.iter_mut().for_each(|run| run.failure = None),
            SeatEventKind::Alive | SeatEventKind::Resting => {}
        }
        Ok(())
    }

    fn follow_conversation(&mut self, event: &SeatEvent) {
        if event.session.is_empty() {
            return;
        }
        self.seat.conversation.take_if(|known| known.session != event.session);
        let (host, session) = (self.config.host.name().into(), event.session.clone());
        let known =
            self.seat.conversation.get_or_insert(Conversation { host, session, ..Default::default() });
        known.transcript = event.transcript.clone().or(known.transcript.take());
        known.window = event.window.or(known.window);
    }

    fn turn_failed(&mut self, error: String, time: jiff::Timestamp) {
        if let ModelError::Capped(reset) = ModelError::of(&error, time) {
            let until = reset.map_or(time + UNKNOWN_CAP, |reset| reset + AFTER_RESET);
            self.seat.capped_until = Some(until);
            return self.alert(&format!("is capped, and will be resumed at {}: {error}", local_time(until)));
        }
        let Some(run) = &mut self.seat.run else { return };
        if run.failure.replace(error.clone()).as_ref() != Some(&error) {
            self.alert(&format!("ended its turn in an error: {error}"));
        }
    }
}
