//! The count of wrong answers in `factor-tries.json`, and the lockout that follows from it.

use std::fs::File;
use std::io;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use store::{Store, files};

const VERSION: u32 = 1;
const FILE: &str = "factor-tries.json";
const MAX_FILE_BYTES: u64 = 1 << 16;

const FREE_TRIES: u32 = 5;
const FIRST_WAIT: Duration = Duration::from_mins(1);
const MAX_WAIT: Duration = Duration::from_hours(1);

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tries {
    version: u32,
    /// The wrong answers since the last right one.
    pub failures: u32,
    pub last_failure: Timestamp,
    /// The time step of the newest code that was accepted. Neither it nor an older one is
    /// accepted again.
    pub last_step: u64,
}

impl Tries {
    /// No failures, and every code up to that of `last_step` used.
    pub fn starting_after(last_step: u64) -> Self {
        Self { last_step, ..Self::default() }
    }

    /// Fails while the lockout lasts.
    pub fn ensure_allowed(&self) -> anyhow::Result<()> {
        match self.wait(Timestamp::now()) {
            Some(wait) => anyhow::bail!("too many wrong tries. Try again in {} s", wait.as_secs() + 1),
            None => Ok(()),
        }
    }

    /// Keeps other tries out until it is dropped, so that parallel ones are all counted.
    pub fn lock(store: &Store) -> io::Result<File> {
        files::lock(&store.path("factor.lock"))
    }

    /// Reads the count. A damaged file counts as every free try used when it was damaged, so that
    /// damage buys no guesses.
    pub fn read(store: &Store) -> Self {
        let file = store.path(FILE);
        match files::read(&file, MAX_FILE_BYTES)
            .map(|bytes| bytes.map(|bytes| serde_json::from_slice(&bytes)))
        {
            Ok(None) => Self::default(),
            Ok(Some(Ok(tries @ Self { version: VERSION, .. }))) => tries,
            _ => {
                let changed = std::fs::metadata(&file).and_then(|metadata| metadata.modified());
                let last_failure = changed.ok().and_then(|time| time.try_into().ok()).unwrap_or_default();
                Self { failures: FREE_TRIES, last_failure, ..Self::default() }
            }
        }
    }

    pub fn write(&self, store: &Store) -> io::Result<()> {
        files::replace(&store.path(FILE), &serde_json::to_vec(&Self { version: VERSION, ..self.clone() })?)
    }

    /// Returns how long from `now` until the next try is allowed. It doubles with each failure.
    fn wait(&self, now: Timestamp) -> Option<Duration> {
        let doublings = self.failures.checked_sub(FREE_TRIES)?;
        let wait = FIRST_WAIT.saturating_mul(2_u32.saturating_pow(doublings)).min(MAX_WAIT);
        // Either way round, so that a clock that was set back does not lock the owner out for long.
        wait.checked_sub(now.duration_since(self.last_failure).unsigned_abs())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_wait_starts_after_five_failures_and_doubles_up_to_an_hour() {
        let wait = |failures, minutes_since: i64| {
            let now = Timestamp::from_second(minutes_since * 60).unwrap();
            Tries { failures, ..Tries::default() }.wait(now).map(|wait| wait.as_secs() / 60)
        };
        assert_eq!(
            [4, 5, 6, 7, 500].map(|failures| wait(failures, 0)),
            [None, Some(1), Some(2), Some(4), Some(60)]
        );
        assert_eq!([wait(7, 3), wait(7, 5), wait(500, -600)], [Some(1), None, None]);
    }
}
