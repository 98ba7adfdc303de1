//! The result of one probe.

use store::hash::sha256;

pub const OK: &str = "ok";
pub const WRONG_ACCOUNT: &str = "wrong account";
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reading {
    /// `ok`, or the name of a failure.
    pub state: String,
    pub detail: String,
    /// A hash of what was seen. A change in it raises an alert although the state is the same.
    pub mark: String,
    pub is_ok: bool,
    /// Goes to the owner without waiting for the orchestrator.
    pub is_urgent: bool,
}

impl Reading {
    pub fn ok(detail: impl Into<String>) -> Self {
        Self { is_ok: true, ..Self::failed(OK, detail) }
    }

    pub fn failed(state: &str, detail: impl Into<String>) -> Self {
        Self { state: state.into(), detail: detail.into(), ..Self::default() }
    }

    pub fn marked(self, mark: impl AsRef<[u8]>) -> Self {
        Self { mark: sha256(mark.as_ref()), ..self }
    }

    pub fn urgent(self) -> Self {
        Self { is_urgent: true, ..self }
    }
}
