//! What each kind of destination provides.

use std::time::Duration;

use audit::search::Found;

pub const TIMEOUT: Duration = Duration::from_secs(30);

pub trait Sink {
    /// Returns once the other side has taken all of `batch`, with any remark that it made.
    fn send(&self, batch: &[Found]) -> Result<Option<String>, Failure>;
}

pub enum Failure {
    /// A retry may succeed, after the wait that the server asked for.
    Transient(anyhow::Error, Option<Duration>),
    /// Only a change of settings can help.
    Permanent(anyhow::Error),
    TooLarge,
}
