//! When a session's calls ran, and how they found and left the files that they named.
//!
//! These are lines of the [`Session`]'s file. One is the note taken at its start. The whole is read only
//! when a call would lose something.

use std::collections::{HashMap, HashSet};
use std::fs::{self, Metadata};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

use crate::Session;

/// How far back the beginning of a call that has just ended is looked for.
const LOOK_BACK: u64 = 1 << 20;

/// Nanoseconds since 1970.
pub type Time = i64;

pub fn now() -> Time {
    nanoseconds(SystemTime::now())
}

fn nanoseconds(time: SystemTime) -> Time {
    time.duration_since(UNIX_EPOCH).map_or(0, |since| since.as_nanos().try_into().unwrap_or(Time::MAX))
}

/// Tells one version of a file from another, wherever it is moved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Version {
    pub inode: u64,
    pub size: u64,
    pub modified: Time,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Stamp {
    pub version: Version,
    /// When anything about it last changed. No program can set this back.
    pub changed: Time,
    /// `None` where the file system does not keep it.
    pub born: Option<Time>,
}

impl Stamp {
    pub fn of(file: &Metadata) -> Self {
        let time =
            |seconds: i64, nanoseconds| seconds.saturating_mul(1_000_000_000).saturating_add(nanoseconds);
        Self {
            version: Version {
                inode: file.ino(),
                size: file.len(),
                modified: time(file.mtime(), file.mtime_nsec()),
            },
            changed: time(file.ctime(), file.ctime_nsec()),
            born: file.created().ok().map(nanoseconds),
        }
    }

    pub fn at(path: &str) -> Option<Self> {
        fs::symlink_metadata(path).ok().as_ref().map(Self::of)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Start {
    pub time: Time,
    /// The project's uncommitted, untracked and ignored paths.
    pub dirty: Vec<String>,
    /// The project's commit.
    pub head: Option<String>,
}

/// A call that was let through.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Began {
    /// The same for the call's end. Not every host numbers its calls.
    pub mark: u64,
    pub time: Time,
    /// It runs a program, so it may write files that it does not name.
    pub runs: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub reads: Vec<String>,
    /// Each as it was before.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub writes: Vec<(String, Option<Stamp>)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Ended {
    began: Time,
    pub time: Time,
    /// The files that it read or wrote, as it left them.
    #[serde(default, skip_serializing_if = "HashMap::is_empty")]
    pub left: HashMap<String, Stamp>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Line {
    Start(Start),
    Began(Began),
    Ended(Ended),
}

/// All that a trail holds.
pub struct Past {
    pub start: Start,
    /// Oldest first.
    pub calls: Vec<(Began, Option<Ended>)>,
}

pub struct Trail<'s> {
    session: &'s Session,
}

impl<'s> Trail<'s> {
    pub fn of(session: &'s Session) -> Self {
        Self { session }
    }

    /// Takes the note, unless the session has one from before a compaction or a resume.
    pub fn start(&self, note: impl FnOnce() -> Start) -> io::Result<()> {
        let has_note = lines(&self.session.bytes()?).any(|line| matches!(line, Line::Start(_)));
        if has_note { Ok(()) } else { self.append(&Line::Start(note())) }
    }

    pub fn begin(&self, call: Began) -> io::Result<()> {
        self.append(&Line::Began(call))
    }

    /// Ends the latest call with this mark that is still open.
    pub fn end(&self, mark: u64) -> io::Result<()> {
        let mut ended = Vec::new();
        let open = |line: &[u8]| match serde_json::from_slice(line).ok()? {
            Line::Began(call) => Some(call).filter(|call| call.mark == mark && !ended.contains(&call.time)),
            Line::Ended(end) => {
                ended.push(end.began);
                None
            }
            Line::Start(_) => None,
        };
        let Some(call) = store::tail::find_from_end(self.session.opened()?, LOOK_BACK, open)? else {
            return Ok(());
        };
        let paths = call.reads.into_iter().chain(call.writes.into_iter().map(|(path, _)| path));
        let left = paths.filter_map(|path| Stamp::at(&path).map(|stamp| (path, stamp))).collect();
        self.append(&Line::Ended(Ended { began: call.time, time: now(), left }))
    }

    fn append(&self, line: &Line) -> io::Result<()> {
        crate::append(self.session.opened()?, line)
    }

    /// `None` without a start note. Calls from before it are left out.
    pub fn read(&self) -> io::Result<Option<Past>> {
        let (mut start, mut began, mut ended) = (None, Vec::new(), HashMap::new());
        for line in lines(&self.session.bytes()?) {
            match line {
                Line::Start(note) => start = start.or(Some(note)),
                Line::Began(call) => began.extend(start.is_some().then_some(call)),
                Line::Ended(end) => drop(ended.insert(end.began, end)),
            }
        }
        let with_end = |call: Began| {
            let end = ended.remove(&call.time);
            (call, end)
        };
        Ok(start.map(|start| Past { start, calls: began.into_iter().map(with_end).collect() }))
    }

    pub(crate) fn written_since(&self, time: Time) -> io::Result<HashSet<String>> {
        let bytes = self.session.bytes()?;
        // Most lines name no write, and are not worth parsing.
        let finder = memchr::memmem::Finder::new("\"writes\"");
        let writing = bytes.split(|&byte| byte == b'\n').filter(|line| finder.find(line).is_some());
        let writes = writing.flat_map(|line| match serde_json::from_slice(line) {
            Ok(Line::Began(call)) if call.time >= time => call.writes,
            _ => Vec::new(),
        });
        Ok(writes.map(|(path, _)| path).collect())
    }

    /// The files that other sessions have set out to write since `time`.
    pub fn written_by_others(&self, time: Time) -> io::Result<HashSet<String>> {
        let mut written = HashSet::new();
        for other in self.session.others_since(UNIX_EPOCH + Duration::from_nanos(time.unsigned_abs()))? {
            written.extend(Trail::of(&other).written_since(time)?);
        }
        Ok(written)
    }
}

/// It leaves out the header, and any line that a crash tore.
fn lines(bytes: &[u8]) -> impl Iterator<Item = Line> {
    bytes.split(|&byte| byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok())
}
