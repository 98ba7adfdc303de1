//! Exponential backoff, for each way of reaching the owner.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

pub const MAX_PAUSE: SignedDuration = SignedDuration::from_mins(5);

/// Failures in a row, and when to try again.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Backoff {
    pub failures: u32,
    pub until: Timestamp,
}

impl Backoff {
    /// Counts one more failure. The pause doubles from a second, unless the other side asked for a longer
    /// one.
    pub fn after_failure(self, asked: Option<SignedDuration>, now: Timestamp) -> Backoff {
        let pause = SignedDuration::from_secs(1 << self.failures.min(16)).min(MAX_PAUSE);
        Backoff {
            failures: self.failures.saturating_add(1),
            until: now + pause.max(asked.unwrap_or_default()),
        }
    }
}
