//! What a call can do, as data. Texts may hold the holes of [`shell::value`].

use std::rc::Rc;

use shell::Manner;
use shell::syntax::Span;
use world::{History, ProcessQuery};

/// An effect, and what brought it about.
#[derive(Clone, Debug, PartialEq)]
pub struct Caused {
    pub effect: Effect,
    /// In the call's command. Empty for other tools.
    pub span: Span,
    /// The program, function or tool, such as `git reset --hard`.
    pub by: Rc<str>,
    /// The file on disk whose code it comes from.
    pub script: Option<Rc<str>>,
    /// The host or container that it happens in, where that is not this machine.
    pub remote: Option<Rc<str>>,
    /// The working folder.
    pub cwd: Rc<str>,
    pub manner: Manner,
    /// Where the [`Effect::Run`] of the program that it happens in stands among the call's effects.
    pub parent: Option<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Effect {
    /// Every program, with the wrappers around it taken off one by one.
    Run {
        words: Vec<String>,
        known: bool,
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
    /// The text that a write puts in a file. Reported only where it is [`Wanted`](crate::Wanted).
    Text {
        file: String,
        text: String,
    },
    /// `spared` lies below the target, but has been moved away or is left out.
    Delete {
        target: Target,
        spared: Vec<String>,
    },
    /// Deletes whatever a folder holds. Each thing in it is reported too, where it can be listed.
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
    /// Something that needs no facts to be understood. `what` completes "would ...".
    Act {
        act: Act,
        what: String,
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
    /// Runs code that cannot be seen. The text says which, such as "downloaded code".
    Unseen(&'static str),
    /// Runs a command whose name cannot be worked out.
    Unresolved(String),
    Unparsed(shell::Error),
    ForkWithoutEnd,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Target {
    /// Absolute, and resolved as the kernel would.
    Path(String),
    /// Some name under a known folder: at most the existing `paths`.
    Among { folder: String, paths: Vec<String> },
    /// Could be anything. Holds the word, whose end may still tell something.
    Unbounded(String),
    /// On the remote host. Absolute, or below `~`.
    Remote(String),
}

impl Target {
    /// The path on this machine that it certainly is, or lies below.
    pub fn anchor(&self) -> Option<&str> {
        match self {
            Target::Path(path) | Target::Among { folder: path, .. } => Some(path),
            Target::Unbounded(_) | Target::Remote(_) => None,
        }
    }

    /// Every path on this machine that it may be.
    pub fn paths(&self) -> &[String] {
        match self {
            Target::Path(path) => std::slice::from_ref(path),
            Target::Among { paths, .. } => paths,
            Target::Unbounded(_) | Target::Remote(_) => &[],
        }
    }

    /// The most that is known of its name.
    pub fn text(&self) -> &str {
        match self {
            Target::Path(text) | Target::Among { folder: text, .. } => text,
            Target::Unbounded(text) | Target::Remote(text) => text,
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
    },
    /// `git clean`. `kept` holds name patterns.
    Unversioned {
        paths: Vec<String>,
        untracked: bool,
        ignored: bool,
        folders: bool,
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

#[derive(Clone, Debug, PartialEq)]
pub enum Signal {
    Processes(ProcessQuery),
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
    /// Whether it is one value, such as a login takes, rather than a whole file or environment.
    pub(crate) fn is_single(&self) -> bool {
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
