//! Probes of this machine and its services. Each gives a [`Reading`]. The [`Watcher`] runs them as they fall
//! due and alerts on a change, and [`once`] runs them for `shutgate watch once`.

mod accounts;
mod alerts;
mod files;
mod machine;
mod mcp;
mod network;
mod probe;
mod reading;
mod stored;
mod watcher;

pub use self::alerts::REMIND_AFTER;
pub use self::probe::once;
pub use self::reading::{OK, Reading};
pub use self::stored::WatchRecords;
pub use self::watcher::Watcher;
