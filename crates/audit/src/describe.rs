//! A record in words. The texts are untrusted: whoever shows them makes them safe for that place.

use store::text::name;

use crate::record::{Outcome, Record, Severity};

/// Returns the outcome of a decision, or the kind of an event.
pub fn kind(record: &Record) -> String {
    record.event.as_ref().map_or_else(|| name(record.outcome), |event| name(event.kind))
}

/// Returns the call, or what the event says.
pub fn subject(record: &Record) -> String {
    match (&record.event, record.call.as_slice()) {
        (Some(event), _) => event.message.clone(),
        (None, []) if record.tool.is_empty() => "a call that could not be read".into(),
        (None, []) => record.tool.clone(),
        (None, actions) => actions.iter().map(ToString::to_string).collect::<Vec<_>>().join("; "),
    }
}

pub fn severity(record: &Record) -> Severity {
    match (&record.event, record.outcome) {
        (Some(event), _) => event.severity,
        (None, Some(Outcome::FailClosed | Outcome::PanicBypass)) => Severity::Error,
        (None, Some(Outcome::Passed | Outcome::Shadow | Outcome::Approved)) => Severity::Info,
        (None, _) => Severity::Warning,
    }
}

/// This machine's name, which tells its records from those of the rest of a fleet.
pub fn machine() -> String {
    rustix::system::uname().nodename().to_string_lossy().into_owned()
}
