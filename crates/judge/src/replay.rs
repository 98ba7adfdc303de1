//! Judges past calls again under a candidate policy, on the machine as it is today.

use std::collections::{BTreeMap, BTreeSet};

use hosts::transcripts::PastCall;
use jiff::Timestamp;
use model::{Decision, Level, ToolCall, Verdict};
use policy::config::Layer;
use serde::Serialize;
use store::Store;

use crate::many::Judges;
use crate::sources::PolicyFault;

/// A past call, and its verdict then. A call in a transcript met no gate, which is a PASS.
#[derive(Serialize)]
pub struct PastDecision {
    pub time: Option<Timestamp>,
    pub host: String,
    pub session: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub record: Option<u64>,
    pub was: Verdict,
    /// Part of the call was redacted, so the verdict may not be the real call's.
    pub partial: bool,
    #[serde(skip)]
    seat: Option<String>,
    #[serde(skip)]
    start: String,
    #[serde(skip)]
    pub call: ToolCall,
}

impl PastDecision {
    /// Returns the decision in `record`, if it has one to compare with. A fault's verdict says nothing of the policy.
    /// In a panic window, the verdict that would have been counts.
    pub fn from_record(record: audit::Record) -> Option<Self> {
        let call = record.tool_call().filter(|_| record.fault.is_none() && !record.is_probe())?;
        Some(Self {
            time: Some(record.time),
            was: record.would_be.or(record.verdict)?,
            host: record.host,
            session: record.session,
            record: Some(record.seq),
            partial: record.partial,
            seat: Some(record.seat),
            start: record.cwd,
            call,
        })
    }

    pub fn from_transcript(PastCall { host, session, time, start, call }: PastCall) -> Self {
        Self {
            time,
            host: host.name().into(),
            session,
            record: None,
            was: Verdict::Pass,
            partial: false,
            seat: None,
            start,
            call,
        }
    }
}

/// A decision whose verdict differs from the past one.
pub struct Difference {
    pub decision: Decision,
    /// It is false where the approved policy gives the new verdict too, since the machine has changed.
    pub by_the_candidate: bool,
}

/// The counts of a replay so far.
#[derive(Default)]
pub struct Tally {
    pub calls: usize,
    pub changed: usize,
    pub not_by_the_candidate: usize,
    /// How many calls each rule would stop (`true`), and how many it would only note (`false`).
    pub by_rule: BTreeMap<(String, bool), usize>,
}

pub struct Replayer {
    candidate: Judges,
    /// Tells what the candidate changes from what has changed on the machine.
    approved: Judges,
    pub tally: Tally,
}

impl Replayer {
    pub fn new(store: &Store, candidate: Layer, approved: Layer) -> Self {
        let judges = Judges::new(store);
        Self {
            candidate: judges.with_candidate(candidate),
            approved: judges.with_candidate(approved),
            tally: Tally::default(),
        }
    }

    /// Judges `past` again and counts it. Returns `None` where its verdict stays the same.
    pub fn judge(&mut self, past: &PastDecision) -> Result<Option<Difference>, PolicyFault> {
        let decide = |judges: &mut Judges| judges.decide(&past.call, &past.start, past.seat.as_deref());
        let decision = decide(&mut self.candidate)?;
        self.tally.count(&decision);
        let verdict = decision.verdict();
        if verdict == past.was {
            return Ok(None);
        }
        let by_the_candidate = past.record.is_none() || decide(&mut self.approved)?.verdict() != verdict;
        self.tally.changed += 1;
        self.tally.not_by_the_candidate += usize::from(!by_the_candidate);
        Ok(Some(Difference { decision, by_the_candidate }))
    }
}

impl Tally {
    fn count(&mut self, decision: &Decision) {
        self.calls += 1;
        let rules =
            decision.findings.iter().map(|finding| (finding.rule.to_string(), finding.level >= Level::Auth));
        for rule in rules.collect::<BTreeSet<_>>() {
            *self.by_rule.entry(rule).or_default() += 1;
        }
    }
}
