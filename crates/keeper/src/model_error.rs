//! Tells what a host's error says of its model: a usage cap, a login that fails, or a full context.

use jiff::civil::Time;
use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan};
use regex_lite::Regex;

#[derive(Debug, PartialEq, Eq)]
pub enum ModelError {
    /// With the time at which it lifts, where the error says.
    Capped(Option<Timestamp>),
    Login,
    Overflow,
    Other,
}

const OVERFLOW: &str = r"prompt is too long|context[ _](window|length|limit)|input is too long";
const CAPPED: &str = r"(usage|rate|weekly|session)[ _]limit|hit your [\w ]*limit|limit reached|quota|out of extra usage|credit balance|\b429\b";
const LOGIN: &str = r"authenticat|unauthori[sz]ed|/login|not (logged|signed) in|(log|sign) in again|invalid [\w-]*api.key|token (has )?(expired|been revoked|revoked)|\b401\b";
/// As in `resets 1:30am (Asia/Dhaka)`, `resets Jan 5 tick 7pm` and `try again tick Jan 5th, 2027 3:45 PM`.
const RESET: &str = r"(?i)(?:resets?|try again)(?: at)? (?:([a-z]{3})[a-z]* (\d\d?)(?:st|nd|rd|th)?,?(?: \d{4})?(?: at)? )?(\d\d?)(?::(\d\d))? ?([ap]m)(?: \(([\w/+-]+)\))?";
const MONTHS: [&str; 12] =
    ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

impl ModelError {
    pub fn of(text: &str, now: Timestamp) -> Self {
        let lowered = text.to_lowercase();
        let says = |pattern| Regex::new(pattern).is_ok_and(|pattern| pattern.is_match(&lowered));
        if says(OVERFLOW) {
            Self::Overflow
        } else if says(CAPPED) {
            Self::Capped(reset_time(text, now))
        } else if says(LOGIN) {
            Self::Login
        } else {
            Self::Other
        }
    }
}

/// Returns the next moment at which the clock shows the time that `text` names.
fn reset_time(text: &str, now: Timestamp) -> Option<Timestamp> {
    let found = Regex::new(RESET).ok()?.captures(text)?;
    let part = |index| found.get(index).map(|part| part.as_str());
    let number = |index| part(index)?.parse::<i8>().ok();
    let hour = number(3)? % 12 + if part(5)?.eq_ignore_ascii_case("pm") { 12 } else { 0 };
    let time = Time::new(hour, number(4).unwrap_or(0), 0, 0).ok()?;
    let zone = part(6).and_then(|name| TimeZone::get(name).ok()).unwrap_or_else(TimeZone::system);
    let month = part(1).and_then(|name| MONTHS.iter().zip(1..).find(|(it, _)| it.eq_ignore_ascii_case(name)));
    let day = month.map(|(_, month)| month).zip(number(2));
    let dates = now.to_zoned_datetime(zone.clone()).date().series(1.day()).take(40);
    let dates = dates.filter(|date| day.is_none_or(|day| day == (date.month(), date.day())));
    dates.filter_map(|date| zone.to_timestamp(date.to_datetime(time)).ok()).find(|reset| *reset > now)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cap_is_told_from_a_failed_login_and_a_full_context() {
        let capped = |time: &str| ModelError::Capped(Some(time.parse().unwrap()));
        for (text, expected) in [
            ("You've hit your limit · resets 6am (UTC)", capped("2027-01-03T06:00:00Z")),
            ("You've hit your limit · resets 12:30am (Asia/Dhaka)", capped("2027-01-02T18:30:00Z")),
            ("You've hit your weekly limit · resets Jan 5 at 7pm (UTC)", capped("2027-01-05T19:00:00Z")),
            ("rate_limit: API Error: Request rejected (429)", ModelError::Capped(None)),
            ("Invalid API key · Please run /login", ModelError::Login),
            ("invalid_request: Prompt is too long", ModelError::Overflow),
            ("API Error: 529 Overloaded", ModelError::Other),
        ] {
            assert_eq!(ModelError::of(text, "2027-01-02T12:00:00Z".parse().unwrap()), expected, "{text}");
        }
    }
}
