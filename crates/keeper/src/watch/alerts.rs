//! Decides whether a reading is worth an alert: on a change, on recovery, and as a reminder.

use jiff::{SignedDuration, Timestamp};

use super::reading::{Reading, WRONG_ACCOUNT};
use super::stored::LastReport;
use crate::config::TimeSpan;

pub const REMIND_AFTER: SignedDuration = SignedDuration::from_hours(2);

/// Returns what to tell the owner of a reading, if anything, and what they know after that.
pub fn alert_for(
    name: &str,
    before: Option<&LastReport>,
    reading: &Reading,
    now: Timestamp,
) -> (Option<String>, LastReport) {
    let Reading { state, detail, mark, is_ok, .. } = reading;
    let fresh = LastReport { state: state.clone(), mark: mark.clone(), since: now, told: now };
    let Some(before) = before else {
        return ((!is_ok).then(|| format!("{name}: {state}: {detail}")), fresh);
    };
    let lasted = TimeSpan(now.duration_since(before.since));
    // The account guard holds for as long as this lasts, so once is enough.
    let reminds = !is_ok && state != WRONG_ACCOUNT;
    if before.state != *state && *is_ok {
        (Some(format!("{name}: recovered after {lasted}: {detail}")), fresh)
    } else if before.state != *state || before.mark != *mark {
        (Some(format!("{name}: {}: {detail}", if *is_ok { "changed" } else { state })), fresh)
    } else if reminds && now.duration_since(before.told).abs() >= REMIND_AFTER {
        (
            Some(format!("{name}: still {state} after {lasted}: {detail}")),
            LastReport { since: before.since, ..fresh },
        )
    } else {
        (None, before.clone())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::watch::reading::OK;

    /// What is said of readings that come an hour apart.
    fn told(states: &[&str]) -> Vec<String> {
        let (mut seen, mut now) = (None, Timestamp::UNIX_EPOCH);
        let step = |state: &&str| {
            let reading = if *state == OK { Reading::ok("x") } else { Reading::failed(state, "x") };
            let (text, after) = alert_for("w", seen.as_ref(), &reading, now);
            (seen, now) = (Some(after), now + SignedDuration::from_hours(1));
            text.unwrap_or_default()
        };
        states.iter().map(step).collect()
    }

    #[test]
    fn alerts_go_out_on_a_change_after_two_hours_stuck_and_on_recovery() {
        assert_eq!(
            told(&["ok", "warn", "warn", "warn", "warn", "critical", "ok", "ok", "ok"]),
            [
                "",
                "w: warn: x",
                "",
                "w: still warn after 2h: x",
                "",
                "w: critical: x",
                "w: recovered after 1h: x",
                "",
                ""
            ]
        );
    }

    #[test]
    fn a_wrong_account_pages_once() {
        assert_eq!(told(&[WRONG_ACCOUNT; 4]), ["w: wrong account: x", "", "", ""]);
    }
}
