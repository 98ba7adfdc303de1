//! When a session's calls ran, and how they found and left the files that they named.
//!
//! These are lines of the [`Session`]'s file. One is the note taken at its start. The whole is read only
//! when a call would lose something.

use std::collections::{HashMap, HashSet};
use std::fs::{self, Metadata};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use model::bytes;
use serde::{Deserialize, Serialize};
use store::tail::ReverseLines;

use crate::file::{self, Session};

/// The line that begins a call is looked for among those that end in this many last bytes.
const MAX_LOOK_BACK: u64 = 1 << 20;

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

    /// Returns the stamp of what is at `path`, without following a link there.
    pub fn at(path: &str) -> Option<Self> {
        fs::symlink_metadata(bytes::to_os(path)).ok().as_ref().map(Self::of)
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
    /// A hash of the call, by which its end finds it. Not every host numbers its calls.
    pub mark: u64,
    pub time: Time,
    /// It runs a program, so it may write files that it does not name.
    pub runs: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub reads: Vec<String>,
    /// The files that it will write, each as it was before.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub writes: Vec<(String, Option<Stamp>)>,
}

impl Began {
    /// Returns the files that it reads or writes.
    pub fn files(&self) -> impl Iterator<Item = &String> {
        self.reads.iter().chain(self.writes.iter().map(|(file, _)| file))
    }
}

/// The end of a call.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Ended {
    /// The time of the call that it ends.
    pub began: Time,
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
    /// Some line could not be read, so calls or their ends may be missing.
    pub is_damaged: bool,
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
        let has_note =
            file::lines(&self.session.bytes()?).any(|line| matches!(parse(line), Ok(Some(Line::Start(_)))));
        if has_note { Ok(()) } else { self.append(&Line::Start(note())) }
    }

    pub fn begin(&self, call: Began) -> io::Result<()> {
        self.append(&Line::Began(call))
    }

    /// Ends the latest call with this mark that is still open.
    pub fn end(&self, mark: u64) -> io::Result<()> {
        let Some(call) = self.open_call(mark)? else { return Ok(()) };
        let left = call.files().filter_map(|file| Some((file.clone(), Stamp::at(file)?))).collect();
        self.append(&Line::Ended(Ended { began: call.time, time: now(), left }))
    }

    fn open_call(&self, mark: u64) -> io::Result<Option<Began>> {
        let file = self.session.opened()?;
        let (size, mut ended) = (file.metadata()?.len(), HashSet::new());
        for line in ReverseLines::new(file.try_clone()?, size) {
            let (offset, line) = line?;
            match serde_json::from_slice(&line) {
                Ok(Line::Began(call)) if call.mark == mark && !ended.contains(&call.time) => {
                    return Ok(Some(call));
                }
                Ok(Line::Ended(end)) => drop(ended.insert(end.began)),
                _ => {}
            }
            if size - offset > MAX_LOOK_BACK {
                break;
            }
        }
        Ok(None)
    }

    fn append(&self, line: &Line) -> io::Result<()> {
        file::append(self.session.opened()?, line)
    }

    /// Returns the start note and the calls after it, or `None` where there is no such note.
    pub fn read(&self) -> io::Result<Option<Past>> {
        let (mut start, mut began, mut ended, mut is_damaged) = (None, Vec::new(), HashMap::new(), false);
        for line in file::lines(&self.session.bytes()?) {
            match parse(line) {
                Ok(Some(Line::Start(note))) => start = start.or(Some(note)),
                Ok(Some(Line::Began(call))) => began.extend(start.is_some().then_some(call)),
                Ok(Some(Line::Ended(end))) => drop(ended.insert(end.began, end)),
                Ok(None) => {}
                Err(_) => is_damaged |= start.is_some(),
            }
        }
        let with_end = |call: Began| {
            let end = ended.remove(&call.time);
            (call, end)
        };
        Ok(start.map(|start| Past { start, calls: began.into_iter().map(with_end).collect(), is_damaged }))
    }

    /// Returns the files that its calls have set out to write since `time`. It fails where a damaged line may
    /// have named one.
    fn written_since(&self, time: Time) -> io::Result<HashSet<String>> {
        let (bytes, writes) = (self.session.bytes()?, memchr::memmem::Finder::new("\"writes\""));
        // Most lines are plainly whole and name no write, and are not worth parsing.
        let may_name_one = |line: &&[u8]| {
            !(line.starts_with(b"{\"") && line.ends_with(b"}}")) || writes.find(line).is_some()
        };
        let (mut written, mut damage) = (HashSet::new(), None);
        for line in file::lines(&bytes).filter(may_name_one) {
            match parse(line) {
                Ok(Some(Line::Began(call))) if call.time >= time => {
                    written.extend(call.writes.into_iter().map(|(file, _)| file));
                }
                // A damaged line above this one is older still.
                Ok(Some(Line::Began(_))) => damage = None,
                Ok(_) => {}
                Err(error) => damage = Some(error),
            }
        }
        damage.map_or(Ok(written), Err)
    }

    /// Returns the files that other sessions have set out to write since `time`.
    pub fn written_by_others(&self, time: Time) -> io::Result<HashSet<String>> {
        let mut written = HashSet::new();
        for other in self.session.others_since(UNIX_EPOCH + Duration::from_nanos(time.unsigned_abs()))? {
            written.extend(Trail::of(&other).written_since(time)?);
        }
        Ok(written)
    }
}

impl Session {
    /// Returns the files that its calls have set out to write.
    pub fn written(&self) -> io::Result<HashSet<String>> {
        Trail::of(self).written_since(0)
    }
}

/// Parses one line of a session's file. It returns `None` for the header, and fails for a damaged line.
fn parse(line: &[u8]) -> io::Result<Option<Line>> {
    match serde_json::from_slice(line) {
        Ok(line) => Ok(Some(line)),
        Err(_) if file::is_header(line) => Ok(None),
        Err(_) => Err(io::Error::new(io::ErrorKind::InvalidData, "a line of the session's file is damaged")),
    }
}
