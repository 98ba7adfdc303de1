//! Each host's dialect. An adapter only translates, so that no rule knows a host.
//!
//! [`Host::read`] turns what a host wrote to the hook into a [`Payload`], and [`Host::reply`] turns
//! an [`Answer`] into the bytes and exit code that this host obeys.

pub mod agents;
pub mod input;
mod payload;
mod reply;
mod tools;
pub mod transcript_tail;
pub mod transcripts;

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

pub use payload::{Event, Notice, Payload, Source};
pub use reply::{Answer, Reply};
pub use tools::claude_call;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Host {
    Claude,
    Codex,
    Gemini,
    Copilot,
    Cursor,
    Opencode,
}

/// A payload that does not say what the host is about to do.
#[derive(Debug, thiserror::Error)]
pub enum Malformed {
    #[error("the payload is empty")]
    Empty,
    #[error("the payload is not the JSON that a host sends: {0}")]
    Json(#[from] serde_json::Error),
    #[error("the payload lacks `{0}`")]
    Missing(&'static str),
    #[error("the payload's `{0}` is not {1}")]
    Invalid(&'static str, &'static str),
}

#[derive(Debug, thiserror::Error)]
#[error("no host is called `{0}`: use claude, codex, gemini, copilot, cursor or opencode")]
pub struct UnknownHost(String);

impl Host {
    pub const ALL: [Host; 6] =
        [Host::Claude, Host::Codex, Host::Gemini, Host::Copilot, Host::Cursor, Host::Opencode];

    /// The name on the command line and in the record.
    pub fn name(self) -> &'static str {
        match self {
            Host::Claude => "claude",
            Host::Codex => "codex",
            Host::Gemini => "gemini",
            Host::Copilot => "copilot",
            Host::Cursor => "cursor",
            Host::Opencode => "opencode",
        }
    }

    /// The product's name.
    pub fn title(self) -> &'static str {
        match self {
            Host::Claude => "Claude Code",
            Host::Codex => "Codex",
            Host::Gemini => "Gemini CLI",
            Host::Copilot => "Copilot CLI",
            Host::Cursor => "Cursor",
            Host::Opencode => "opencode",
        }
    }

    /// Whether the host that started this process says that it runs on a person's terminal. Only
    /// Claude Code says so, and it denies an [`Answer::Ask`] by itself should that be untrue.
    pub fn is_attended(self) -> bool {
        self == Host::Claude && std::env::var_os("CLAUDE_CODE_SESSION_ATTENDED").is_some_and(|set| set == "1")
    }
}

impl FromStr for Host {
    type Err = UnknownHost;

    fn from_str(name: &str) -> Result<Self, UnknownHost> {
        Host::ALL.into_iter().find(|host| host.name() == name).ok_or_else(|| UnknownHost(name.into()))
    }
}

impl fmt::Display for Host {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(self.name())
    }
}
