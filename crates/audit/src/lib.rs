//! The record: one JSON line for each decision or event, in `~/.shutgate/audit/*.jsonl`.
//!
//! [`append`] redacts a [`Record`], numbers it and chains it to the one before. Lines go to
//! `current.jsonl`, which is renamed after its last record's number once it is full, so names sort
//! oldest first. The small file `head` is the writers' lock and names the newest record: it spares
//! them reading the record, and shows when its end was cut off. [`forwards`] and [`backwards`] read.
//!
//! Beside the record are kept each export's [`cursor`], auditors' [`reports`] and the [`truth`] ledger.

mod append;
pub mod backlog;
mod call;
pub mod chain;
pub mod cursor;
pub mod describe;
pub mod period;
mod read;
mod record;
mod reserve;
pub mod search;
pub mod stats;
pub mod verify;

use std::path::PathBuf;

pub use append::{FILE_SIZE, FILES_KEPT, append};
pub use call::Action;
pub use read::{Line, Snapshot, backwards, forwards};
pub use record::{Event, EventKind, Outcome, Reason, Record, Severity, VERSION};
pub use reserve::{has_reserve, reserve};
use store::Store;

const CURRENT: &str = "audit/current.jsonl";
const HEAD: &str = "audit/head";

pub fn directory(store: &Store) -> PathBuf {
    store.path("audit")
}
