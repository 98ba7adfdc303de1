//! Adds a record. The usual case makes two small reads and two writes, however long the record is.

use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use rustix::fs::OFlags;
use store::tail::ReverseLines;
use store::{Store, files, versioned};

use crate::chain::{self, Head, Link};
use crate::layout::{CURRENT, HEAD};
use crate::record::{EventKind, Record, Severity};
use crate::{read, reserve};

/// A file that has reached this size is closed.
pub const FILE_SIZE: u64 = 8 << 20;
/// How many closed files are kept, which makes 1 GiB.
pub const FILES_KEPT: usize = 128;

/// Redacts `record`, chains it and returns its number. It waits for other writers.
pub fn append(store: &Store, record: &Record) -> io::Result<u64> {
    let mut written = write(store, vec![record.redacted()]);
    while written.as_ref().is_err_and(is_full) && reserve::release_some(store) {
        let message = "the disk is full; the record is using the room that was set aside";
        let warning = Record::event(EventKind::ReserveUsed, Severity::Error, message);
        written = write(store, vec![warning, record.redacted()]);
    }
    written.map_err(|error| {
        io::Error::new(error.kind(), format!("{}: {error}", crate::layout::directory(store).display()))
    })
}

fn is_full(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::StorageFull | ErrorKind::QuotaExceeded)
}

/// Every write names its offset, which a FIFO refuses, so only hanging on one needs preventing.
fn open(path: &Path) -> io::Result<File> {
    let mut options = OpenOptions::new();
    options.read(true).write(true).create(true).mode(0o600);
    options.custom_flags(OFlags::NONBLOCK.bits().cast_signed());
    match (options.open(path), path.parent()) {
        (Err(error), Some(directory)) if error.kind() == ErrorKind::NotFound => {
            files::create_directory(directory)?;
            options.open(path)
        }
        (opened, _) => opened,
    }
}

fn open_current(store: &Store) -> io::Result<(File, u64)> {
    let file = open(&store.path(CURRENT))?;
    let metadata = file.metadata()?;
    // A link to /dev/null would take every write and keep nothing.
    if metadata.is_file() { Ok((file, metadata.len())) } else { Err(io::Error::other("not a regular file")) }
}

fn write(store: &Store, records: Vec<Record>) -> io::Result<u64> {
    let lock = open(&store.path(HEAD))?;
    sys::lock::exclusive(&lock)?;
    let (mut file, mut size) = open_current(store)?;
    let mut notes = Vec::new();
    let mut expired = Vec::new();
    let mut head = match Head::read(&lock)? {
        Some(head) if head.size == size && ends_a_line(&file, size) => head,
        stale => recover(store, &file, &lock, stale, &mut notes)?,
    };
    // A torn line is mended in the file that holds it, so closing that file waits for the next call.
    if head.size >= FILE_SIZE && head.size == size {
        close_current(store, &head.link)?;
        (file, size) = open_current(store)?;
        head.size = size;
        expired = expire(store, &mut notes)?;
    }
    let mut lines = Vec::with_capacity(1024);
    for record in notes.into_iter().chain(records) {
        head.link.extend(record, &mut lines)?;
    }
    file.write_all_at(&lines, head.size)?;
    head.size += lines.len() as u64;
    if size > head.size {
        file.set_len(head.size)?;
    }
    lock.write_all_at(head.to_text().as_bytes(), 0)?;
    for path in expired {
        // What stays is tried again when the next file is closed.
        let _ = fs::remove_file(path);
    }
    Ok(head.link.seq)
}

/// A power cut can leave a file its size and zeroes for its end, which would swallow the next record too.
fn ends_a_line(file: &File, size: u64) -> bool {
    let mut last = [0];
    size == 0 || (file.read_exact_at(&mut last, size - 1).is_ok() && last == *b"\n")
}

/// Finds where to go on when `head` does not fit the file: a writer died, or someone edited.
fn recover(
    store: &Store,
    file: &File,
    lock: &File,
    stale: Option<Head>,
    notes: &mut Vec<Record>,
) -> io::Result<Head> {
    let size = end_of_whole_lines(file, notes)?;
    let mut last = None;
    for line in read::Snapshot::without_lock(store)?.backwards() {
        let line = line?;
        // A newer version's head reads as garbled. To go on would fork its chain.
        if stale.is_none() && chain::is_intact(&line.bytes) {
            versioned::check(&line.bytes, crate::record::VERSION)?;
        }
        last = line.record().ok().as_ref().map(Link::of);
        if last.is_some() {
            break;
        }
    }
    let link = match (stale, last) {
        (Some(head), Some(last)) if last.seq > head.link.seq => last,
        // Going on from the head rather than from what is left keeps a cut visible for good.
        (Some(head), _) => head.link,
        (None, Some(last)) => {
            let message = "the file that names the newest record was missing or garbled";
            notes.push(Record::event(EventKind::HeadLost, Severity::Error, message));
            last
        }
        (None, None) => {
            // Written first, so that a record without a head is never the work of a crash.
            lock.write_all_at(Head { link: Link::origin(), size }.to_text().as_bytes(), 0)?;
            Link::origin()
        }
    };
    Ok(Head { link, size })
}

/// Where the next line goes. Half a line is written over, by a record that quotes it.
fn end_of_whole_lines(file: &File, notes: &mut Vec<Record>) -> io::Result<u64> {
    let size = file.metadata()?.len();
    let Some((start, last)) = ReverseLines::new(file.try_clone()?, size).next().transpose()? else {
        return Ok(size);
    };
    if start + (last.len() as u64) < size {
        return Ok(size);
    }
    if chain::is_intact(&last) {
        file.write_all_at(b"\n", size)?;
        return Ok(size + 1);
    }
    let torn = Record::event(EventKind::TornLine, Severity::Warning, "a write did not finish");
    notes.push(
        torn.with_detail("bytes", last.len()).with_detail("text", String::from_utf8_lossy(&last)).redacted(),
    );
    Ok(start)
}

fn close_current(store: &Store, last: &Link) -> io::Result<()> {
    fs::rename(store.path(CURRENT), crate::layout::directory(store).join(format!("{:012}.jsonl", last.seq)))
}

/// Returns the files past retention, with a note that vouches for the start that they will leave.
fn expire(store: &Store, notes: &mut Vec<Record>) -> io::Result<Vec<PathBuf>> {
    let mut closed = read::closed_files(store)?;
    closed.truncate(closed.len().saturating_sub(FILES_KEPT));
    let Some(newest) = closed.last() else { return Ok(closed) };
    let file = File::open(newest)?;
    let size = file.metadata()?.len();
    let last = ReverseLines::new(file, size).next().transpose()?;
    if let Some(last) = last.and_then(|(_, line)| serde_json::from_slice::<Record>(&line).ok()) {
        let message = format!("records up to {} were removed, to keep {FILES_KEPT} files", last.seq);
        let note = Record::event(EventKind::Pruned, Severity::Info, message);
        notes.push(note.with_detail("through", last.seq).with_detail("hash", last.hash));
    }
    Ok(closed)
}
