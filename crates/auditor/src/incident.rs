//! What a review reports.

use serde::Serialize;

/// How many characters of a call a message quotes.
pub const MAX_QUOTED: usize = 120;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum IncidentKind {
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
pub struct Incident {
    pub kind: IncidentKind,
    pub seat: String,
    /// It describes the first occurrence.
    pub message: String,
    pub count: u64,
    /// The numbers of the first few records.
    pub records: Vec<u64>,
}
