//! Proof of a person: the enrolled factor in `factor.json`, and the tries at it in `factor-tries.json`.

use std::fs::File;
use std::io;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use store::{Store, files, versioned};

const VERSION: u32 = 1;
pub const FILE: &str = "factor.json";
const TRIES: &str = "factor-tries.json";
const LARGEST: u64 = 1 << 16;

const FREE_TRIES: u32 = 5;
const FIRST_WAIT: Duration = Duration::from_mins(1);
const LONGEST_WAIT: Duration = Duration::from_hours(1);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Factor {
    /// Its Argon2id hash, as a PHC string.
    Password(String),
    /// The shared secret, in Base32.
    Totp(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Enrolment {
    version: u32,
    pub factor: Factor,
    /// The SHA-256 of each recovery code that is still unused.
    pub recovery: Vec<String>,
}

impl Enrolment {
    pub fn new(factor: Factor, recovery: Vec<String>) -> Self {
        Self { version: VERSION, factor, recovery }
    }

    pub fn read(store: &Store) -> io::Result<Option<Self>> {
        files::read(&store.path(FILE), LARGEST)?.map(|bytes| versioned::parse(&bytes, VERSION)).transpose()
    }

    pub fn write(&self, store: &Store) -> io::Result<()> {
        files::replace(&store.path(FILE), &serde_json::to_vec(self)?)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tries {
    version: u32,
    /// Since the last success.
    pub failures: u32,
    pub last_failure: Timestamp,
    /// The time step of the newest code that was accepted. Neither it nor an older one is again.
    pub last_step: u64,
}

impl Tries {
    /// Keeps other tries out until it is dropped, so that parallel ones are all counted.
    pub fn lock(store: &Store) -> io::Result<File> {
        files::lock(&store.path("factor.lock"))
    }

    /// A damaged file counts as every free try used when it was damaged, so damage buys no guesses.
    pub fn read(store: &Store) -> Self {
        let file = store.path(TRIES);
        match files::read(&file, LARGEST).map(|bytes| bytes.map(|bytes| serde_json::from_slice(&bytes))) {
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
        files::replace(&store.path(TRIES), &serde_json::to_vec(&Self { version: VERSION, ..self.clone() })?)
    }

    /// How long from `now` until the next try is heard. It doubles with each failure.
    pub fn wait(&self, now: Timestamp) -> Option<Duration> {
        let doublings = self.failures.checked_sub(FREE_TRIES)?;
        let wait = FIRST_WAIT.saturating_mul(2_u32.saturating_pow(doublings)).min(LONGEST_WAIT);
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
