//! The stretches of time in which a session's calls ran.

use std::ops::RangeInclusive;

use session::trail::Time;

/// File times come from a clock that may lag by one tick, of at most 10 ms.
const TICK: Time = 10_000_000;

/// Windows that may overlap, arranged for binary search.
pub struct Windows {
    /// Each window's start, in order, with the latest end among the windows up to it.
    starts: Vec<(Time, Time)>,
}

impl FromIterator<RangeInclusive<Time>> for Windows {
    fn from_iter<I: IntoIterator<Item = RangeInclusive<Time>>>(calls: I) -> Self {
        let mut starts: Vec<_> =
            calls.into_iter().map(|call| (call.start().saturating_sub(TICK), *call.end())).collect();
        starts.sort_unstable();
        let mut latest = Time::MIN;
        for (_, end) in &mut starts {
            latest = latest.max(*end);
            *end = latest;
        }
        Self { starts }
    }
}

impl Windows {
    /// Returns the latest end among the windows that contain the file time `time`.
    pub fn end_around(&self, time: Time) -> Option<Time> {
        let begun = self.starts.partition_point(|&(start, _)| start <= time);
        self.starts[..begun].last().map(|&(_, end)| end).filter(|&end| end >= time)
    }

    pub fn contains(&self, time: Time) -> bool {
        self.end_around(time).is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_search_agrees_with_a_scan() {
        let calls = [(20, 22), (2, 12), (4, 5), (11, 14), (30, 30)].map(|(from, to)| from * TICK..=to * TICK);
        let windows: Windows = calls.iter().cloned().collect();
        for time in (0..64).map(|half| half * TICK / 2) {
            let around = calls.iter().filter(|call| (call.start() - TICK..=*call.end()).contains(&time));
            assert_eq!(windows.end_around(time), around.map(|call| *call.end()).max(), "{time}");
        }
    }
}
