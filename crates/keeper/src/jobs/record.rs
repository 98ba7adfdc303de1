//! Jobs: `jobs/<name>.json` says what each runs and how it stands.
//!
//! A record is what `job resume` restarts, so it lies in the control plane, as does the journal of
//! a steps file. Only the log lies where agents can read it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use rustix::fs::OFlags;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use store::versioned::{self, Versioned};
use store::{Store, files};

const VERSION: u32 = 1;
pub(super) const DIRECTORY: &str = "jobs";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Job {
    pub name: JobName,
    #[serde(flatten)]
    pub plan: Plan,
    /// The agent session that started it; `None` for a person.
    pub owner: Option<String>,
    pub started: Timestamp,
    pub boot: String,
    /// The process that waits for the command and records its end.
    pub supervisor: Identity,
    /// The command or the current step. It leads a process group.
    pub process: Option<Identity>,
    /// Where this run's output begins in the log; `None` where it goes to the caller.
    pub log_from: Option<u64>,
    pub end: Option<End>,
}

/// What a job runs, and what that rested on when it started.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Plan {
    pub work: Work,
    #[serde(rename = "folder")]
    pub directory: String,
    pub project: Option<String>,
    /// The SHA-256 of each file whose code it runs.
    pub scripts: BTreeMap<String, String>,
    /// The files that it was seen to write, and that were not there before.
    pub outputs: BTreeSet<String>,
    /// The project's worktrees that lay in a temp directory.
    pub temp_worktrees: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Work {
    Command(Vec<String>),
    Steps { file: String, arguments: Vec<String> },
}

/// One process of one boot. The id alone may since have gone to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Identity {
    pub pid: u32,
    pub started: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct End {
    pub time: Timestamp,
    /// As a shell gives it: 128 and the signal, where one ended it. `None` where it was stopped.
    pub status: Option<u8>,
}

/// A job's name, which is safe in a path, a command and a terminal.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct JobName(String);

impl TryFrom<String> for JobName {
    type Error = &'static str;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        let is_plain = name.len() <= 64
            && name.starts_with(|c: char| c.is_ascii_alphanumeric())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
        let rule =
            "a job's name is up to 64 letters, digits, `-`, `_` and `.`, and begins with a letter or digit";
        if is_plain { Ok(Self(name)) } else { Err(rule) }
    }
}

impl std::str::FromStr for JobName {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        name.to_owned().try_into()
    }
}

impl std::fmt::Display for JobName {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.pad(&self.0)
    }
}

/// The lock on all job records. A writer holds it from reading to saving. Readers need none.
pub struct Lock<'a> {
    store: &'a Store,
    _file: File,
}

impl<'a> Lock<'a> {
    pub fn take(store: &'a Store) -> io::Result<Self> {
        let file = files::lock(&store.path(DIRECTORY).join("lock"))?;
        Ok(Self { store, _file: file })
    }

    pub fn save(&self, job: &Job) -> io::Result<()> {
        write(&record_path(self.store, &job.name), job)
    }

    /// Removes the record and the log.
    pub fn forget(&self, name: &JobName) -> io::Result<()> {
        // A job that ran in the foreground has none.
        let _ = fs::remove_file(log_path(self.store, name));
        let _ = fs::remove_file(older_log_path(self.store, name));
        fs::remove_file(record_path(self.store, name))
    }

    /// Has the next run start a new log. This one replaces the one rotated before.
    pub fn rotate_log(&self, name: &JobName) -> io::Result<()> {
        fs::rename(log_path(self.store, name), older_log_path(self.store, name))
    }
}

pub fn find(store: &Store, name: &JobName) -> io::Result<Option<Job>> {
    read(&record_path(store, name))
}

/// Every record, in no order. One that cannot be read does not hide the others.
pub fn all(store: &Store) -> impl Iterator<Item = io::Result<Job>> {
    let paths = fs::read_dir(store.path(DIRECTORY)).into_iter().flatten().flatten().map(|file| file.path());
    paths
        .filter(|path| path.extension().is_some_and(|it| it == "json"))
        .filter_map(|it| read(&it).transpose())
}

pub fn log_path(store: &Store, name: &JobName) -> PathBuf {
    store.open_path(format!("{DIRECTORY}/{name}.log"))
}

fn older_log_path(store: &Store, name: &JobName) -> PathBuf {
    log_path(store, name).with_added_extension("1")
}

/// Opens a log to read and append. Agents can write its directory, so a link to another file is refused.
pub fn open_log(store: &Store, name: &JobName) -> io::Result<File> {
    files::create_directory(&store.open_path(DIRECTORY))?;
    let path = log_path(store, name);
    let flags = (OFlags::NOFOLLOW | OFlags::NONBLOCK).bits().cast_signed();
    let log =
        File::options().read(true).append(true).create(true).mode(0o600).custom_flags(flags).open(&path);
    let log = log.map_err(|error| about(&path, error))?;
    let metadata = log.metadata()?;
    if metadata.is_file() && metadata.nlink() == 1 { Ok(log) } else { Err(about(&path, "not a plain file")) }
}

fn record_path(store: &Store, name: &JobName) -> PathBuf {
    store.path(format!("{DIRECTORY}/{name}.json"))
}

pub(super) fn read<T: DeserializeOwned>(path: &Path) -> io::Result<Option<T>> {
    let Some(bytes) = files::read(path, 16 << 20).map_err(|error| about(path, error))? else {
        return Ok(None);
    };
    match versioned::parse(&bytes, VERSION) {
        Ok(Versioned { content, .. }) => Ok(Some(content)),
        Err(error) if versioned::is_of_another(&error) => Err(about(path, error)),
        Err(error) => Err(about(path, format!("damaged ({error}); a person can remove it"))),
    }
}

pub(super) fn write(path: &Path, content: impl Serialize) -> io::Result<()> {
    versioned::write(path, VERSION, content)
}

fn about(path: &Path, problem: impl std::fmt::Display) -> io::Error {
    io::Error::other(format!("{}: {problem}", path.display()))
}
