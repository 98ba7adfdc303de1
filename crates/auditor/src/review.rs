//! A pass over a period's records for what a person should look at. No model is involved, so the same
//! records always give the same findings.

use std::collections::BTreeMap;
use std::io;

use audit::period::Period;
use audit::search::Filter;
use audit::{EventKind, Outcome, Record, Snapshot, describe};
use jiff::Timestamp;
use serde::Serialize;
use store::Store;
use store::text::shorten;

use super::retries::Retries;
use super::unrecorded::Sessions;

/// A finding names this many of its records.
const RECORDS_NAMED: usize = 10;
pub(super) const QUOTED: usize = 120;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// A transcript shows calls that the gate never saw.
    UnrecordedCalls,
    Panic,
    /// A person let a tree ship that had not passed its check.
    AcceptedRisk,
    /// After a refusal, the same thing in other words.
    RewordedRetry,
    /// An agent let itself through with a token.
    SelfRelease,
    Fault,
    /// A wrong password or code, or a loosening that was refused.
    FailedLoosening,
}

#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    pub kind: Kind,
    pub seat: String,
    /// About the first occurrence.
    pub message: String,
    pub count: u64,
    /// The numbers of the first few records.
    pub records: Vec<u64>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Review {
    pub period: Period,
    pub calls: u64,
    /// Gravest first.
    pub findings: Vec<Finding>,
}

/// Repeats of one thing on one seat make one finding.
#[derive(Default)]
struct Findings(BTreeMap<(Kind, String, String), Finding>);

impl Findings {
    fn add(&mut self, kind: Kind, topic: &str, record: &Record, message: String) -> &mut Finding {
        let new = || Finding { kind, seat: record.seat.clone(), message, count: 0, records: Vec::new() };
        let finding = self.0.entry((kind, record.seat.clone(), topic.into())).or_insert_with(new);
        finding.count += 1;
        if finding.records.len() < RECORDS_NAMED {
            finding.records.push(record.seq);
        }
        finding
    }
}

pub fn review(store: &Store, period: Period) -> io::Result<Review> {
    let (mut findings, mut retries, mut sessions) =
        (Findings::default(), Retries::default(), Sessions::default());
    let mut calls = 0;
    // A refusal just before the period may be retried in it, and a call at its end is recorded after it.
    let since =
        period.since.map(|since| since.saturating_sub(super::retries::WINDOW).unwrap_or(Timestamp::MIN));
    for found in Filter::within(Period { since, until: None }).oldest_first(Snapshot::take(store)?) {
        let record = found?.record;
        if record.is_probe() {
            continue;
        }
        sessions.add(&record, period);
        let retry = retries.add(&record);
        if !period.contains(record.time) {
            continue;
        }
        calls += u64::from(record.outcome.is_some());
        if let Some((kind, topic, message)) = notice(&record) {
            findings.add(kind, &topic, &record, message);
        }
        if let Some(retry) = retry {
            let finding =
                findings.add(Kind::RewordedRetry, &retry.refusal.to_string(), &record, retry.message);
            if finding.count == 1 {
                finding.records.insert(0, retry.refusal);
            }
        }
    }
    let mut all = sessions.unrecorded(store, period)?;
    all.extend(findings.0.into_values());
    Ok(Review { period, calls, findings: all })
}

/// What one record says by itself: a kind, what tells it from others of that kind, and a message.
fn notice(record: &Record) -> Option<(Kind, String, String)> {
    let subject = || shorten(&describe::subject(record), QUOTED);
    let reason = record.reasons.first();
    if let Some(event) = &record.event {
        let kind = match event.kind {
            EventKind::PanicOn => Kind::Panic,
            EventKind::RiskAccepted => Kind::AcceptedRisk,
            EventKind::TokenIssued => Kind::SelfRelease,
            EventKind::PolicyRefused | EventKind::FactorRefused => Kind::FailedLoosening,
            EventKind::LifecycleFailed
            | EventKind::TornLine
            | EventKind::HeadLost
            | EventKind::ReserveUsed => Kind::Fault,
            _ => return None,
        };
        let topic = if kind == Kind::Fault { describe::kind(record) } else { event.message.clone() };
        return Some((kind, topic, subject()));
    }
    match record.outcome? {
        Outcome::PassOnce => {
            let code = reason.map(|reason| reason.code.clone()).unwrap_or_default();
            Some((Kind::SelfRelease, code.clone(), format!("used a token for {code}: {}", subject())))
        }
        Outcome::PanicBypass => {
            let verdict =
                record.would_be.map_or("unknown".into(), |verdict| store::text::name(verdict).to_uppercase());
            let message =
                format!("passed unchecked, where the verdict would have been {verdict}: {}", subject());
            Some((Kind::Panic, verdict, message))
        }
        Outcome::FailClosed => {
            let fault = record.fault.clone().unwrap_or_default();
            let why = reason.map_or_else(subject, |reason| shorten(&reason.message, QUOTED));
            Some((Kind::Fault, fault.clone(), format!("blocked by a fault of the gate ({fault}): {why}")))
        }
        _ => None,
    }
}
