//! The heartbeat is an empty file's time, so that it goes on beating when the disk is full.

use std::{fs, io};

use jiff::{SignedDuration, Timestamp};
use store::{Store, files};

use crate::instance::{DEFAULT_INSTANCE, Instance};

pub const STALE_AFTER: SignedDuration = SignedDuration::from_secs(60);
const FILE: &str = "heartbeat";

/// Returns whether any keeper's heartbeat is fresh. One system call while the default instance's is.
pub fn is_beating(store: &Store, now: Timestamp) -> bool {
    Instance::new(store, DEFAULT_INSTANCE).is_ok_and(|instance| instance.is_beating(now))
        || Instance::all(store).is_ok_and(|all| all.iter().any(|instance| instance.is_beating(now)))
}

impl Instance {
    pub fn beat(&self, now: Timestamp) -> io::Result<()> {
        files::open_to_append(&self.path(FILE))?.set_modified(now.try_into().map_err(io::Error::other)?)
    }

    /// For a keeper that is told to stop, so that it reads as stale at once.
    pub fn stop_beating(&self) -> io::Result<()> {
        fs::remove_file(self.path(FILE))
    }

    pub fn last_beat(&self) -> Option<Timestamp> {
        fs::metadata(self.path(FILE)).ok()?.modified().ok()?.try_into().ok()
    }

    pub fn is_beating(&self, now: Timestamp) -> bool {
        // A clock that was set back must not keep a dead keeper fresh.
        self.last_beat().is_some_and(|beat| now.duration_since(beat).abs() < STALE_AFTER)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_instance_counts_until_its_beat_is_stale() {
        let home = tempfile::tempdir().unwrap();
        let (store, now) = (Store::in_home(home.path()), Timestamp::now());
        assert!(!is_beating(&store, now));
        Instance::new(&store, "night").unwrap().beat(now).unwrap();
        assert!(is_beating(&store, now + SignedDuration::from_secs(58)));
        assert!(!is_beating(&store, now + SignedDuration::from_secs(62)));
        assert!(!is_beating(&store, now - SignedDuration::from_hours(1)));
    }
}
