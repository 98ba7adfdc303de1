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

use super::incident::MAX_QUOTED;
pub use super::incident::{Incident, IncidentKind};
use super::retries::Retries;
use super::unrecorded::Sessions;

/// An incident names this many of its records.
const MAX_RECORDS_NAMED: usize = 10;

#[derive(Clone, Debug, Serialize)]
pub struct Review {
    pub period: Period,
    pub calls: u64,
    /// Gravest first.
    pub findings: Vec<Incident>,
}

/// Repeats of one thing on one seat make one incident.
#[derive(Default)]
struct Incidents(BTreeMap<(IncidentKind, String, String), Incident>);

impl Incidents {
    fn add(&mut self, kind: IncidentKind, topic: &str, record: &Record, message: String) -> &mut Incident {
        let new = || Incident { kind, seat: record.seat.clone(), message, count: 0, records: Vec::new() };
        let incident = self.0.entry((kind, record.seat.clone(), topic.into())).or_insert_with(new);
        incident.count += 1;
        if incident.records.len() < MAX_RECORDS_NAMED {
            incident.records.push(record.seq);
        }
        incident
    }
}

pub fn review(store: &Store, period: Period) -> io::Result<Review> {
    let (mut findings, mut retries, mut sessions) =
        (Incidents::default(), Retries::default(), Sessions::default());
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
            let incident =
                findings.add(IncidentKind::RewordedRetry, &retry.refusal.to_string(), &record, retry.message);
            if incident.count == 1 {
                incident.records.insert(0, retry.refusal);
            }
        }
    }
    let mut all = sessions.unrecorded(store, period)?;
    all.extend(findings.0.into_values());
    Ok(Review { period, calls, findings: all })
}

/// Returns what one record says by itself: a kind, what tells it from others of that kind, and a message.
fn notice(record: &Record) -> Option<(IncidentKind, String, String)> {
    let subject = || shorten(&describe::subject(record), MAX_QUOTED);
    let reason = record.reasons.first();
    if let Some(event) = &record.event {
        let kind = match event.kind {
            EventKind::PanicOn => IncidentKind::Panic,
            EventKind::RiskAccepted => IncidentKind::AcceptedRisk,
            EventKind::TokenIssued => IncidentKind::SelfRelease,
            EventKind::PolicyRefused | EventKind::FactorRefused => IncidentKind::FailedLoosening,
            EventKind::LifecycleFailed
            | EventKind::TornLine
            | EventKind::HeadLost
            | EventKind::ReserveUsed => IncidentKind::Fault,
            _ => return None,
        };
        let topic = if kind == IncidentKind::Fault { describe::kind(record) } else { event.message.clone() };
        return Some((kind, topic, subject()));
    }
    match record.outcome? {
        Outcome::PassOnce => {
            let code = reason.map(|reason| reason.code.clone()).unwrap_or_default();
            Some((IncidentKind::SelfRelease, code.clone(), format!("used a token for {code}: {}", subject())))
        }
        Outcome::PanicBypass => {
            let verdict =
                record.would_be.map_or("unknown".into(), |verdict| store::text::name(verdict).to_uppercase());
            let message =
                format!("passed unchecked, where the verdict would have been {verdict}: {}", subject());
            Some((IncidentKind::Panic, verdict, message))
        }
        Outcome::FailClosed => {
            let fault = record.fault.clone().unwrap_or_default();
            let why = reason.map_or_else(subject, |reason| shorten(&reason.message, MAX_QUOTED));
            Some((
                IncidentKind::Fault,
                fault.clone(),
                format!("blocked by a fault of the gate ({fault}): {why}"),
            ))
        }
        _ => None,
    }
}
