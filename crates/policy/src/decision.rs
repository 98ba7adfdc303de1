//! What judging a call yields.

use serde::{Deserialize, Serialize};
use shell::syntax::Span;

/// Ordered by strictness, so that merging is `max`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    #[default]
    Pass,
    Auth,
    Block,
}

/// How hard a rule bites, mildest first. A shadow is only recorded; a warning is shown too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Off,
    Shadow,
    Warn,
    Auth,
    Block,
}

impl Level {
    pub fn verdict(self) -> Verdict {
        match self {
            Level::Off | Level::Shadow | Level::Warn => Verdict::Pass,
            Level::Auth => Verdict::Auth,
            Level::Block => Verdict::Block,
        }
    }
}

/// One rule's objection to one effect. Its texts may hold anything that the call held.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    /// The rule, such as `work.discard`.
    pub code: String,
    pub level: Level,
    pub message: String,
    /// What to do instead.
    pub advice: String,
    /// What it is about (a path, a branch, a host), stable enough to key an approval or an exception.
    pub target: String,
    /// All that would be lost, one item each: absolute paths, stashes, commits or processes.
    pub losses: Vec<String>,
    /// Where in the call's command the cause stands.
    pub span: Option<Span>,
    pub release: Release,
}

/// Who can let an AUTH finding through.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Release {
    #[default]
    Person,
    /// The agent itself, with `shutgate pass`.
    Token,
    /// Nobody is asked, since the advice is a rewrite that does the same job.
    Rewrite,
}

/// What the session should remember of a call once it is let through.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Note {
    Read(String),
    Written(String),
    Secret(String),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Decision {
    /// Strictest first.
    pub findings: Vec<Finding>,
    pub notes: Vec<Note>,
}

impl Decision {
    pub fn verdict(&self) -> Verdict {
        self.findings.iter().map(|finding| finding.level.verdict()).max().unwrap_or_default()
    }
}
