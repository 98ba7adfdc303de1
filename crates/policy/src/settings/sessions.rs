//! The sections on what a session keeps: copies for undo, and context across compaction.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The copies that `shutgate undo` restores.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Undo {
    /// A session may delete, replace or discard its own work unasked, once a copy is saved.
    pub own_work: bool,
    /// The most that is saved for one call, in MiB. A call that would lose more asks.
    pub copy_mib: u64,
    /// Past this many MiB in all, the oldest copies go.
    pub total_mib: u64,
    /// Copies go after this many days.
    #[schemars(range(min = 1))]
    pub keep_days: u32,
}

impl Default for Undo {
    fn default() -> Self {
        Self { own_work: true, copy_mib: 256, total_mib: 2048, keep_days: 7 }
    }
}

impl Undo {
    /// Stricter is to ask sooner, and to keep copies for longer.
    pub fn tighten(&mut self, other: &Self) {
        self.own_work &= other.own_work;
        self.copy_mib = self.copy_mib.min(other.copy_mib);
        self.total_mib = self.total_mib.max(other.total_mib);
        self.keep_days = self.keep_days.max(other.keep_days);
    }
}

/// What an agent is told as its context fills.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Compaction {
    /// At this share of the point where the host compacts, the agent is told to keep `STATE.md` current.
    pub nudge_percent: u32,
    /// At this share it is told to rewrite `STATE.md` now.
    pub warn_percent: u32,
    /// The number of tokens at which the host compacts, where that is not worked out rightly.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at_tokens: Option<u64>,
    /// A new session is given the digest of the project's last one.
    pub hand_on_digest: bool,
}

impl Default for Compaction {
    fn default() -> Self {
        Self { nudge_percent: 70, warn_percent: 84, at_tokens: None, hand_on_digest: false }
    }
}

impl Compaction {
    /// Stricter is to speak sooner, and to say more.
    pub fn tighten(&mut self, other: &Self) {
        self.nudge_percent = self.nudge_percent.min(other.nudge_percent);
        self.warn_percent = self.warn_percent.min(other.warn_percent);
        self.at_tokens = self.at_tokens.into_iter().chain(other.at_tokens).min();
        self.hand_on_digest |= other.hand_on_digest;
    }
}
