//! Keeps a job's log from filling the disk.
//!
//! The command writes straight into its log, so that it needs no other process to live. A running job's log
//! can therefore not be rotated without losing lines. Its middle is freed instead, which moves no offset.

use std::fs::File;
use std::io;
use std::os::unix::fs::MetadataExt;
use std::time::Duration;

use store::Store;

use super::record::{self, JobName, Lock};

const MIB: u64 = 1 << 20;
/// The disk use at which a log is trimmed. It is more than the next three together.
const MAX_DISK_USE: u64 = 64 * MIB;
const MAX_EARLIER_RUNS: u64 = 16 * MIB;
/// A run's start has the line that says that it is ready, and its end says what went wrong.
const KEPT_OF_START: u64 = 4 * MIB;
const KEPT_OF_END: u64 = 16 * MIB;
const CHECK_INTERVAL: Duration = Duration::from_secs(1);

/// Opens the log for a new run. It is appended to the earlier runs while they are small, and rotated after.
pub fn log_for_next_run(store: &Store, lock: &Lock, name: &JobName) -> io::Result<File> {
    let log = record::open_log(store, name)?;
    if log.metadata()?.len() <= MAX_EARLIER_RUNS {
        return Ok(log);
    }
    lock.rotate_log(name)?;
    record::open_log(store, name)
}

/// Trims the log of the run that begins at `from`, for as long as this process lives.
pub fn watch(log: File, from: u64) -> io::Result<()> {
    let watch = move || {
        loop {
            std::thread::sleep(CHECK_INTERVAL);
            trim(&log, from);
        }
    };
    std::thread::Builder::new().spawn(watch).map(drop)
}

pub fn trim(log: &File, from: u64) {
    if let Some(size) =
        log.metadata().ok().filter(|log| log.blocks() * 512 > MAX_DISK_USE).map(|log| log.len())
    {
        let middle =
            (from + KEPT_OF_START).next_multiple_of(MIB)..size.saturating_sub(KEPT_OF_END) / MIB * MIB;
        // A file system without holes is no reason to stop the work.
        let _ = sys::disk::punch_hole(log, middle);
    }
}
