//! How far the record has been delivered to one destination.

use std::fs::File;
use std::io;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use store::hash::sha256;
use store::{Store, files};

use crate::chain::Link;

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Saved {
    version: u32,
    delivered: Link,
}

/// Only one process at a time holds a destination's cursor.
pub struct Cursor {
    path: PathBuf,
    delivered: Link,
    _lock: File,
}

impl Cursor {
    /// A missing or garbled cursor starts from the beginning: a repeat is harmless and a gap is not.
    pub fn open(store: &Store, destination: &str) -> io::Result<Self> {
        // An address may hold a secret, so only its hash is kept.
        let path = store.path("export").join(&sha256(destination)[..16]).with_extension("json");
        let lock = files::open_to_append(&path.with_extension("lock"))?;
        lock.try_lock().map_err(|_| io::Error::other("another export to this destination is running"))?;
        let saved =
            files::read(&path, 1 << 10)?.and_then(|bytes| serde_json::from_slice::<Saved>(&bytes).ok());
        let delivered =
            saved.filter(|saved| saved.version == VERSION).map_or_else(Link::origin, |it| it.delivered);
        Ok(Self { path, delivered, _lock: lock })
    }

    pub fn delivered(&self) -> &Link {
        &self.delivered
    }

    pub fn move_to(&mut self, delivered: Link) -> io::Result<()> {
        files::replace(
            &self.path,
            &serde_json::to_vec(&Saved { version: VERSION, delivered: delivered.clone() })?,
        )?;
        self.delivered = delivered;
        Ok(())
    }
}
