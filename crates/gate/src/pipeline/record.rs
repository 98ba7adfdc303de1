//! The last stage, and the only source of a PASS: nothing outside this file can make a [`Recorded`].

use approval::requests::SharedOutcome;
use audit::{self, Outcome, Reason, Record, backlog};
use hosts::Answer;
use model::{Finding, Level, Verdict};
use serde_json::{Map, Value};
use store::Store;

use super::bypass::Bypass;
use super::fault::{Fault, FaultKind};
use super::wording;

/// How a call is to end, once that is on record.
pub struct Ruling {
    pub outcome: Outcome,
    findings: Vec<Finding>,
    fault: Option<Fault>,
    /// The last line of a refusal.
    closing: Option<String>,
    details: Map<String, Value>,
}

/// A call's answer, which is on record.
#[derive(Clone, Debug)]
pub struct Recorded {
    outcome: Outcome,
    text: String,
}

impl Recorded {
    pub fn answer(&self) -> Answer<'_> {
        match self.outcome {
            Outcome::Asked => Answer::Ask(&self.text),
            outcome if !lets_through(outcome) => Answer::Refuse(&self.text),
            _ if self.text.is_empty() => Answer::Pass,
            _ => Answer::Warn(&self.text),
        }
    }
}

impl Bypass {
    /// Returns the answer for a hook that dies in a panic window. The note that it leaves then stands in for its record.
    pub(crate) fn answer(&self) -> Answer<'static> {
        Answer::Pass
    }
}

fn lets_through(outcome: Outcome) -> bool {
    use Outcome::*;
    match outcome {
        Passed | Approved | PassOnce | Warned | Shadow | PanicBypass => true,
        Blocked | Asked | Denied | Timeout | FailClosed => false,
    }
}

/// Writes the record. If that fails, the call is refused, whatever the ruling was.
pub fn commit(store: &Store, draft: Record, ruling: Ruling) -> Recorded {
    // Notes that cannot be chained now stay for the next call.
    let _ = backlog::chain(store);
    let record = ruling.written_into(draft);
    let recorded = match audit::append(store, &record) {
        Ok(_) => Recorded { outcome: ruling.outcome, text: ruling.text() },
        Err(error) => {
            let fault = Fault::new(FaultKind::Record, format!("the record cannot be written: {error}"))
                .with_way_out(
                    "The owner can free disk space or repair that folder, and meanwhile open the gate: \
                     shutgate panic on --minutes 30 --reason TEXT",
                );
            let ruling = Ruling::from(fault);
            backlog::keep(store, &ruling.written_into(record));
            Recorded { outcome: ruling.outcome, text: ruling.text() }
        }
    };
    sys::failsafe::drop_note();
    recorded
}

/// Passes a call in a panic window, whether or not its record can be written now.
pub fn overrule(store: &Store, _window: Bypass, record: Record) -> Recorded {
    backlog::note_if_cut_short(store, &record.redacted());
    backlog::record_or_keep(store, &record);
    sys::failsafe::drop_note();
    Recorded { outcome: Outcome::PanicBypass, text: String::new() }
}

impl Ruling {
    pub fn new(outcome: Outcome, findings: Vec<Finding>) -> Self {
        Self { outcome, findings, fault: None, closing: None, details: Map::new() }
    }

    pub fn closing(self, line: impl Into<String>) -> Self {
        Self { closing: Some(line.into()), ..self }
    }

    pub fn detail(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.details.insert(name.into(), value.into());
        self
    }

    /// Returns what a second registration of the hook needs to repeat this ruling, if a person or a token decided it.
    pub fn ending(&self) -> Option<SharedOutcome> {
        use Outcome::{Approved, Denied, PassOnce, Timeout};
        let Self { outcome, closing, details, .. } = self;
        matches!(outcome, Approved | Denied | PassOnce | Timeout).then(|| SharedOutcome {
            outcome: *outcome,
            closing: closing.clone(),
            details: details.clone(),
        })
    }

    pub fn repeating(
        SharedOutcome { outcome, closing, details }: SharedOutcome,
        findings: Vec<Finding>,
    ) -> Self {
        Self { closing, details, ..Self::new(outcome, findings) }.detail("second_hook", true)
    }

    /// Returns whether the call runs, or will if a person says so at the host's own prompt.
    pub fn may_run(&self) -> bool {
        lets_through(self.outcome) || self.outcome == Outcome::Asked
    }

    fn verdict(&self) -> Verdict {
        let found = self.findings.iter().map(|finding| finding.level.verdict()).max();
        if self.fault.is_some() { Verdict::Block } else { found.unwrap_or_default() }
    }

    pub fn written_into(&self, draft: Record) -> Record {
        let mut record = draft.with_findings(&self.findings);
        (record.verdict, record.outcome) = (Some(self.verdict()), Some(self.outcome));
        record.details.extend(self.details.clone());
        if let Some(Fault { kind, problem, way_out }) = &self.fault {
            record.fault = Some(kind.name().into());
            let (message, advice) = (problem.clone(), way_out.clone());
            record.reasons.push(Reason {
                code: kind.code(),
                message,
                level: Level::Block,
                target: String::new(),
                advice,
            });
        }
        record
    }

    /// Adds what would have been to the draft of a call that a panic window passes.
    pub fn as_forecast(&self, draft: Record) -> Record {
        let (verdict, outcome) = (draft.verdict, draft.outcome);
        Record { verdict, outcome, would_be: Some(self.verdict()), ..self.written_into(draft) }
    }

    fn text(&self) -> String {
        match &self.fault {
            Some(fault) => fault.to_string(),
            None => wording::explain(
                self.outcome,
                lets_through(self.outcome),
                &self.findings,
                self.closing.as_deref(),
            ),
        }
    }
}

impl From<Fault> for Ruling {
    fn from(fault: Fault) -> Self {
        Self { fault: Some(fault), ..Self::new(Outcome::FailClosed, Vec::new()) }
    }
}
