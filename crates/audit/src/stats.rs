//! Counts how often the gate interrupts, and which rules do it. Memory grows only with the rules.

use std::collections::BTreeMap;
use std::io;

use jiff::Timestamp;
use model::Level;
use serde::Serialize;
use store::Store;

use crate::read::Snapshot;
use crate::record::{Outcome, Reason, Record};
use crate::search::Filter;

/// How many of a rule's approved targets are tracked at once.
const TARGETS_TRACKED: usize = 32;
/// An exception is worth writing once the same thing was approved this often.
const NOISY_APPROVALS: u64 = 3;

#[derive(Clone, Debug, Default, Serialize)]
#[serde(transparent)]
pub struct Outcomes(BTreeMap<Outcome, u64>);

impl Outcomes {
    pub fn add(&mut self, outcome: Outcome) {
        *self.0.entry(outcome).or_default() += 1;
    }

    pub fn of(&self, outcomes: &[Outcome]) -> u64 {
        outcomes.iter().filter_map(|outcome| self.0.get(outcome)).sum()
    }

    pub fn total(&self) -> u64 {
        self.0.values().sum()
    }

    /// Returns the calls that were refused or that waited for a person.
    pub fn interruptions(&self) -> u64 {
        use Outcome::{Approved, Asked, Blocked, Denied, FailClosed, Timeout};
        self.of(&[Blocked, Asked, Approved, Denied, Timeout, FailClosed])
    }
}

/// `3 passed, 1 blocked`.
impl std::fmt::Display for Outcomes {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let counts = self.0.iter().map(|(outcome, count)| format!("{count} {}", store::text::name(outcome)));
        out.write_str(&counts.collect::<Vec<_>>().join(", "))
    }
}

#[derive(Clone, Debug, Default)]
pub struct Rule {
    pub outcomes: Outcomes,
    /// The targets approved most often. A count may be too low, never too high (Misra-Gries).
    approved: BTreeMap<String, u64>,
}

impl Rule {
    fn note_approval(&mut self, target: &str) {
        if self.approved.len() < TARGETS_TRACKED || self.approved.contains_key(target) {
            *self.approved.entry(target.into()).or_default() += 1;
        } else {
            self.approved.values_mut().for_each(|count| *count -= 1);
            self.approved.retain(|_, count| *count > 0);
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Stats {
    pub outcomes: Outcomes,
    pub first: Option<Timestamp>,
    pub last: Option<Timestamp>,
    rules: BTreeMap<String, Rule>,
    /// What a person has said no to is never offered as an exception.
    denied: BTreeMap<String, Vec<String>>,
}

impl Stats {
    pub fn gather(store: &Store, filter: &Filter) -> io::Result<Self> {
        let mut stats = Self::default();
        for found in filter.oldest_first(Snapshot::take(store)?) {
            stats.add(&found?.record);
        }
        Ok(stats)
    }

    pub fn add(&mut self, record: &Record) {
        let Some(outcome) = record.outcome.filter(|_| !record.is_probe()) else { return };
        self.outcomes.add(outcome);
        self.first = Some(self.first.map_or(record.time, |first| first.min(record.time)));
        self.last = self.last.max(Some(record.time));
        let strictest = record.reasons.iter().map(|reason| reason.level).max();
        for (index, reason) in record.reasons.iter().enumerate() {
            // A rule that only spoke beside a stricter one did not cause the interruption.
            let outcome = match reason.level {
                Level::Shadow => Outcome::Shadow,
                Level::Warn => Outcome::Warned,
                level if Some(level) == strictest => outcome,
                _ => continue,
            };
            let is_repeat = record.reasons[..index].iter().any(|earlier| earlier.code == reason.code);
            self.add_reason(reason, outcome, is_repeat);
        }
    }

    fn add_reason(&mut self, reason: &Reason, outcome: Outcome, is_repeat: bool) {
        let rule = self.rules.entry(reason.code.clone()).or_default();
        if !is_repeat {
            rule.outcomes.add(outcome);
        }
        match outcome {
            Outcome::Approved | Outcome::PassOnce => rule.note_approval(&reason.target),
            Outcome::Denied => {
                let denied = self.denied.entry(reason.code.clone()).or_default();
                if denied.len() < TARGETS_TRACKED && !denied.contains(&reason.target) {
                    denied.push(reason.target.clone());
                }
            }
            _ => {}
        }
    }

    pub fn interruptions_per_thousand(&self) -> f64 {
        self.outcomes.interruptions() as f64 * 1000.0 / self.outcomes.total().max(1) as f64
    }

    /// Noisiest first.
    pub fn rules(&self) -> Vec<(&str, &Rule)> {
        let mut rules: Vec<_> = self.rules.iter().map(|(code, rule)| (code.as_str(), rule)).collect();
        rules.sort_by_key(|(_, rule)| {
            std::cmp::Reverse((rule.outcomes.interruptions(), rule.outcomes.total()))
        });
        rules
    }

    /// Policy text that would quiet the rule, for a target that is approved again and again and never denied.
    pub fn exception(&self, code: &str) -> Option<String> {
        let denied = self.denied.get(code).map_or(&[][..], Vec::as_slice);
        let is_safe = |target: &String| {
            // An exception's target is a pattern, in which a wildcard would let more through.
            let is_exact = target.contains(char::is_alphanumeric)
                && !target.contains(['*', '?', '[', '(', '\\'])
                && !target.contains(redact::MARK);
            is_exact && denied.len() < TARGETS_TRACKED && !denied.contains(target)
        };
        let approved = self.rules.get(code)?.approved.iter().filter(|(target, _)| is_safe(target));
        let (target, count) = approved.max_by_key(|(_, count)| **count)?;
        (*count >= NOISY_APPROVALS).then(|| exception(code, target, *count))
    }

    pub fn to_json(&self) -> serde_json::Value {
        let rule = |(code, rule): (&str, &Rule)| {
            serde_json::json!({"code": code, "interruptions": rule.outcomes.interruptions(),
                               "outcomes": rule.outcomes, "exception": self.exception(code)})
        };
        serde_json::json!({
            "calls": self.outcomes.total(), "interruptions": self.outcomes.interruptions(),
            "interruptions_per_1000": self.interruptions_per_thousand(), "first": self.first, "last": self.last,
            "outcomes": self.outcomes, "rules": self.rules().into_iter().map(rule).collect::<Vec<_>>(),
        })
    }
}

fn exception(code: &str, target: &str, approvals: u64) -> String {
    // A JSON string is a TOML string too.
    let quote = |text: &str| crate::chain::escape_hidden(serde_json::Value::from(text).to_string());
    let (code, target) = (quote(code), quote(target));
    format!(
        "[[exceptions]]\nrule = {code}\ntarget = {target}\nreason = \"approved {approvals} times, never denied\""
    )
}
