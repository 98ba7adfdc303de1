//! What one line holds.

use jiff::Timestamp;
use model::{Finding, Level, ToolCall, Verdict};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::call::StoredAction;

pub const VERSION: u32 = 1;

/// More reasons than this tell a reader nothing new, unless they come from another rule.
const MAX_REASONS: usize = 20;

/// A decision (it has a `verdict` and an `outcome`) or an `event`. Empty fields are not written.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Record {
    #[serde(rename = "v")]
    pub version: u32,
    /// Counts from 1 without gaps. `append` sets it, with `version`, `prev` and `hash`.
    pub seq: u64,
    pub time: Timestamp,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub host: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub seat: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub session: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub tool: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub cwd: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub call: Vec<StoredAction>,
    /// Part of a command or input was redacted or cut, so judging it again may give another verdict.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub partial: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verdict: Option<Verdict>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outcome: Option<Outcome>,
    #[serde(default)]
    pub reasons: Vec<Reason>,
    /// The kind of the gate's own fault, such as `policy_integrity`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fault: Option<String>,
    /// In a panic window, what the verdict would have been.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub would_be: Option<Verdict>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub event: Option<Event>,
    /// Further facts, such as the id of a request or the channel that answered it.
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub details: Map<String, Value>,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub prev: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub hash: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Passed,
    Blocked,
    /// Left to the host's own prompt.
    Asked,
    Approved,
    Denied,
    Timeout,
    PassOnce,
    Warned,
    Shadow,
    FailClosed,
    PanicBypass,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reason {
    pub code: String,
    pub message: String,
    pub level: Level,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub target: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub advice: String,
}

/// Something that happened other than a tool call.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Event {
    pub kind: EventKind,
    pub severity: Severity,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EventKind {
    PolicyChanged,
    /// An attempt to loosen that failed.
    PolicyRefused,
    FactorChanged,
    /// A wrong password, code or recovery code.
    FactorRefused,
    PanicOn,
    PanicOff,
    TokenIssued,
    /// A person answered a request that no hook was waiting on any more.
    RequestAnswered,
    /// `details.record` is the number of the record that is meant.
    FalseAlarm,
    LifecycleFailed,
    Installed,
    Uninstalled,
    MessageSent,
    ShipChecked,
    RiskAccepted,
    /// `shutgate ship run` has ended, in the way that `details.ending` names.
    ShipRun,
    AuditorReported,
    /// A write did not finish. `details.text` is what it left.
    TornLine,
    /// The file that names the newest record was gone, so a cut before this point would not show.
    HeadLost,
    /// Retention removed the records up to `details.through`, whose hash was `details.hash`.
    Pruned,
    /// The disk is full and the room set aside is being used.
    ReserveUsed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Info,
    Warning,
    Error,
}

impl From<&Finding> for Reason {
    fn from(finding: &Finding) -> Self {
        Self {
            code: finding.rule.to_string(),
            message: finding.message.clone(),
            level: finding.level,
            target: finding.target.clone(),
            advice: finding.advice.clone(),
        }
    }
}

impl Record {
    fn now() -> Self {
        Self { version: VERSION, time: Timestamp::now(), ..Self::default() }
    }

    pub fn decision(verdict: Verdict, outcome: Outcome) -> Self {
        Self { verdict: Some(verdict), outcome: Some(outcome), ..Self::now() }
    }

    pub fn event(kind: EventKind, severity: Severity, message: impl Into<String>) -> Self {
        Self { event: Some(Event { kind, severity, message: message.into() }), ..Self::now() }
    }

    pub fn by(self, host: &str, seat: &str, session: &str) -> Self {
        Self { host: host.into(), seat: seat.into(), session: session.into(), ..self }
    }

    pub fn with_call(self, call: &ToolCall) -> Self {
        let actions = call.actions.iter().map(StoredAction::from).collect();
        Self { tool: call.tool.clone(), cwd: call.cwd.clone(), call: actions, ..self }
    }

    pub fn with_findings(self, findings: &[Finding]) -> Self {
        let mut reasons: Vec<Reason> = Vec::new();
        for finding in findings {
            if reasons.len() < MAX_REASONS
                || reasons.iter().all(|reason| reason.code != finding.rule.as_str())
            {
                reasons.push(finding.into());
            }
        }
        Self { reasons, ..self }
    }

    pub fn with_detail(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.details.insert(name.into(), value.into());
        self
    }

    /// Returns the call as far as it was kept, to judge again. Files' contents are empty.
    pub fn tool_call(&self) -> Option<ToolCall> {
        let actions = self.call.iter().cloned().map(Into::into).collect();
        (!self.tool.is_empty()).then(|| ToolCall { tool: self.tool.clone(), cwd: self.cwd.clone(), actions })
    }

    /// Returns whether `doctor` made this call, to see it refused. No agent was interrupted.
    pub fn is_probe(&self) -> bool {
        self.session == store::install::PROBE_SESSION
    }

    pub fn is_event(&self, kind: EventKind) -> bool {
        self.event.as_ref().is_some_and(|event| event.kind == kind)
    }

    /// The record as it may be stored or sent. `append` does this itself.
    pub fn redacted(&self) -> Self {
        let mut record = self.clone();
        for action in &mut record.call {
            record.partial |= action.redact();
        }
        let Self { host, seat, session, tool, cwd, reasons, event, details, .. } = &mut record;
        let reasons = reasons.iter_mut().flat_map(|it| [&mut it.message, &mut it.target, &mut it.advice]);
        let message = event.iter_mut().map(|event| &mut event.message);
        for text in [host, seat, session, tool, cwd].into_iter().chain(reasons).chain(message) {
            redact::in_place(text, redact::TEXT_LIMIT);
        }
        for value in details.values_mut() {
            redact::json(value);
        }
        record
    }
}
