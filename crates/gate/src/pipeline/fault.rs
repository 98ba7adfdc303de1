//! The gate's own failures. Each is a refusal that says what broke and the way out.

use std::{fmt, io};

use judge::PolicyFault;

/// The reply after a crash or a hang. The signal handler fills in the cause.
pub const CUT_SHORT: &str = "shutgate: blocked [fault]\n  \
    The gate could not judge this call: %CAUSE%.\n  \
    Instead: try a simpler call. If every call fails, the owner can run: shutgate doctor";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FaultKind {
    Payload,
    Deadline,
    Crash,
    PolicyIntegrity,
    Keeper,
    Record,
    Store,
}

#[derive(Clone, Debug)]
pub struct Fault {
    pub kind: FaultKind,
    pub problem: String,
    pub way_out: String,
}

impl FaultKind {
    /// Its name in the record.
    pub fn name(self) -> &'static str {
        match self {
            FaultKind::Payload => "payload",
            FaultKind::Deadline => "deadline",
            FaultKind::Crash => "crash",
            FaultKind::PolicyIntegrity => "policy_integrity",
            FaultKind::Keeper => "keeper",
            FaultKind::Record => "record",
            FaultKind::Store => "store",
        }
    }

    pub fn code(self) -> String {
        format!("fault.{}", self.name())
    }
}

impl Fault {
    pub fn new(kind: FaultKind, problem: impl Into<String>) -> Self {
        Self {
            kind,
            problem: problem.into(),
            way_out: "If this goes on, the owner can run: shutgate doctor".into(),
        }
    }

    pub fn with_way_out(self, way_out: impl Into<String>) -> Self {
        Self { way_out: way_out.into(), ..self }
    }
}

impl From<PolicyFault> for Fault {
    fn from(fault: PolicyFault) -> Self {
        Self::new(FaultKind::PolicyIntegrity, fault.problem).with_way_out(fault.way_out)
    }
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        Self::new(FaultKind::Store, format!("the gate cannot keep its state in ~/.shutgate: {error}"))
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "shutgate: blocked [{}]", self.kind.code())?;
        let mut lines = self.problem.lines().chain(self.way_out.lines());
        lines.try_for_each(|line| write!(out, "\n  {}", super::wording::quoted(line)))
    }
}
