//! The answers that a [`World`](crate::World) gives.

/// Why a question has no answer, in words for the user.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unknown(pub String);

pub type Fact<T> = Result<T, Unknown>;

/// The folders that verdicts turn on, with their links resolved.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Places {
    pub home: String,
    /// The repository that the session started in, else its start folder. Never home or `/`.
    pub project: Option<String>,
    /// The temp folders. What lies below them is scratch.
    pub temp: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    File,
    Folder,
    Link,
    BlockDevice,
    /// A character device, a FIFO or a socket.
    Other,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    pub kind: Kind,
    pub size: u64,
    /// Where a link points, as it is stored.
    pub target: Option<String>,
    /// The name on disk, where the file system folds case and it was asked for in another.
    pub spelling: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Child {
    pub name: String,
    pub kind: Kind,
}

/// One row of `git status`. An untracked or ignored folder is one row.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    pub path: String,
    pub state: State,
}

impl Change {
    /// As much of it as lies at or below `file`, which is itself at, above or below it.
    pub fn part_at<'p>(&'p self, file: &'p str) -> &'p str {
        if crate::path::within(file, &self.path) { file } else { &self.path }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    /// Added, modified, renamed or unmerged: in the index, in the working tree, or in both.
    Edited {
        staged: bool,
        unstaged: bool,
    },
    /// Deleted, which the last commit can undo.
    Deleted,
    Untracked,
    Ignored,
}

/// A set of commits that no remote has.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum History {
    /// Those on any local branch or `HEAD`.
    All,
    /// Those that only `branch` (or a detached `HEAD`, for `None`) holds: no other branch, no tag,
    /// and not the revision `kept`.
    OnlyOn { branch: Option<String>, kept: Option<String> },
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Branches {
    /// `None` on a detached `HEAD`.
    pub current: Option<String>,
    /// What the remotes' `HEAD`s name.
    pub defaults: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ProcessQuery {
    Id(u32),
    /// Every member of a process group.
    Group(u32),
    ChildrenOf(u32),
    /// A regular expression over the program's name, or with `full` over its command line.
    Named {
        pattern: String,
        full: bool,
    },
    /// Every process with a TCP or UDP socket on this local port.
    Port(u16),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Process {
    pub id: u32,
    pub command: String,
    /// Shown to have been started by this session's tool calls. The host itself is not.
    pub own: bool,
}

/// What the host says of whoever makes the call.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Caller {
    pub subagent: bool,
    /// The host runs the command without waiting for it.
    pub in_background: bool,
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
        Some(crate::path::join(&self.root, self.report.as_ref()?.trim_start_matches("./")))
    }
}

/// What a tree holds now.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Snapshot {
    /// Of all its content, uncommitted and untracked files included.
    pub hash: String,
    pub commit: Option<String>,
    /// The tracked files that differ from that commit.
    pub edited: Vec<String>,
}

/// What is on record for the tree with this [`Snapshot::hash`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Clearance {
    pub hash: String,
    pub commit: Option<String>,
    pub standing: Standing,
}

/// Each text is the reason.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Standing {
    Passed,
    Failed(String),
    RiskAccepted(String),
}
