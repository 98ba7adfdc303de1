//! What a seat's hooks have seen, kept until the keeper has read it.

use std::io::{self, BufRead, BufReader, Write};
use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use store::files;

use crate::document::{VERSION, Versioned};
use crate::instance::Instance;

/// While no keeper reads them, older events are dropped at this size. The newest say all that matters.
const MAX_BYTES: u64 = 1 << 20;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SeatEvent {
    pub time: Timestamp,
    /// The hook's ancestors, up to the nearest host. A host that the seat's agent started inherits the
    /// seat's variables, and is told apart by not having the seat's process in this list.
    pub lineage: Vec<u32>,
    /// The subagent that it comes from, if any.
    pub subagent: Option<String>,
    pub session: String,
    pub transcript: Option<String>,
    /// The model's context window in tokens, where the host says.
    pub window: Option<u64>,
    pub kind: SeatEventKind,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SeatEventKind {
    /// Says nothing about the turn.
    Alive,
    Working,
    /// The host has put this to a person: a permission prompt, a question or a plan.
    Asking(String),
    Compacting,
    TurnEnded,
    /// The host has been waiting for input for a while.
    Resting,
    /// The turn ended in this error from the model's service.
    TurnFailed(String),
}

impl Instance {
    /// Appends an event to the seat's file, for the keeper to read.
    pub fn record_event(&self, seat: &str, event: &SeatEvent) -> io::Result<()> {
        crate::instance::check_name(seat)?;
        let mut line = serde_json::to_vec(&Versioned { version: VERSION, content: event })?;
        line.push(b'\n');
        let mut file = files::lock(&self.events_path(seat))?;
        if file.metadata()?.len() > MAX_BYTES {
            file.set_len(0)?;
        }
        file.write_all(&line)
    }

    /// Hands any new events to `keep`, oldest first, and forgets them once it has succeeded.
    pub fn drain_events(
        &self,
        seat: &str,
        keep: impl FnOnce(Vec<SeatEvent>) -> io::Result<()>,
    ) -> io::Result<()> {
        let path = self.events_path(seat);
        if !path.metadata().is_ok_and(|file| file.len() > 0) {
            return Ok(());
        }
        let file = files::lock(&path)?;
        let lines = BufReader::new(&file).split(b'\n').map_while(Result::ok);
        let events = lines.filter_map(|line| serde_json::from_slice::<Versioned<SeatEvent>>(&line).ok());
        keep(events.filter(|event| event.version == VERSION).map(|event| event.content).collect())?;
        file.set_len(0)
    }

    fn events_path(&self, seat: &str) -> PathBuf {
        self.path("signs").join(format!("{seat}.jsonl"))
    }
}
