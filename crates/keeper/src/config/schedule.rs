//! When a cron is due.

use std::fmt;

use croner::parser::{CronParser, FixedTimeRule, Seconds, Year};
use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::values::TimeSpan;

#[derive(Clone)]
pub enum Schedule {
    WallClock(Box<croner::Cron>, TimeZone),
    Every(TimeSpan),
    Once(Timestamp),
}

impl Schedule {
    /// Parses a five-field cron expression. A fixed time that daylight saving skips comes right after the
    /// jump, and one that it repeats comes once.
    pub fn wall_clock(fields: &str, zone: TimeZone) -> Result<Self, String> {
        let parser = CronParser::builder().seconds(Seconds::Disallowed).year(Year::Disallowed);
        let cron = parser.fixed_time_rule(FixedTimeRule::NoWildcard).build().parse(fields).map_err(|error| {
            format!("`{fields}` is no schedule ({error}). Give minute, hour, day, month and weekday, as in 0 9 * * 1-5")
        })?;
        let schedule = Self::WallClock(cron.into(), zone);
        schedule.next_after(Timestamp::UNIX_EPOCH).ok_or_else(|| format!("`{fields}` never comes"))?;
        Ok(schedule)
    }

    /// Parses the time of a one-shot. A time without an offset is taken to be in `zone`.
    pub fn once(time: &str, zone: TimeZone) -> Result<Self, String> {
        let local = |_| time.parse().and_then(|local| zone.to_timestamp(local));
        let time = time
            .parse()
            .or_else(local)
            .map_err(|_| format!("`{time}` is no time. Write it like 2030-05-01T14:30"));
        time.map(Self::Once)
    }

    pub fn next_after(&self, time: Timestamp) -> Option<Timestamp> {
        match self {
            Self::WallClock(cron, zone) => {
                let whole = Timestamp::from_second(time.as_second()).ok()?;
                Some(
                    cron.find_next_occurrence(&whole.to_zoned_datetime(zone.clone()), false)
                        .ok()?
                        .timestamp(),
                )
            }
            Self::Every(length) => time.checked_add(length.0).ok(),
            Self::Once(at) => (*at > time).then_some(*at),
        }
    }

    /// What counts as handled for a cron that is first seen at `now`. A one-shot fires however late.
    pub fn start(&self, now: Timestamp) -> Timestamp {
        if matches!(self, Self::Once(_)) { Timestamp::MIN } else { now }
    }

    /// What counts as handled once the firing for `due` is made at `now`. All that a sleep missed makes one
    /// firing, and an interval does not drift.
    pub(crate) fn handled(&self, due: Timestamp, now: Timestamp) -> Timestamp {
        match self {
            Self::Every(length) if now.duration_since(due) < length.0 / 2 => due,
            _ => now,
        }
    }
}

impl fmt::Display for Schedule {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::WallClock(cron, zone) => {
                write!(out, "{} ({})", cron.as_str(), zone.iana_name().unwrap_or("local"))
            }
            Self::Every(length) => write!(out, "every {length}"),
            Self::Once(at) => write!(out, "at {at}"),
        }
    }
}
