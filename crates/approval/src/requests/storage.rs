//! What the files under `approvals/` share.

use std::fs::File;
use std::io;

use store::{Store, files};

pub const VERSION: u32 = 1;
pub const MAX_FILE_BYTES: u64 = 64 << 20;

/// Keeps other changes to the requests and the grants out until it is dropped.
pub fn lock(store: &Store) -> io::Result<File> {
    files::lock(&store.path("approvals/lock"))
}
