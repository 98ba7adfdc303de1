//! Records that could not be chained when they were made: the note of a hook that crashed, and what happened
//! while the record could not be written. The next call chains them, with their own times.
//!
//! They are lines of `~/.shutgate/backlog`. Where that disk is full, they go to another file system,
//! and the link `backlog.overflow` says where.

use std::ffi::CString;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Write};
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::{FileExt, MetadataExt, OpenOptionsExt, symlink};
use std::path::Path;

use model::Level;
use rustix::fs::OFlags;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use store::{Store, files, versioned};

use crate::record::{Outcome, Reason, Record};

const FILE: &str = "backlog";
const OVERFLOW: &str = "backlog.overflow";
const OTHER_DISKS: [&str; 3] = ["/dev/shm", "/tmp", "/var/tmp"];
/// Written over the first byte of a line once it is chained.
const DONE: &[u8] = b"#";

/// The record carries the format's version.
#[derive(Serialize, Deserialize)]
struct Entry<R> {
    /// What ended the hook. It comes first, so that the crash handler's placeholder is found here
    /// and not in the call's text.
    cause: Option<String>,
    record: R,
}

/// Has the crash handler write `record`, which must be redacted, should this process die.
pub fn note_if_cut_short(store: &Store, record: &Record) {
    if sys::failsafe::is_installed()
        && let Ok(path) = CString::new(store.path(FILE).into_os_string().into_vec())
        && let Ok(line) = line(Some(sys::failsafe::CAUSE), record)
    {
        sys::failsafe::prepare_note(path, line);
    }
}

/// Chains `record`, or else [`keep`]s it.
pub fn record_or_keep(store: &Store, record: &Record) {
    if chain(store).and_then(|()| crate::append::append(store, record)).is_err() {
        keep(store, record);
    }
}

/// Sends `record` to the system log, and keeps it to be chained later if there is room anywhere.
pub fn keep(store: &Store, record: &Record) {
    let record = record.redacted();
    sys::syslog::error(&format!("not yet on record: {}", serde_json::to_string(&record).unwrap_or_default()));
    if let Ok(line) = line(None, &record) {
        let _ = append(&store.path(FILE), &line).or_else(|_| overflow(store, &line));
    }
}

/// Chains all that is waiting. One system call where nothing is.
pub fn chain(store: &Store) -> io::Result<()> {
    let Some(file) = claim(&store.path(FILE)) else { return Ok(()) };
    chain_lines(store, &file)?;
    let link = store.path(OVERFLOW);
    if let Ok(path) = fs::read_link(&link) {
        if let Some(overflow) = claim(&path) {
            chain_lines(store, &overflow)?;
            fs::remove_file(path)?;
        }
        fs::remove_file(link)?;
    }
    fs::remove_file(store.path(FILE))?;
    // A dying hook takes no lock, and may have written meanwhile.
    chain_lines(store, &file)
}

/// Starts on a line of its own, since a full disk may have cut the last one short.
fn line(cause: Option<&str>, record: &Record) -> serde_json::Result<Vec<u8>> {
    let mut line = Vec::with_capacity(1024);
    line.push(b'\n');
    serde_json::to_writer(&mut line, &Entry { cause: cause.map(Into::into), record })?;
    Ok(line)
}

fn append(path: &Path, line: &[u8]) -> io::Result<()> {
    loop {
        let mut file = files::lock(path)?;
        // Otherwise it was chained and removed while this waited.
        if file.metadata()?.nlink() > 0 {
            return file.write_all(line);
        }
    }
}

fn overflow(store: &Store, line: &[u8]) -> io::Result<()> {
    // An empty file takes no block. It tells the next call to look, and locks the overflow too.
    let _flag = files::lock(&store.path(FILE))?;
    let link = store.path(OVERFLOW);
    if let Some(mut file) = fs::read_link(&link).ok().and_then(|path| claim(&path)) {
        io::Seek::seek(&mut file, io::SeekFrom::End(0))?;
        return file.write_all(line);
    }
    let start_on = |directory| {
        let mut file = tempfile::Builder::new().prefix("shutgate-backlog-").tempfile_in(directory).ok()?;
        file.write_all(line).ok()?;
        file.into_temp_path().keep().ok()
    };
    let path = OTHER_DISKS.into_iter().find_map(start_on).ok_or(io::ErrorKind::StorageFull)?;
    let _ = fs::remove_file(&link);
    symlink(path, link)
}

/// Opens and locks a file of this user's, unless another process is at it. After a restart, anyone
/// could have put something else in the overflow's place.
fn claim(path: &Path) -> Option<File> {
    let flags = (OFlags::NOFOLLOW | OFlags::NONBLOCK).bits().cast_signed();
    let file = File::options().read(true).write(true).custom_flags(flags).open(path).ok()?;
    file.try_lock().ok()?;
    let about = file.metadata().ok()?;
    (about.is_file() && about.nlink() == 1 && about.uid() == rustix::process::geteuid().as_raw())
        .then_some(file)
}

fn chain_lines(store: &Store, mut file: &File) -> io::Result<()> {
    io::Seek::rewind(&mut file)?;
    let mut offset = 0;
    for line in BufReader::new(file).split(b'\n') {
        let line = line?;
        if let Ok(Entry::<&RawValue> { record, .. }) = serde_json::from_slice(&line) {
            // It stays, with what follows, for the version that can read it.
            versioned::check(record.get().as_bytes(), crate::record::VERSION)?;
        }
        if let Ok(entry) = serde_json::from_slice::<Entry<Record>>(&line) {
            crate::append::append(store, &completed(entry))?;
            file.write_all_at(DONE, offset)?;
        }
        offset += line.len() as u64 + 1;
    }
    Ok(())
}

fn completed(Entry { cause, mut record }: Entry<Record>) -> Record {
    // A hook that its host stops while a person is being asked has not failed.
    if let Some(cause) = cause.filter(|_| record.outcome != Some(Outcome::Timeout)) {
        let kind = if cause == sys::failsafe::TOO_SLOW { "deadline" } else { "crash" };
        let (code, message) = (format!("fault.{kind}"), format!("the gate failed: {cause}"));
        let (target, advice) = Default::default();
        record.reasons.insert(0, Reason { code, message, level: Level::Block, target, advice });
        record.fault = Some(kind.into());
    }
    record.with_detail("chained_late", true)
}
