//! UTC times in a line of text.

use jiff::civil::Date;
use model::words::listed;

const DAY: i64 = 86_400;
const ZONES: [&str; 6] = ["Z", "UTC", " UTC", " GMT", "+00:00", " +0000"];
/// Any of these in a stamp's sentence makes it a plan.
const PLANNING: &str = "will shall plan plans planned planning schedule schedules scheduled due eta deadline next \
    tomorrow tonight expect expected expects expire expires expiry resets todo upcoming remind reminder should";
/// So does one of these right before it.
const LEADING: &str = "by until till before for after from";
/// One of these right before it dates the text itself, even that of a plan.
const DATING: &str = "updated written now";
/// With these, a time without a date may be of any day.
const OTHER_DAYS: &str = "yesterday ago daily nightly every each monday tuesday wednesday thursday friday saturday \
    sunday jan january feb february mar march apr april jun june jul july aug august sep september oct october nov \
    november dec december";

pub struct Stamp<'l> {
    pub text: &'l str,
    /// How many seconds it lies ahead of now.
    pub ahead: i64,
}

/// The stamps in `line` that are not worded as a plan.
pub fn stated(line: &str, now: i64) -> impl Iterator<Item = Stamp<'_>> {
    line.match_indices(':').filter_map(move |(colon, _)| {
        let (start, end, seconds) = time_at(line, colon)?;
        let (before, after) = sentence_around(line, start, end);
        let says = |list: &str| words(before).chain(words(after)).any(|word| listed(list, &word));
        let date = last_date(before);
        let lead = before.trim_end_matches(|c: char| !c.is_alphabetic() || c == 'T');
        let is_led_by = |list: &str| words(lead).next_back().is_some_and(|word| listed(list, &word));
        let is_plan =
            says(PLANNING) || is_led_by(LEADING) || before.contains("[ ]") || before.contains("'ll ");
        if is_plan && !is_led_by(DATING) {
            return None;
        }
        let ahead = match date {
            Some(midnight) => midnight + seconds - now,
            None if says(OTHER_DAYS) => return None,
            // The nearest such time: just after midnight 23:58 is past, and just before it 00:10 is to come.
            None => (seconds - now + DAY / 2).rem_euclid(DAY) - DAY / 2,
        };
        Some(Stamp { text: &line[start..end], ahead })
    })
}

/// Returns the start, the end and the second of the day of a UTC time whose first colon is at `colon`.
fn time_at(line: &str, colon: usize) -> Option<(usize, usize, i64)> {
    let is_digit = |c: char| c.is_ascii_digit();
    let start = line[..colon].trim_end_matches(is_digit).len();
    let number =
        |text: &str, limit: i64| text.parse().ok().filter(|&n| text.len() <= 2 && (0..limit).contains(&n));
    let (hour, minute) = (number(&line[start..colon], 24)?, number(line.get(colon + 1..colon + 3)?, 60)?);
    let (mut rest, mut second) = (&line[colon + 3..], 0);
    if let Some(after) = rest.strip_prefix(':') {
        second = number(after.get(..2)?, 61)?;
        rest = &after[2..];
        rest = rest.strip_prefix('.').map_or(rest, |fraction| fraction.trim_start_matches(is_digit));
    }
    let rest = ZONES.iter().find_map(|zone| rest.strip_prefix(zone))?;
    let has_offset = rest.strip_prefix(['+', '-']).is_some_and(|offset| offset.starts_with(is_digit));
    let is_seconds = line[..start].strip_suffix(':').is_some_and(|minutes| minutes.ends_with(is_digit));
    (!rest.starts_with(char::is_alphanumeric) && !has_offset && !is_seconds).then_some((
        start,
        line.len() - rest.len(),
        hour * 3600 + minute * 60 + second,
    ))
}

/// Returns what stands before and after `start..end` in its sentence, as far as it is near.
fn sentence_around(line: &str, start: usize, end: usize) -> (&str, &str) {
    const NEAR: usize = 120;
    let before = &line[line.ceil_char_boundary(start.saturating_sub(NEAR))..start];
    let after = line[end..line.floor_char_boundary(end + NEAR)].split(", ").next().unwrap_or_default();
    [". ", "; "].iter().fold((before, after), |(before, after), stop| {
        (before.rsplit(stop).next().unwrap_or(before), after.split(stop).next().unwrap_or(after))
    })
}

fn words(text: &str) -> impl DoubleEndedIterator<Item = String> {
    text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).map(str::to_lowercase)
}

/// When the last day that `text` names as YYYY-MM-DD begins.
fn last_date(text: &str) -> Option<i64> {
    let date: Date =
        text.rmatch_indices('-').find_map(|(at, _)| text.get(at.checked_sub(7)?..at + 3)?.parse().ok())?;
    Some(date.duration_since(Date::constant(1970, 1, 1)).as_secs())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn minutes_ahead(line: &str, now: &str) -> Vec<i64> {
        stated(line, now.parse::<jiff::Timestamp>().unwrap().as_second())
            .map(|stamp| stamp.ahead / 60)
            .collect()
    }

    #[test]
    fn a_time_without_a_date_is_the_nearest_one() {
        assert_eq!(minutes_ahead("done 23:58Z, 00:30 UTC", "2026-05-02T00:02Z"), [-4, 28]);
        assert_eq!(minutes_ahead("done 00:10 UTC", "2026-12-31T23:58Z"), [12]);
        assert_eq!(minutes_ahead("2026-05-01: done at 00:10 UTC", "2026-05-01T23:58Z"), [-1428]);
        assert_eq!(minutes_ahead("2026-05-02T23:58:00.123+00:00", "2026-05-02T00:02Z"), [1436]);
    }

    #[test]
    fn plans_and_other_zones_are_no_stamps() {
        let now = "2026-05-01T12:00Z";
        for line in [
            "will deploy at 14:00 UTC",
            "done by 2026-05-01T14:00Z",
            "- [ ] 14:00Z review",
            "\"expires_at\": \"2026-06-01T00:00:00Z\"",
            "yesterday 14:00 UTC",
            "14:00 UTC+2, 14:00 CET, 14:00, 14:00 Zurich, 99:00Z, é:é",
        ] {
            assert_eq!(minutes_ahead(line, now), [0; 0], "{line}");
        }
        for line in ["Merged 14:00 UTC. Next: the docs", "14:00Z merged, docs next", "Plan (updated 14:00Z)"]
        {
            assert_eq!(minutes_ahead(line, now), [120], "{line}");
        }
    }
}
