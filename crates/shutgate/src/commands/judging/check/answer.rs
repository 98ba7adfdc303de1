//! The answer in JSON, and the decisions for calls that could not be judged.

use std::time::Duration;

use model::{Decision, Finding, Level, Verdict};
use serde::Serialize;

use super::explain::Grounds;

/// A call has as long as the hook gives it.
pub const TIME_LIMIT: Duration = Duration::from_secs(5);

/// A decision as `--json` and `--jsonl` print it.
#[derive(Serialize)]
pub struct Answer<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<&'a serde_json::value::RawValue>,
    verdict: Verdict,
    reasons: Vec<Reason<'a>>,
    #[serde(flatten)]
    grounds: Option<&'a Grounds>,
}

#[derive(Serialize)]
struct Reason<'a> {
    code: &'a str,
    message: &'a str,
    /// These are for `--json` alone.
    #[serde(flatten)]
    details: Option<Details<'a>>,
}

#[derive(Serialize)]
struct Details<'a> {
    level: Level,
    advice: &'a str,
    target: &'a str,
    losses: Vec<String>,
    span: Option<[usize; 2]>,
}

impl<'a> Answer<'a> {
    pub fn new(id: Option<&'a serde_json::value::RawValue>, decision: &'a Decision) -> Self {
        let reason = |finding: &'a Finding| Reason {
            code: finding.rule.as_str(),
            message: &finding.message,
            details: id.is_none().then(|| Details {
                level: finding.level,
                advice: &finding.advice,
                target: &finding.target,
                losses: finding.losses.iter().map(ToString::to_string).collect(),
                span: finding.span.map(|span| [span.start, span.end]),
            }),
        };
        Self {
            id,
            verdict: decision.verdict(),
            reasons: decision.findings.iter().map(reason).collect(),
            grounds: None,
        }
    }

    pub fn with_grounds(self, grounds: &'a Grounds) -> Self {
        Self { grounds: Some(grounds), ..self }
    }

    pub fn write_line(&self, output: &mut Vec<u8>) {
        // Writing text to memory cannot fail.
        let _ = serde_json::to_writer(&mut *output, self);
        output.push(b'\n');
    }
}

/// Returns the decision for a call that could not be judged, which is refused.
pub fn fault(code: &'static str, message: impl ToString, advice: &str) -> Decision {
    Decision { findings: vec![Finding::block(code, message.to_string(), advice)], ..Decision::default() }
}

pub fn crashed() -> Decision {
    fault("fault.crash", "judging this call crashed or took over 5 s", "split it into simpler calls")
}

pub fn unreadable_policy(error: &judge::PolicyFault) -> Decision {
    fault("fault.policy_integrity", error, "")
}
