//! The rules and targets that a person has allowed for the rest of one session.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Duration;
use std::{fs, io};

use serde::{Deserialize, Serialize};
use store::{Store, files, versioned};

use super::request::{Concern, Request, fingerprint};
use super::storage::{MAX_FILE_BYTES, VERSION};

const DIRECTORY: &str = "approvals/sessions";
/// No host says when a session has ended for good, since any may be resumed.
const KEPT_FOR: Duration = Duration::from_hours(30 * 24);

#[derive(Default, Serialize, Deserialize)]
pub struct Grants {
    keys: BTreeSet<String>,
}

impl Grants {
    pub fn of(store: &Store, host: &str, session: &str) -> io::Result<Self> {
        versioned::read_or_default(&path(store, host, session), VERSION, MAX_FILE_BYTES)
    }

    pub fn cover(&self, concern: &Concern) -> bool {
        self.keys.contains(&concern.key)
    }

    pub(super) fn extend(store: &Store, request: &Request) -> io::Result<()> {
        // Without an id it would hold for every session of this host.
        if request.session.is_empty() {
            return Err(io::Error::other("the host names no session, so this call can only be allowed once"));
        }
        for file in files::list(&store.path(DIRECTORY))? {
            if fs::metadata(&file)?.modified()?.elapsed().is_ok_and(|age| age > KEPT_FOR) {
                fs::remove_file(file)?;
            }
        }
        let mut keys = Self::of(store, &request.host, &request.session)?.keys;
        keys.extend(request.concerns.iter().map(|concern| concern.key.clone()));
        versioned::write(&path(store, &request.host, &request.session), VERSION, Self { keys })
    }
}

fn path(store: &Store, host: &str, session: &str) -> PathBuf {
    store.path(format!("{DIRECTORY}/{}.json", fingerprint(&(host, session))))
}
