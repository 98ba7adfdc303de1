//! The record: one JSON line for each decision or event, in `~/.shutgate/audit/*.jsonl`.
//!
//! [`append`] redacts a [`Record`], numbers it and chains it to the one before. Lines go to
//! `current.jsonl`, which is renamed after its last record's number once it is full, so names sort
//! oldest first. The small file `head` is the writers' lock and names the newest record: it spares
//! them reading the record, and shows when its end was cut off. [`forwards`] and [`backwards`] read.
//!
//! A record that cannot be written now waits in the [`backlog`]. [`verify`] checks the [`chain`], [`search`]
//! and [`stats`] pick out and count records, and each export keeps its place in a [`cursor`].

mod append;
pub mod backlog;
mod call;
pub mod chain;
pub mod cursor;
pub mod describe;
mod layout;
pub mod period;
mod read;
mod record;
mod reserve;
pub mod search;
pub mod stats;
pub mod verify;

pub use append::{FILE_SIZE, FILES_KEPT, append};
pub use call::StoredAction;
pub use layout::directory;
pub use read::{Line, Snapshot, backwards, forwards};
pub use record::{Event, EventKind, Outcome, Reason, Record, Severity, VERSION};
pub use reserve::{has_reserve, reserve};
