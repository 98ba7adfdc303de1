//! Which channels can reach a person now. A channel holds a shared lock on its file, which the kernel
//! lets go when it dies, so a crashed channel never leaves an agent waiting.

use std::fs::{File, TryLockError};
use std::io;

use store::{Store, files};

use super::storage;

const DIRECTORY: &str = "approvals/channels";

/// The channel is up until this is dropped.
#[must_use]
pub struct Presence {
    _lock: File,
}

/// Has hooks hold their calls for `channel`. Announce only while a person can really be reached.
pub fn announce(store: &Store, channel: &'static str) -> io::Result<Presence> {
    let file = files::open_to_append(&store.path(DIRECTORY).join(channel))?;
    file.lock_shared()?;
    Ok(Presence { _lock: file })
}

pub fn any_channel_is_up(store: &Store) -> io::Result<bool> {
    // Two hooks that tried a file at once would each take the other for a channel.
    let _lock = storage::lock(store)?;
    for path in files::list(&store.path(DIRECTORY))? {
        if matches!(files::open_to_append(&path)?.try_lock(), Err(TryLockError::WouldBlock)) {
            return Ok(true);
        }
    }
    Ok(false)
}
