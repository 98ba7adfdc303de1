//! Recognises a keeper's or a seat's process again, after a restart of the keeper.

use serde::{Deserialize, Serialize};
use sys::processes::{self, lasting};

/// Identifies one process, even after a reboot or the reuse of its id.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ProcessIdentity {
    pub id: u32,
    started: u64,
    boot: String,
}

impl ProcessIdentity {
    pub fn find(id: u32) -> Option<Self> {
        let process = processes::find(id).filter(|process| !process.is_zombie)?;
        Some(Self { id, started: process.started, boot: lasting::boot().unwrap_or_default() })
    }

    pub fn is_alive(&self) -> bool {
        Self::find(self.id).as_ref() == Some(self)
    }
}
