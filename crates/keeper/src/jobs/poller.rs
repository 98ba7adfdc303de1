//! Waits for something that gives no notice of a change.

use std::time::{Duration, Instant};

/// Sleeps between checks until a deadline. The pauses start short, since most waits are short.
pub(super) struct Poller {
    next: Duration,
    deadline: Option<Instant>,
}

impl Poller {
    const MAX_PAUSE: Duration = Duration::from_millis(100);

    pub fn within(limit: Duration) -> Self {
        Self { next: Duration::from_millis(1), deadline: Instant::now().checked_add(limit) }
    }

    pub fn time_left(&self) -> Duration {
        time_until(self.deadline)
    }

    /// Sleeps a little, unless the time is up.
    pub fn pause(&mut self) -> bool {
        let left = self.time_left();
        std::thread::sleep(self.next.min(left));
        self.next = Self::MAX_PAUSE.min(self.next * 2);
        !left.is_zero()
    }
}

pub(super) fn time_until(deadline: Option<Instant>) -> Duration {
    deadline.map_or(Duration::MAX, |deadline| deadline.saturating_duration_since(Instant::now()))
}
