//! The time that git may take over all the questions of one call.

use std::cell::Cell;
use std::time::{Duration, Instant};

/// Judging may take 5 s in all.
const TOTAL: Duration = Duration::from_secs(4);
/// A quicker answer is not counted, so that `check` can judge many calls on one budget.
const SLOW: Duration = Duration::from_millis(500);

pub struct Budget {
    left: Cell<Duration>,
}

impl Default for Budget {
    fn default() -> Self {
        Self { left: Cell::new(TOTAL) }
    }
}

impl Budget {
    /// Runs `ask` with a deadline. It gets half of what is left, so a slow question leaves time for the next.
    pub fn spend<T>(&self, ask: impl FnOnce(Instant) -> T) -> T {
        let (start, limit) = (Instant::now(), self.left.get() / 2);
        let answer = ask(start + limit);
        let taken = start.elapsed();
        if taken >= SLOW.min(limit) {
            self.left.set(self.left.get().saturating_sub(taken));
        }
        answer
    }
}
