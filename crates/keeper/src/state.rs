//! What an instance remembers across a restart, one [`Document`] for each of its parts.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sys::processes::{self, lasting};

use crate::outbox::queue::Backoff;
use seats::Document;

macro_rules! documents {
    ($($kind:ty => $file:literal),* $(,)?) => {
        $(impl Document for $kind { const FILE: &str = $file; })*
    };
}

documents! {
    Life => "life.json",
    Outage => "outage.json",
    Seats => "seats.json",
    Crons => "crons.json",
    Watches => "watches.json",

    Sending => "sending.json",
    Receiving => "receiving.json",
    Offered => "offered.json",
}

/// A process, told from a later one with the same id.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Process {
    pub id: u32,
    started: u64,
    boot: String,
}

impl Process {
    pub fn find(id: u32) -> Option<Self> {
        let process = processes::find(id).filter(|_| !lasting::has_ended(id))?;
        Some(Self { id, started: process.started, boot: lasting::boot().unwrap_or_default() })
    }

    pub fn lives(&self) -> bool {
        Self::find(self.id).as_ref() == Some(self)
    }
}

/// The keeper's own starts and stops.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Life {
    /// The latest keeper, unless a person has stopped it.
    pub process: Option<Process>,
    pub last_stop: Option<Timestamp>,
    pub storm_paged: Option<Timestamp>,
    pub stopped_by_owner: bool,
}

/// What the timer that revives the keeper has seen.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Outage {
    pub since: Option<Timestamp>,
    pub paged: Option<Timestamp>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Seats(pub BTreeMap<String, Seat>);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Seat {
    pub wish: Wish,
    pub run: Option<Run>,
    pub conversation: Option<Conversation>,
    /// Those of the last day.
    pub crashes: Vec<Timestamp>,
    pub next_start: Timestamp,
    /// Why it last ended, which it is told at its next start.
    pub ended: Option<String>,
    /// Why it cannot be started.
    pub obstacle: Option<String>,
    /// When its model's usage cap lifts.
    pub capped_until: Option<Timestamp>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Wish {
    #[default]
    Run,
    Stop,
    Retire,
}

/// One process of a seat's host.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Run {
    pub process: Process,
    pub since: Timestamp,
    pub phase: Phase,
    pub last_sign: Option<Timestamp>,
    /// The subagents that have a prompt open, which may outlast their seat's turn.
    pub asking: BTreeSet<String>,
    pub typed: Option<Typed>,
    /// The error that its last turn ended in.
    pub failure: Option<String>,
    pub reported_dark: bool,
}

impl Run {
    /// Whether Enter would go to the host's input, and not to a prompt.
    pub fn takes_input(&self) -> bool {
        self.phase == Phase::Idle && self.asking.is_empty()
    }

    /// When Enter was pressed on a message that no sign has shown to be taken.
    pub fn entered(&self) -> Option<Timestamp> {
        self.typed.as_ref().filter(|typed| typed.is_entered).map(|typed| typed.time)
    }
}

/// A message that was pasted, until a sign shows that it was taken.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Typed {
    pub id: String,
    pub is_entered: bool,
    /// Of the paste, and then of Enter.
    pub time: Timestamp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Phase {
    Working,
    /// A prompt of the host's is open, which any key might answer.
    Asking,
    Idle,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Conversation {
    pub host: String,
    pub session: String,
    pub transcript: Option<String>,
    pub window: Option<u64>,
    /// How much of the window is used, in percent.
    pub used: Option<u64>,
    pub warned: bool,
    /// The id of the message that asks for a hand-off.
    pub handing_off: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Crons(pub BTreeMap<String, Cron>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cron {
    /// The schedule that `handled` is about. Another one starts afresh.
    pub schedule: String,
    /// All that was due up to here has been fired.
    pub handled: Timestamp,
    /// The firing that has no receipt yet.
    pub open: Option<Firing>,
    pub receipt: Option<Receipt>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Firing {
    pub due: Timestamp,
    /// When its receipt is next missed.
    pub expected: Timestamp,
    /// For a prompt, the seat and the id of its message.
    pub prompt: Option<(String, String)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Receipt {
    pub due: Timestamp,
    pub time: Timestamp,
    pub ok: bool,
    pub note: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Watches {
    pub seen: BTreeMap<String, Seen>,
    pub pruned: Option<Timestamp>,
}

/// The state of a watch that the owner knows of.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Seen {
    pub state: String,
    /// Changes where there is news although the state is the same.
    pub mark: String,
    pub since: Timestamp,
    pub told: Timestamp,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Sending {
    pub telegram: Backoff,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Receiving {
    /// One past the last update that was handled, until Telegram has been told.
    pub offset: Option<i64>,
}

/// The requests for approval that the owner has been sent.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Offered(pub BTreeSet<String>);
