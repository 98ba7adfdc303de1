//! Prompts and commands on a schedule. The [`Scheduler`] fires each [`CronEntry`] when it is due, and records
//! a receipt of how it went.

mod entries;
mod scheduler;
mod stored;
#[cfg(test)]
mod tests;

pub use self::entries::{CronEntry, Work, entries};
pub use self::scheduler::{Outcome, Scheduler};
pub use self::stored::CronRecords;
