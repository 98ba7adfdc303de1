//! What a call can do, as data. Texts may hold the holes of [`crate::value`].

use crate::conduct::Conduct;
use crate::fact::Unknown;
use crate::query::{History, ProcessQuery};

#[derive(Clone, Debug, PartialEq)]
pub enum Effect {
    /// Every program, with the wrappers around it taken off one by one.
    Run {
        words: Vec<String>,
        known: bool,
        /// It is filled in only where [`Extras`](crate::Extras) asks for it.
        conduct: Conduct,
    },
    /// A call to an MCP tool or an unknown one, with the `accounts` that its input says it acts for.
    Tool {
        server: String,
        name: String,
        accounts: Vec<String>,
    },
    Read(Target),
    /// The model gets to read this file.
    Show(String),
    /// Hands a path to a program that may do anything with it, or looks at what it is.
    Name(Target),
    Write {
        target: Target,
        how: Writing,
    },
    /// The text that a write puts in a file. It is reported only where [`Extras`](crate::Extras) asks for it.
    Text {
        file: String,
        text: String,
    },
    /// `spared` lies below the target, but has been moved away or is left out.
    Delete {
        target: Target,
        spared: Vec<String>,
    },
    /// Deletes whatever a directory holds. Each thing in it is reported too, where it can be listed.
    Empty(Target),
    /// Takes something away from where it is.
    Move(Target),
    ChangeMode {
        target: Target,
        recursive: bool,
    },
    /// `repo` is `None` where it is not known which repository is meant.
    Discard {
        repo: Option<String>,
        what: Discard,
    },
    /// `branch` is `None` where it could be any.
    Push {
        repo: Option<String>,
        branch: Option<String>,
        overwrites: bool,
        source: Pushed,
    },
    Signal(Signal),
    /// An action whose kind alone says how harmful it is. `what` completes "would ...".
    Act {
        act: Act,
        what: String,
        /// What it acts on, where that is known.
        on: Option<Resource>,
    },
    Leak {
        secret: Secret,
        to: Sink,
    },
    Connect {
        host: String,
    },
    /// Text bound for people.
    Message {
        text: String,
    },
    /// Work handed to another agent.
    Delegate {
        brief: String,
    },
    ForkWithoutEnd,
    /// Something that the analysis could not follow, and that may therefore do anything.
    Unanalyzed(Gap),
}

impl Effect {
    /// Returns the target that it writes, deletes, moves or re-modes.
    pub fn changed(&self) -> Option<&Target> {
        match self {
            Effect::Write { target, .. }
            | Effect::Delete { target, .. }
            | Effect::ChangeMode { target, .. } => Some(target),
            Effect::Empty(target) | Effect::Move(target) => Some(target),
            _ => None,
        }
    }
}

/// What the analysis could not follow.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Gap {
    /// Shell text does not parse. Holds the parser's complaint.
    Syntax(String),
    /// A limit was reached. Holds a sentence that says which.
    Limit(&'static str),
    /// Code cannot be seen. Holds its kind, such as "downloaded code".
    Code(&'static str),
    /// A command's name cannot be worked out. Holds the word.
    Command(String),
    /// The machine gave no answer to a question that the analysis needed.
    Fact(Unknown),
}

/// What an [`Act`] acts on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Resource {
    /// A file on this machine, such as a SQLite database.
    File(String),
    /// Anything else, by a name such as `db.example.com/shop`.
    Named(String),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Target {
    /// Absolute, and resolved as the kernel would.
    Path(String),
    /// Some name under a known directory: at most the existing `paths`.
    Among { directory: String, paths: Vec<String> },
    /// Whatever `pattern` matches at any depth below `directory`, which could not be listed.
    Unlisted { directory: String, pattern: String, cause: Unknown },
    /// Could be anything. Holds the word, whose end may still tell something.
    Unbounded(String),
    /// On the remote host. Absolute, or below `~`.
    Remote(String),
}

impl Target {
    /// Returns the path on this machine that it certainly is, or lies below.
    pub fn anchor(&self) -> Option<&str> {
        match self {
            Target::Path(path) => Some(path),
            Target::Among { directory, .. } | Target::Unlisted { directory, .. } => Some(directory),
            Target::Unbounded(_) | Target::Remote(_) => None,
        }
    }

    /// Returns every path on this machine that it may be. For an unlisted one, that is all of its directory.
    pub fn paths(&self) -> &[String] {
        match self {
            Target::Path(path) | Target::Unlisted { directory: path, .. } => std::slice::from_ref(path),
            Target::Among { paths, .. } => paths,
            Target::Unbounded(_) | Target::Remote(_) => &[],
        }
    }

    /// The most that is known of its name.
    pub fn text(&self) -> &str {
        match self {
            Target::Among { directory, .. } | Target::Unlisted { directory, .. } => directory,
            Target::Path(text) | Target::Unbounded(text) | Target::Remote(text) => text,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Writing {
    /// Nothing is there yet.
    Create,
    Append,
    /// The new contents are made from the old.
    Edit,
    Replace,
}

/// What a push sends.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Pushed {
    /// As git is given it, such as `HEAD` or a tag's name.
    Revision(String),
    /// It deletes a branch.
    Nothing,
    Unknown,
}

/// What a git command throws away. Paths are absolute.
#[derive(Clone, Debug, PartialEq)]
pub enum Discard {
    /// Uncommitted edits; with `staged`, those in the index too. A `sweeping` discard names no file.
    Edits {
        paths: Vec<String>,
        staged: bool,
        sweeping: bool,
        reach: Reach,
    },
    /// `git clean`. `kept` holds ignore rules.
    Unversioned {
        paths: Vec<String>,
        untracked: bool,
        ignored: bool,
        directories: bool,
        kept: Vec<String>,
    },
    /// `git rm`: committed files.
    Tracked {
        paths: Vec<String>,
    },
    /// One stash by its number, or all.
    Stash(Option<usize>),
    Commits(History),
    /// The reflog and unreachable objects, or all history at once.
    Recovery,
}

/// Whose working trees a git command changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    Repository,
    Submodules,
    Both,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Signal {
    Processes(ProcessQuery),
    /// The process that a pid file names, which may have ended since.
    FromPidFile(u32),
    Every,
    /// Holds the word that should have said which.
    Unbounded(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Act {
    /// A `shutgate` command that is for a person.
    ForPerson,
    /// Starts an agent with its hooks off, or the panic variables set.
    Unhook,
    /// Formats, partitions or erases a disk.
    WipeDisk,
    /// Stops a service, or containers that may be anyone's.
    Stop,
    Power,
    /// Changes something that the machine's other projects and people rely on.
    Surface,
    /// Changes branch protection or hosted secrets, or deletes or exposes a hosted repository.
    Hosting,
    Deploy,
    Publish,
    /// Ships without going live: a preview, a merge, a copy to a remote host.
    Ship,
    /// `shutgate ship check`, which runs the policy's check.
    ShipCheck,
    /// `shutgate ship run`, which runs the policy's whole chain and ends in production.
    ShipRun,
    DestroyData,
    DestroyResource,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Secret {
    File(String),
    Variable(String),
    /// What a secret manager prints.
    Output(String),
    Environment,
}

impl Secret {
    /// Returns whether it is one value, such as a login takes, rather than a whole file or environment.
    pub fn is_single(&self) -> bool {
        matches!(self, Secret::Variable(_) | Secret::Output(_))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Sink {
    Model,
    Commit,
    Message,
    Host(String),
    File(String),
}
