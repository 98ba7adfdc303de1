//! Lets two registrations of the hook ask once about one call.
//!
//! They share a lock for the call. The first to hold it asks, and stores the outcome in the lock's file. Each
//! registration can use that outcome once, so a second call with the same text is asked about again.

use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Seek, Write};

use audit::Outcome;
use jiff::{SignedDuration, Timestamp};
use model::ToolCall;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use store::versioned::{self, Versioned};
use store::{Store, files};

use super::request::{Concern, covers, fingerprint};
use super::storage::{MAX_FILE_BYTES, VERSION};

const DIRECTORY: &str = "approvals/turns";
/// Long enough for a host that runs its hooks one after another, of which the first saves a large copy.
const OUTCOME_LASTS: SignedDuration = SignedDuration::from_mins(2);
/// Far longer than anyone is asked.
const FILE_LASTS: std::time::Duration = std::time::Duration::from_secs(3600);

/// How the asking about a call ended, as its record and its refusal say it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SharedOutcome {
    pub outcome: Outcome,
    pub closing: Option<String>,
    pub details: Map<String, Value>,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    time: Timestamp,
    concerns: Vec<Concern>,
    ending: SharedOutcome,
    used_by: Vec<String>,
}

/// One registration's handle on the lock for one call. Dropping it releases the lock.
pub struct CallLock {
    file: File,
    registration: String,
}

impl CallLock {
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

    /// Tries to take the lock, and says whether it is held. Where files cannot be locked, nobody waits.
    pub fn has_come(&self) -> bool {
        !matches!(self.file.try_lock(), Err(TryLockError::WouldBlock))
    }

    /// Uses up the outcome that another registration has just stored, if that was about all of `concerns`.
    pub fn take_ending(&self, concerns: &[Concern]) -> Option<SharedOutcome> {
        let (mut file, mut bytes) = (&self.file, Vec::new());
        file.rewind().and_then(|()| file.take(MAX_FILE_BYTES).read_to_end(&mut bytes)).ok()?;
        let mut stored = versioned::parse::<Versioned<Stored>>(&bytes, VERSION).ok()?.content;
        let is_fresh = Timestamp::now().duration_since(stored.time).abs() <= OUTCOME_LASTS;
        if !is_fresh || stored.used_by.contains(&self.registration) || !covers(&stored.concerns, concerns) {
            return None;
        }
        stored.used_by.push(self.registration.clone());
        self.write(&stored).ok().map(|()| stored.ending)
    }

    pub fn leave_ending(&self, concerns: Vec<Concern>, ending: SharedOutcome) -> io::Result<()> {
        self.write(&Stored {
            time: Timestamp::now(),
            concerns,
            ending,
            used_by: vec![self.registration.clone()],
        })
    }

    /// Writes in place, since the file is also the lock. A torn file holds no outcome.
    fn write(&self, content: &Stored) -> io::Result<()> {
        self.file.set_len(0)?;
        (&self.file).write_all(&serde_json::to_vec(&Versioned { v: VERSION, content })?)
    }
}
