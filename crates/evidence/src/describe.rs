//! A record in words. The texts are untrusted: whoever shows them makes them safe for that place.

use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::Serialize;
use serde::de::DeserializeOwned;
use store::audit::{Action, Outcome, Record, Severity};

/// The name under which a verdict, an outcome or a kind is stored.
pub fn name(value: impl Serialize) -> String {
    serde_json::to_value(value).ok().and_then(|name| name.as_str().map(Into::into)).unwrap_or_default()
}

/// The reverse of [`name`]. Its error lists the names that there are.
pub fn parse_name<T: DeserializeOwned>(name: &str) -> Result<T, String> {
    let name = name.trim().to_lowercase().replace('-', "_");
    serde_json::from_value(name.into())
        .map_err(|error| error.to_string().replace("unknown variant", "there is no"))
}

/// The outcome of a decision, or the kind of an event.
pub fn kind(record: &Record) -> String {
    record.event.as_ref().map_or_else(|| name(record.outcome), |event| name(event.kind))
}

/// The call, or what the event says.
pub fn subject(record: &Record) -> String {
    match (&record.event, record.call.as_slice()) {
        (Some(event), _) => event.message.clone(),
        (None, []) if record.tool.is_empty() => "a call that could not be read".into(),
        (None, []) => record.tool.clone(),
        (None, actions) => actions.iter().map(action).collect::<Vec<_>>().join("; "),
    }
}

fn action(action: &Action) -> String {
    match action {
        Action::Shell(command) => command.clone(),
        Action::Read(path) => format!("read {path}"),
        Action::Search { path, glob: None } => format!("search {path}"),
        Action::Search { path, glob: Some(glob) } => format!("search {glob} in {path}"),
        Action::List(path) => format!("list {path}"),
        Action::Write { path, bytes } => format!("write {path} ({bytes} bytes)"),
        Action::Edit { path, .. } => format!("edit {path}"),
        Action::Delete(path) => format!("delete {path}"),
        Action::Move { from, to } => format!("move {from} to {to}"),
        Action::Fetch(url) => format!("fetch {url}"),
        Action::Delegate(brief) => format!("delegate: {brief}"),
        Action::Other { server: Some(server), name, input } => format!("{server}: {name} {input}"),
        Action::Other { server: None, name, input } => format!("{name} {input}"),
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

/// `2026-05-01 14:30:00`, in this machine's time zone.
pub fn local_time(time: Timestamp) -> String {
    time.to_zoned_datetime(TimeZone::system()).strftime("%Y-%m-%d %H:%M:%S").to_string()
}

/// At most `limit` characters of `text`.
pub fn shorten(text: &str, limit: usize) -> String {
    if text.chars().nth(limit).is_none() {
        return text.into();
    }
    text.chars().take(limit.saturating_sub(1)).chain(['…']).collect()
}

/// `1 call`, `2 calls`.
pub fn count(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// This machine's name, which tells its records from those of the rest of a fleet.
pub fn machine() -> String {
    rustix::system::uname().nodename().to_string_lossy().into_owned()
}
