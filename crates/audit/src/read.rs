//! Reads the record in either direction, in constant memory, while hooks go on writing.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;
use store::tail::ReverseLines;
use store::{Store, files};

use crate::chain::{Head, Link};
use crate::layout::{CURRENT, HEAD};
use crate::record::Record;

const BLOCK: u64 = 64 << 10;

/// Every record, oldest first. Lines that are no record are left to `audit verify`.
pub fn forwards(store: &Store) -> io::Result<impl Iterator<Item = io::Result<Record>> + use<>> {
    Ok(records(Snapshot::take(store)?.forwards()))
}

/// Every record, newest first.
pub fn backwards(store: &Store) -> io::Result<impl Iterator<Item = io::Result<Record>> + use<>> {
    Ok(records(Snapshot::take(store)?.backwards()))
}

fn records(lines: impl Iterator<Item = io::Result<Line>>) -> impl Iterator<Item = io::Result<Record>> {
    lines.filter_map(|line| line.map(|line| line.record().ok()).transpose())
}

/// One line as it is stored, without its line break.
#[derive(Clone, Debug)]
pub struct Line {
    pub file: Arc<Path>,
    pub offset: u64,
    pub bytes: Vec<u8>,
    /// Only a file's last line can lack its line break.
    pub is_ended: bool,
}

impl Line {
    pub fn record(&self) -> serde_json::Result<Record> {
        serde_json::from_slice(&self.bytes)
    }
}

/// The record as it stood at one moment.
pub struct Snapshot {
    /// The newest record, as the writers noted it.
    pub head: Option<Link>,
    closed: Vec<PathBuf>,
    /// Held open, since it may be renamed at any time.
    current: Option<Part>,
}

struct Part {
    path: Arc<Path>,
    file: File,
    size: u64,
}

impl Part {
    /// `None` where it is gone, as retention may make it.
    fn open(path: &Path) -> io::Result<Option<Self>> {
        let Some(file) = open(path)? else { return Ok(None) };
        Ok(Some(Self { path: path.into(), size: file.metadata()?.len(), file }))
    }
}

fn open(path: &Path) -> io::Result<Option<File>> {
    use rustix::fs::{Mode, OFlags};
    match rustix::fs::open(path, OFlags::RDONLY | OFlags::NONBLOCK | OFlags::CLOEXEC, Mode::empty()) {
        Ok(file) => Ok(Some(file.into())),
        Err(rustix::io::Errno::NOENT) => Ok(None),
        Err(error) => Err(io::Error::new(error.kind(), format!("{}: {error}", path.display()))),
    }
}

pub(super) fn closed_files(store: &Store) -> io::Result<Vec<PathBuf>> {
    let mut paths = files::list(&crate::layout::directory(store))?;
    paths.retain(|path| path.extension().is_some_and(|it| it == "jsonl") && !path.ends_with(CURRENT));
    Ok(paths)
}

fn last_record_in(closed: &Path) -> Option<u64> {
    closed.file_stem()?.to_str()?.parse().ok()
}

impl Snapshot {
    /// Writers are held up only while the directory is listed.
    pub fn take(store: &Store) -> io::Result<Self> {
        let Some(lock) = open(&store.path(HEAD))? else { return Self::without_lock(store) };
        // A stuck writer blocks every call, which is just when the record must be readable.
        let _ = sys::lock::exclusive(&lock);
        Ok(Self { head: Head::read(&lock)?.map(|head| head.link), ..Self::without_lock(store)? })
    }

    pub(super) fn without_lock(store: &Store) -> io::Result<Self> {
        Ok(Self { head: None, closed: closed_files(store)?, current: Part::open(&store.path(CURRENT))? })
    }

    /// Leaves out the closed files that were last written before `time`.
    pub fn since(mut self, time: Timestamp) -> Self {
        let written = |path: &PathBuf| Timestamp::try_from(fs::metadata(path).ok()?.modified().ok()?).ok();
        // File times are coarser than the clock.
        let is_old = |path: &PathBuf| written(path).is_some_and(|it| it.as_second() + 2 < time.as_second());
        self.closed.drain(..self.closed.iter().take_while(|path| is_old(path)).count());
        self
    }

    /// Leaves out the closed files that hold nothing after record `seq`.
    pub fn after(mut self, seq: u64) -> Self {
        self.closed.retain(|path| last_record_in(path).is_none_or(|last| last > seq));
        self
    }

    /// Leaves out the files after the one that holds record `seq`.
    pub fn up_to(mut self, seq: u64) -> Self {
        if let Some(holder) =
            self.closed.iter().position(|path| last_record_in(path).is_some_and(|last| last >= seq))
        {
            self.closed.truncate(holder + 1);
            self.current = None;
        }
        self
    }

    fn parts(self) -> impl DoubleEndedIterator<Item = io::Result<Part>> {
        self.closed.into_iter().filter_map(|path| Part::open(&path).transpose()).chain(self.current.map(Ok))
    }

    pub fn forwards(self) -> impl Iterator<Item = io::Result<Line>> {
        lines(self.parts(), |file, size| {
            use io::{BufRead, Read};
            let mut next = 0;
            io::BufReader::with_capacity(BLOCK as usize, file.take(size)).split(b'\n').map(move |bytes| {
                let (offset, bytes) = (next, bytes?);
                next += bytes.len() as u64 + 1;
                Ok((offset, bytes))
            })
        })
    }

    pub fn backwards(self) -> impl Iterator<Item = io::Result<Line>> {
        lines(self.parts().rev(), ReverseLines::new)
    }
}

fn lines<I: Iterator<Item = io::Result<(u64, Vec<u8>)>>>(
    parts: impl Iterator<Item = io::Result<Part>>,
    split: impl Fn(File, u64) -> I,
) -> impl Iterator<Item = io::Result<Line>> {
    parts.flat_map(move |part| {
        let (lines, error) = match part {
            Ok(Part { path, file, size }) => {
                let place = move |(offset, bytes): (u64, Vec<u8>)| {
                    let is_ended = offset + (bytes.len() as u64) < size;
                    Line { file: path.clone(), offset, bytes, is_ended }
                };
                (Some(split(file, size).map(move |line| line.map(&place))), None)
            }
            Err(error) => (None, Some(Err(error))),
        };
        lines.into_iter().flatten().chain(error)
    })
}
