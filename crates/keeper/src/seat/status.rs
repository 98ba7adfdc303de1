//! A seat's state, from its process and its own hooks. Where the evidence is stale, it is unresponsive.

use std::path::PathBuf;

use anyhow::Result;
use hosts::Host;
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use store::text::{local_time, name};

use super::stored::{DesiredState, Phase, Run, SeatRecord, SeatRecords};
use crate::config::{self, Role, TimeSpan};
use crate::outbox::Queue;
use crate::tick::TickContext;

/// How long a host may take to send its first event, or to react to what was typed.
const RESPONSE_TIMEOUT: SignedDuration = SignedDuration::from_secs(60);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum SeatState {
    Working,
    Idle,
    /// Its host has put a prompt to a person.
    Waiting,
    #[serde(rename = "dark")]
    Unresponsive,
    Capped,
    Stopped,
    Retired,
}

#[derive(Serialize)]
pub struct SeatStatus {
    pub name: String,
    pub role: Role,
    pub host: Host,
    #[serde(rename = "folder")]
    pub directory: PathBuf,
    pub state: SeatState,
    pub detail: String,
    pub capped_until: Option<Timestamp>,
    pub process: Option<u32>,
    pub session: Option<String>,
    /// How much of the context window is used, in percent.
    pub context: Option<u64>,
    pub messages_waiting: usize,
}

impl SeatStatus {
    pub fn in_words(&self) -> String {
        if self.detail.is_empty() {
            name(self.state)
        } else {
            format!("{} ({})", name(self.state), self.detail)
        }
    }
}

pub fn list(tick: &TickContext) -> Result<Vec<SeatStatus>> {
    let (mut seats, is_keeper_up) =
        (tick.instance.load::<SeatRecords>()?.0, tick.instance.is_beating(tick.now));
    let status = |(name, config): (&config::Name, &config::Seat)| {
        let mut seat = seats.remove(&**name).unwrap_or_default();
        seat.run.take_if(|run| !run.process.is_alive());
        let (state, detail) = state(&seat, config, is_keeper_up, tick.now);
        Ok(SeatStatus {
            name: name.to_string(),
            role: config.role,
            host: config.host,
            directory: crate::command::in_home(tick.instance, &config.directory),
            state,
            detail,
            capped_until: seat.capped_until,
            process: seat.run.map(|run| run.process.id),
            context: seat.conversation.as_ref().and_then(|it| it.used),
            session: seat.conversation.map(|it| it.session),
            messages_waiting: Queue::to_seat(tick.instance, name).ids()?.len(),
        })
    };
    tick.config.seats.iter().map(status).collect()
}

fn state(
    seat: &SeatRecord,
    config: &config::Seat,
    is_keeper_up: bool,
    now: Timestamp,
) -> (SeatState, String) {
    let run = match (seat.desired, &seat.run) {
        (DesiredState::Retire, _) => return (SeatState::Retired, String::new()),
        (DesiredState::Stop, _) => return (SeatState::Stopped, String::new()),
        _ if !is_keeper_up => return (SeatState::Unresponsive, "its keeper is down".into()),
        (_, None) => return (SeatState::Unresponsive, seat.obstacle.clone().unwrap_or("not running".into())),
        (_, Some(run)) => run,
    };
    if let Some(until) = seat.capped_until {
        return (SeatState::Capped, format!("until {}", local_time(until)));
    }
    match (why_unresponsive(run, config, now), run.phase) {
        (Some(why), _) => (SeatState::Unresponsive, why),
        _ if run.last_event.is_none() => (SeatState::Unresponsive, "starting".into()),
        (_, phase) if phase == Phase::Asking || !run.asking.is_empty() => {
            (SeatState::Waiting, "for a person's answer".into())
        }
        (_, Phase::Idle) if run.typed.is_none() => {
            (SeatState::Idle, run.failure.as_ref().map(|error| format!("after: {error}")).unwrap_or_default())
        }
        _ => (SeatState::Working, String::new()),
    }
}

/// Says why a seat whose process is alive counts as unresponsive, if it does.
pub(super) fn why_unresponsive(run: &Run, config: &config::Seat, now: Timestamp) -> Option<String> {
    let is_late = |since: Timestamp, limit| now.duration_since(since) > limit;
    match (run.last_event, run.entered()) {
        (None, _) if is_late(run.since, RESPONSE_TIMEOUT) => {
            Some("its hooks have not run since it started; it may be asking for a login or for trust".into())
        }
        (_, Some(entered)) if is_late(entered, RESPONSE_TIMEOUT) => {
            Some("it does not take what is typed".into())
        }
        (Some(event), _) if run.phase == Phase::Working && is_late(event, config.unresponsive_after.0) => {
            Some(format!("no sign of it for {} in the middle of a turn", TimeSpan(now.duration_since(event))))
        }
        _ => None,
    }
}
