//! Times as people type them.

use jiff::civil::{Date, DateTime};
use jiff::{Span, Timestamp, ZonedDateTime};
use serde::{Deserialize, Serialize};

/// From `since` up to but not including `until`. An end that is not given is open.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Period {
    pub since: Option<Timestamp>,
    pub until: Option<Timestamp>,
}

impl Period {
    pub fn new(since: Option<Timestamp>, until: Option<Timestamp>) -> anyhow::Result<Self> {
        anyhow::ensure!(
            since.zip(until).is_none_or(|(since, until)| since < until),
            "the period ends before it begins"
        );
        Ok(Self { since, until })
    }

    pub fn contains(&self, time: Timestamp) -> bool {
        self.since.is_none_or(|since| since <= time) && self.until.is_none_or(|until| time < until)
    }
}

/// `90m`, `3 days ago`, `today`, `2026-05-01`, `2026-05-01 14:30` (local time) or an RFC 3339 time.
pub fn parse_time(text: &str) -> Result<Timestamp, String> {
    let (text, now) = (text.trim(), ZonedDateTime::now());
    let time = match text {
        "now" => Ok(now),
        "today" => now.start_of_day(),
        "yesterday" => now.yesterday().and_then(|day| day.start_of_day()),
        _ => match (text.parse::<Timestamp>(), text.parse::<Span>()) {
            (Ok(time), _) => return Ok(time),
            (_, Ok(span)) => now.checked_sub(span.abs()),
            _ => text.parse::<DateTime>().and_then(|time| time.to_zoned_datetime(now.time_zone().clone())),
        },
    };
    let advice = "not a time; write 90m, 3d, today, 2026-05-01 or 2026-05-01T14:30";
    time.map(|time| time.timestamp()).map_err(|_| advice.into())
}

/// Like [`parse_time`], but a day that is named is included to its end.
pub fn parse_end(text: &str) -> Result<Timestamp, String> {
    let text = text.trim();
    let start = parse_time(text)?;
    let is_day = matches!(text, "today" | "yesterday") || (text.len() <= 10 && text.parse::<Date>().is_ok());
    if !is_day {
        return Ok(start);
    }
    let next = start.to_zoned_datetime(jiff::tz::TimeZone::system()).tomorrow();
    next.map(|next| next.timestamp()).map_err(|error| error.to_string())
}
