//! What a seat's hooks have seen, kept until the keeper has read it.

use std::io::{self, BufRead, BufReader, Write};
use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use store::files;

use super::{Instance, VERSION, Versioned};

/// While no keeper reads them, older signs give way at this size. The newest say all that matters.
const KEPT_BYTES: u64 = 1 << 20;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sign {
    pub time: Timestamp,
    /// The processes above the hook, short of a second host. A host that the seat's agent started has
    /// the seat's variables too, but not the seat's process in here.
    pub lineage: Vec<u32>,
    /// The subagent that it comes from, if any.
    pub subagent: Option<String>,
    pub session: String,
    pub transcript: Option<String>,
    /// The model's context window in tokens, where the host says.
    pub window: Option<u64>,
    pub kind: Kind,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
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
    pub fn leave_sign(&self, seat: &str, sign: &Sign) -> io::Result<()> {
        super::check_name(seat)?;
        let mut line = serde_json::to_vec(&Versioned { version: VERSION, content: sign })?;
        line.push(b'\n');
        let mut file = files::lock(&self.signs_path(seat))?;
        if file.metadata()?.len() > KEPT_BYTES {
            file.set_len(0)?;
        }
        file.write_all(&line)
    }

    /// Hands any new signs to `keep`, oldest first, and forgets them once it has succeeded.
    pub fn take_signs(&self, seat: &str, keep: impl FnOnce(Vec<Sign>) -> io::Result<()>) -> io::Result<()> {
        let path = self.signs_path(seat);
        if !path.metadata().is_ok_and(|file| file.len() > 0) {
            return Ok(());
        }
        let file = files::lock(&path)?;
        let lines = BufReader::new(&file).split(b'\n').map_while(Result::ok);
        let signs = lines.filter_map(|line| serde_json::from_slice::<Versioned<Sign>>(&line).ok());
        keep(signs.filter(|sign| sign.version == VERSION).map(|sign| sign.content).collect())?;
        file.set_len(0)
    }

    fn signs_path(&self, seat: &str) -> PathBuf {
        self.path("signs").join(format!("{seat}.jsonl"))
    }
}
