//! Questions that only the team guards and the ship gate ask.

use model::{Fact, path};

/// What a team shares and can use up or get wrong.
pub trait Resources {
    /// Returns the bytes left on the disk that holds `directory`.
    fn free_disk(&self, directory: &str) -> Fact<u64>;

    /// Returns the bytes of swap in use.
    fn used_swap(&self) -> Fact<u64>;

    /// Returns what paid calls have cost, in `project` or else in all.
    fn spent(&self, project: Option<&str>) -> Fact<f64>;

    /// Returns the accounts whose credential file the keeper found to hold another identity.
    fn mismatched_accounts(&self) -> Fact<Vec<String>>;

    fn keeper_has_telegram(&self) -> Fact<bool>;
}

/// What the ship gate has on record.
pub trait ShipChecks {
    /// Returns what the tree that `check` is about holds now.
    fn tree_state(&self, check: &Check) -> Fact<TreeState>;

    /// Returns the last run of `check`, and the last risk that was accepted in its place.
    fn clearances(&self, check: &Check) -> Fact<Vec<Clearance>>;
}

/// One ship check of one tree.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Check {
    pub root: String,
    pub command: String,
    /// The file that it writes its result to, relative to `root`. That is no part of the tree.
    pub report: Option<String>,
}

impl Check {
    pub fn report_file(&self) -> Option<String> {
        Some(path::join(&self.root, self.report.as_ref()?.trim_start_matches("./")))
    }
}

/// What a tree holds now.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TreeState {
    /// Of all its content, uncommitted and untracked files included.
    pub hash: String,
    pub commit: Option<String>,
    /// The tracked files that differ from that commit.
    pub edited: Vec<String>,
}

/// What is on record for the tree with this [`TreeState::hash`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Clearance {
    pub hash: String,
    pub commit: Option<String>,
    pub status: CheckStatus,
}

/// Each text is the reason.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CheckStatus {
    Passed,
    Failed(String),
    RiskAccepted(String),
}
