//! `keeper.toml`: what it may say, how it is read, and how commands [`edit`] it.

mod cron;
pub mod edit;
mod flaw;
mod schedule;
mod schema;
mod source;
#[cfg(test)]
mod tests;
mod values;
mod watch;

pub use self::cron::{Cron, Task};
pub use self::schedule::Schedule;
pub use self::schema::{Audit, Config, Export, ExportKind, Fallback, Role, Seat, Telegram};
pub use self::source::{Source, load, load_or_last_good};
pub use self::values::{Name, TimeSpan, Url};
pub use self::watch::{Disk, Probe, Watch};
