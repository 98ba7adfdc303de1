//! The hosts that Shutgate knows.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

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

#[derive(Debug, thiserror::Error)]
#[error("no host is called `{0}`: use claude, codex, gemini, copilot, cursor or opencode")]
pub struct UnknownHost(String);

impl Host {
    pub const ALL: [Host; 6] =
        [Host::Claude, Host::Codex, Host::Gemini, Host::Copilot, Host::Cursor, Host::Opencode];

    /// Returns the name on the command line and in the record.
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

    /// Returns the product's name.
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

    /// Returns whether the host that started this process says that it runs on a person's terminal. Only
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
