//! Proves that the gate is live. A check is a function that adds [`Line`]s, and `CHECKS` lists them all.

mod hosts;
mod mcp;
mod sink;
mod state;

use serde::Serialize;

pub use self::hosts::*;
pub use self::mcp::check as broken_servers;

use crate::places::Places;

const CHECKS: &[fn(&Places) -> Vec<Line>] = &[
    state::binaries,
    hosts::check,
    state::policy,
    state::record,
    state::reserve,
    state::panic_window,
    state::lifecycle,
    state::checkpoints,
    mcp::check,
    state::memory_indexes,
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Ok,
    Warning,
    Failure,
}

/// Its texts may hold anything that a settings file held.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Line {
    /// A name that scripts can rely on, such as `policy` or `codex.sink`.
    pub check: String,
    pub status: Status,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fix: Option<String>,
}

impl Line {
    fn ok(check: impl Into<String>, message: impl Into<String>) -> Self {
        Self { check: check.into(), status: Status::Ok, message: message.into(), fix: None }
    }

    fn warning(check: impl Into<String>, message: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { status: Status::Warning, fix: Some(fix.into()), ..Self::ok(check, message) }
    }

    fn failure(check: impl Into<String>, message: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { status: Status::Failure, ..Self::warning(check, message, fix) }
    }
}

pub fn examine(places: &Places) -> Vec<Line> {
    CHECKS.iter().flat_map(|check| check(places)).collect()
}
