//! A session's file: its name, its first line, and how lines are added.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};
use store::hash::sha256;
use store::{Store, files};

const VERSION: u32 = 1;
const DIRECTORY: &str = "sessions";
const EXTENSION: &str = "jsonl";
const MAX_HEADER: u64 = 64 << 10;
/// An idle session is kept for as long as hosts keep a transcript that could be resumed.
const MAX_IDLE: Duration = Duration::from_hours(30 * 24);

#[derive(Serialize, Deserialize)]
struct Header {
    version: u32,
    project: Option<String>,
}

#[derive(Debug)]
pub struct Session {
    file: PathBuf,
    opened: OnceLock<File>,
}

impl Session {
    pub fn new(store: &Store, id: &str) -> Self {
        let is_plain = id.len() <= 100 && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
        let name = if is_plain { id.to_owned() } else { format!("_{}", sha256(id)) };
        Self::at(store.path(format!("{DIRECTORY}/{name}.{EXTENSION}")))
    }

    fn at(file: PathBuf) -> Self {
        Self { file, opened: OnceLock::new() }
    }

    /// Returns its id, made fit to be a file's name.
    pub fn name(&self) -> &str {
        self.file.file_stem().and_then(|name| name.to_str()).unwrap_or_default()
    }

    /// Returns the path of its small file with this extension.
    pub fn beside(&self, extension: &str) -> PathBuf {
        self.file.with_extension(extension)
    }

    pub(crate) fn opened(&self) -> io::Result<&File> {
        match self.opened.get() {
            Some(file) => Ok(file),
            None => files::open_to_append(&self.file).map(|file| self.opened.get_or_init(|| file)),
        }
    }

    pub(crate) fn bytes(&self) -> io::Result<Vec<u8>> {
        Ok(files::read(&self.file, u64::MAX)?.unwrap_or_default())
    }

    /// Returns the project that the session started in. The first caller decides that, with `find`.
    pub fn project(&self, find: impl FnOnce() -> Option<String>) -> io::Result<Option<String>> {
        let file = self.opened()?;
        if let Some(header) = header(file)? {
            return Ok(header.project);
        }
        let ours = Header { version: VERSION, project: find() };
        append(file, &ours)?;
        // Of hooks that race, the first to write wins.
        Ok(header(&File::open(&self.file)?)?.unwrap_or(ours).project)
    }

    /// Returns the other sessions that may have been active since `time`.
    pub(crate) fn others_since(&self, time: SystemTime) -> io::Result<Vec<Self>> {
        let mut others =
            self.file.parent().map_or(Ok(Vec::new()), |directory| having(directory, EXTENSION))?;
        others
            .retain(|other| other.file != self.file && modified(&other.file).is_none_or(|last| last >= time));
        Ok(others)
    }

    /// Returns the sessions that have a small file with this extension.
    pub(crate) fn all_with(store: &Store, extension: &str) -> io::Result<Vec<Self>> {
        having(&store.path(DIRECTORY), extension)
    }
}

fn having(directory: &Path, extension: &str) -> io::Result<Vec<Session>> {
    let files =
        files::list(directory)?.into_iter().filter(|file| file.extension().is_some_and(|it| it == extension));
    Ok(files.map(|file| Session::at(file.with_extension(EXTENSION))).collect())
}

fn modified(file: &Path) -> Option<SystemTime> {
    file.metadata().and_then(|metadata| metadata.modified()).ok()
}

fn header(file: &File) -> io::Result<Option<Header>> {
    for line in BufReader::with_capacity(512, file.take(MAX_HEADER)).split(b'\n') {
        if let Some(header) = parse_header(&line?) {
            return Ok(Some(header));
        }
    }
    Ok(None)
}

fn parse_header(line: &[u8]) -> Option<Header> {
    serde_json::from_slice(line).ok().filter(|header: &Header| header.version == VERSION)
}

pub(crate) fn is_header(line: &[u8]) -> bool {
    parse_header(line).is_some()
}

/// Splits a file into its lines, leaving out empty ones.
pub(crate) fn lines(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    bytes.split(|&byte| byte == b'\n').filter(|line| !line.is_empty())
}

pub(crate) fn append(mut file: &File, line: &impl Serialize) -> io::Result<()> {
    // The leading break keeps a torn line from taking this one with it.
    let mut bytes = Vec::with_capacity(256);
    bytes.push(b'\n');
    serde_json::to_writer(&mut bytes, line)?;
    file.write_all(&bytes)
}

/// Forgets sessions that have long been idle. It lists them all, so it is for a session's start.
pub fn prune(store: &Store) -> io::Result<()> {
    let is_idle =
        |file: &Path| modified(file).is_none_or(|time| time.elapsed().is_ok_and(|idle| idle > MAX_IDLE));
    for file in files::list(&store.path(DIRECTORY))? {
        // A small file lasts as long as the session that it belongs to.
        if is_idle(&file) && is_idle(&file.with_extension(EXTENSION)) {
            files::remove_if_there(&file)?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn racing_hooks_agree_on_the_project_and_lose_no_note() {
        let home = tempfile::tempdir().unwrap();
        let session = &|| Session::new(&Store::in_home(home.path()), "../odd id");
        let projects: Vec<_> = std::thread::scope(|scope| {
            let hook = |n: u32| {
                scope.spawn(move || {
                    session().note_secret(&format!("/a\n{n}")).unwrap();
                    session().project(|| Some(format!("/p{n}"))).unwrap()
                })
            };
            (0..8).map(hook).collect::<Vec<_>>().into_iter().map(|hook| hook.join().unwrap()).collect()
        });
        assert!(projects.iter().all(|project| *project == projects[0]));
        assert_eq!(session().secrets().unwrap().len(), 8);
    }

    #[test]
    fn only_idle_sessions_are_pruned() {
        let home = tempfile::tempdir().unwrap();
        let store = Store::in_home(home.path());
        let [old, new] = ["old", "new"].map(|id| Session::new(&store, id));
        new.project(|| None).unwrap();
        files::open_to_append(&old.file).unwrap().set_modified(SystemTime::now() - MAX_IDLE * 2).unwrap();
        prune(&store).unwrap();
        assert!(new.file.exists() && !old.file.exists());
    }
}
