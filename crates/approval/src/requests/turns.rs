//! Lets two registrations of the hook ask once about one call.
//!
//! They take turns, and the first leaves how the asking ended. Each registration can use that once. So a second
//! call with the same text is asked about again: it too has to pass the registration that asked.

use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Seek, Write};

use audit::Outcome;
use jiff::{SignedDuration, Timestamp};
use model::ToolCall;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use store::versioned::{self, Versioned};
use store::{Store, files};

use super::request::{covers, fingerprint};
use super::{Concern, FILE_LIMIT, VERSION};

const DIRECTORY: &str = "approvals/turns";
/// Long enough for a host that runs its hooks one after another, of which the first saves a large copy.
const ENDING_LASTS: SignedDuration = SignedDuration::from_mins(2);
/// Far longer than anyone is asked.
const FILE_LASTS: std::time::Duration = std::time::Duration::from_secs(3600);

/// How the asking about a call ended, as its record and its refusal say it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Ending {
    pub outcome: Outcome,
    pub closing: Option<String>,
    pub details: Map<String, Value>,
}

#[derive(Serialize, Deserialize)]
struct Left {
    time: Timestamp,
    concerns: Vec<Concern>,
    ending: Ending,
    used_by: Vec<String>,
}

/// One registration's place in line for one call. Dropping it ends its turn.
pub struct Turn {
    file: File,
    registration: String,
}

impl Turn {
    pub fn join(
        store: &Store,
        host: &str,
        session: &str,
        call: &ToolCall,
        registration: &str,
    ) -> io::Result<Self> {
        let is_old = |file: fs::Metadata| {
            file.modified().is_ok_and(|time| time.elapsed().is_ok_and(|age| age > FILE_LASTS))
        };
        for file in files::list(&store.path(DIRECTORY))? {
            if file.metadata().is_ok_and(is_old) {
                files::remove_if_there(&file)?;
            }
        }
        // Without the tool's name, which a host changes for the hooks of another.
        let key = fingerprint(&(host, session, &call.cwd, &call.actions));
        let file = files::open_to_append(&store.path(DIRECTORY).join(key))?;
        Ok(Self { file, registration: registration.into() })
    }

    /// Where files cannot be locked, nobody waits.
    pub fn has_come(&self) -> bool {
        !matches!(self.file.try_lock(), Err(TryLockError::WouldBlock))
    }

    /// Uses up what another registration has just heard, if that was about all of `concerns`.
    pub fn take_ending(&self, concerns: &[Concern]) -> Option<Ending> {
        let (mut file, mut bytes) = (&self.file, Vec::new());
        file.rewind().and_then(|()| file.take(FILE_LIMIT).read_to_end(&mut bytes)).ok()?;
        let mut left = versioned::parse::<Versioned<Left>>(&bytes, VERSION).ok()?.content;
        let is_fresh = Timestamp::now().duration_since(left.time).abs() <= ENDING_LASTS;
        if !is_fresh || left.used_by.contains(&self.registration) || !covers(&left.concerns, concerns) {
            return None;
        }
        left.used_by.push(self.registration.clone());
        self.write(&left).ok().map(|()| left.ending)
    }

    pub fn leave_ending(&self, concerns: Vec<Concern>, ending: Ending) -> io::Result<()> {
        self.write(&Left {
            time: Timestamp::now(),
            concerns,
            ending,
            used_by: vec![self.registration.clone()],
        })
    }

    /// In place, since the file is also the lock. One that is torn holds no ending.
    fn write(&self, content: &Left) -> io::Result<()> {
        self.file.set_len(0)?;
        (&self.file).write_all(&serde_json::to_vec(&Versioned { v: VERSION, content })?)
    }
}
