//! What is stored of each seat, so that the next keeper can carry on with it.

use jiff::Timestamp;
use seats::Document;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

use crate::process::ProcessIdentity;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SeatRecords(pub BTreeMap<String, SeatRecord>);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SeatRecord {
    #[serde(rename = "wish")]
    pub desired: DesiredState,
    pub run: Option<Run>,
    pub conversation: Option<Conversation>,
    /// The times of its crashes in the last day.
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
pub enum DesiredState {
    #[default]
    Run,
    Stop,
    Retire,
}

/// One process of a seat's host.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Run {
    pub process: ProcessIdentity,
    pub since: Timestamp,
    pub phase: Phase,
    #[serde(rename = "last_sign")]
    pub last_event: Option<Timestamp>,
    /// The subagents that have a prompt open, which may outlast their seat's turn.
    pub asking: BTreeSet<String>,
    pub typed: Option<Typed>,
    /// The error that its last turn ended in.
    pub failure: Option<String>,
    #[serde(rename = "reported_dark")]
    pub reported_unresponsive: bool,
}

impl Run {
    /// Returns whether Enter would go to the host's input, and not to a prompt.
    pub fn takes_input(&self) -> bool {
        self.phase == Phase::Idle && self.asking.is_empty()
    }

    /// When Enter was pressed on a message that no event has shown to be taken.
    pub fn entered(&self) -> Option<Timestamp> {
        self.typed.as_ref().filter(|typed| typed.is_entered).map(|typed| typed.time)
    }
}

/// A message that was pasted, until an event shows that it was taken.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Typed {
    pub id: String,
    pub is_entered: bool,
    /// When it was pasted, or, once it is entered, when Enter was pressed.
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

impl Document for SeatRecords {
    const FILE: &str = "seats.json";
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_seat_is_stored_under_the_names_of_the_first_release() {
        let time = "2027-01-01T00:00:00Z";
        let run = json!({
            "process": {"id": 7, "started": 9, "boot": "b"}, "since": time, "phase": "idle", "last_sign": time,
            "asking": [], "typed": null, "failure": null, "reported_dark": true,
        });
        let stored = json!({
            "wish": "retire", "run": run, "conversation": null, "crashes": [], "next_start": time,
            "ended": null, "obstacle": null, "capped_until": null,
        });
        let seat: SeatRecord = serde_json::from_value(stored.clone()).unwrap();
        assert_eq!(serde_json::to_value(seat).unwrap(), stored);
    }
}
