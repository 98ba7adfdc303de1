//! A seat's state, from its process and its own hooks. Where the evidence is stale, it is dark.

use std::path::PathBuf;

use crate::outbox::queue::Queue;
use anyhow::Result;
use hosts::Host;
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use store::text::{local_time, name};

use crate::config::{self, Length, Role};
use crate::moment::Moment;
use crate::state::{Phase, Run, Seat, Seats, Wish};

/// How long a host may take to show a first sign, or one of having taken what was typed.
const TIME_TO_ANSWER: SignedDuration = SignedDuration::from_secs(60);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    Working,
    Idle,
    /// Its host has put a prompt to a person.
    Waiting,
    Dark,
    Capped,
    Stopped,
    Retired,
}

#[derive(Serialize)]
pub struct Status {
    pub name: String,
    pub role: Role,
    pub host: Host,
    pub folder: PathBuf,
    pub state: State,
    pub detail: String,
    pub capped_until: Option<Timestamp>,
    pub process: Option<u32>,
    pub session: Option<String>,
    /// In percent of the window.
    pub context: Option<u64>,
    pub messages_waiting: usize,
}

impl Status {
    pub fn in_words(&self) -> String {
        if self.detail.is_empty() {
            name(self.state)
        } else {
            format!("{} ({})", name(self.state), self.detail)
        }
    }
}

pub fn list(at: &Moment) -> Result<Vec<Status>> {
    let (mut seats, is_tended) = (at.instance.load::<Seats>()?.0, at.instance.is_beating(at.now));
    let status = |(name, config): (&config::Name, &config::Seat)| {
        let mut seat = seats.remove(&**name).unwrap_or_default();
        seat.run.take_if(|run| !run.process.lives());
        let (state, detail) = state(&seat, config, is_tended, at.now);
        Ok(Status {
            name: name.to_string(),
            role: config.role,
            host: config.host,
            folder: crate::command::in_home(at.instance, &config.folder),
            state,
            detail,
            capped_until: seat.capped_until,
            process: seat.run.map(|run| run.process.id),
            context: seat.conversation.as_ref().and_then(|it| it.used),
            session: seat.conversation.map(|it| it.session),
            messages_waiting: Queue::to_seat(at.instance, name).ids()?.len(),
        })
    };
    at.config.seats.iter().map(status).collect()
}

fn state(seat: &Seat, config: &config::Seat, is_tended: bool, now: Timestamp) -> (State, String) {
    let run = match (seat.wish, &seat.run) {
        (Wish::Retire, _) => return (State::Retired, String::new()),
        (Wish::Stop, _) => return (State::Stopped, String::new()),
        _ if !is_tended => return (State::Dark, "its keeper is down".into()),
        (_, None) => return (State::Dark, seat.obstacle.clone().unwrap_or("not running".into())),
        (_, Some(run)) => run,
    };
    if let Some(until) = seat.capped_until {
        return (State::Capped, format!("until {}", local_time(until)));
    }
    match (darkness(run, config, now), run.phase) {
        (Some(why), _) => (State::Dark, why),
        _ if run.last_sign.is_none() => (State::Dark, "starting".into()),
        (_, phase) if phase == Phase::Asking || !run.asking.is_empty() => {
            (State::Waiting, "for a person's answer".into())
        }
        (_, Phase::Idle) if run.typed.is_none() => {
            (State::Idle, run.failure.as_ref().map(|error| format!("after: {error}")).unwrap_or_default())
        }
        _ => (State::Working, String::new()),
    }
}

/// Why a seat whose process lives cannot be taken to be well.
pub(super) fn darkness(run: &Run, config: &config::Seat, now: Timestamp) -> Option<String> {
    let is_late = |since: Timestamp, limit| now.duration_since(since) > limit;
    match (run.last_sign, run.entered()) {
        (None, _) if is_late(run.since, TIME_TO_ANSWER) => {
            Some("its hooks have not run since it started; it may be asking for a login or for trust".into())
        }
        (_, Some(entered)) if is_late(entered, TIME_TO_ANSWER) => {
            Some("it does not take what is typed".into())
        }
        (Some(sign), _) if run.phase == Phase::Working && is_late(sign, config.dark_after.0) => {
            Some(format!("no sign of it for {} in the middle of a turn", Length(now.duration_since(sign))))
        }
        _ => None,
    }
}
