//! What a seat's own hooks say of it.

use std::io;

use jiff::SignedDuration;
use seats::signs::{Kind, Sign};
use store::text::local_time;

use super::turn::Turn;
use crate::model_error::ModelError;
use crate::state::{Conversation, Phase};

/// How long a cap is waited out where the error does not say.
const UNKNOWN_CAP: SignedDuration = SignedDuration::from_mins(30);
/// Resets are given to the minute.
const AFTER_RESET: SignedDuration = SignedDuration::from_mins(1);

impl Turn<'_> {
    pub fn absorb(&mut self, sign: Sign) -> io::Result<()> {
        let queue = self.queue();
        let Some(run) = self.seat.run.as_mut().filter(|run| sign.lineage.contains(&run.process.id)) else {
            return Ok(());
        };
        run.last_sign = Some(sign.time);
        let phase = match sign.kind {
            Kind::Alive | Kind::Compacting => None,
            Kind::Working => Some(Phase::Working),
            Kind::Asking(_) => Some(Phase::Asking),
            Kind::TurnEnded | Kind::TurnFailed(_) | Kind::Resting => Some(Phase::Idle),
        };
        match (&sign.subagent, &sign.kind) {
            (Some(agent), Kind::Asking(_)) => drop(run.asking.insert(agent.clone())),
            (Some(agent), _) => drop(run.asking.remove(agent)),
            (None, _) => run.phase = phase.unwrap_or(run.phase),
        }
        if sign.kind == Kind::Resting {
            run.asking.clear();
        }
        let shows_turn = matches!(sign.kind, Kind::Working | Kind::TurnEnded | Kind::TurnFailed(_));
        if let Some(typed) =
            run.typed.take_if(|typed| shows_turn && typed.is_entered && sign.time >= typed.time)
        {
            queue.remove(&typed.id)?;
        }
        self.follow_conversation(&sign);
        match sign.kind {
            Kind::Asking(text) => {
                let attach = self.at.command(&format!("seat attach {}", self.name));
                self.relay(&format!("{text}\nAnswer it with: {attach}"));
            }
            Kind::Compacting => self.relay("is compacting its conversation"),
            Kind::TurnFailed(error) => self.turn_failed(error, sign.time),
            Kind::Working => self.seat.capped_until = None,
            Kind::TurnEnded => self.seat.run.iter_mut().for_each(|run| run.failure = None),
            Kind::Alive | Kind::Resting => {}
        }
        Ok(())
    }

    fn follow_conversation(&mut self, sign: &Sign) {
        if sign.session.is_empty() {
            return;
        }
        self.seat.conversation.take_if(|known| known.session != sign.session);
        let (host, session) = (self.config.host.name().into(), sign.session.clone());
        let known =
            self.seat.conversation.get_or_insert(Conversation { host, session, ..Default::default() });
        known.transcript = sign.transcript.clone().or(known.transcript.take());
        known.window = sign.window.or(known.window);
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
