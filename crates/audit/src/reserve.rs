//! Room set aside, so that a full disk does not at once block the calls that would free it.

use std::fs::{self, OpenOptions};
use std::io;

use store::{Store, files};

const FILE: &str = "audit/reserve";
const SIZE: usize = 4 << 20;
/// Given back a little at a time, since whatever filled the disk may take what is free.
const STEP: u64 = 64 << 10;

/// Sets the room aside, or fills it up again.
pub fn reserve(store: &Store) -> io::Result<()> {
    if has_reserve(store) {
        return Ok(());
    }
    // Zeroes would take no room on a file system that compresses.
    let mut filler = vec![0; SIZE];
    fastrand::fill(&mut filler);
    files::replace(&store.path(FILE), &filler)
}

/// Returns whether all of the room is there.
pub fn has_reserve(store: &Store) -> bool {
    fs::metadata(store.path(FILE)).is_ok_and(|metadata| metadata.len() >= SIZE as u64)
}

/// Frees one step of the reserve, and says whether any was left.
pub(super) fn release_some(store: &Store) -> bool {
    let shrink = || {
        let file = OpenOptions::new().read(true).write(true).open(store.path(FILE))?;
        let size = file.metadata()?.len();
        file.set_len(size.saturating_sub(STEP))?;
        io::Result::Ok(size > 0)
    };
    shrink().unwrap_or(false)
}
