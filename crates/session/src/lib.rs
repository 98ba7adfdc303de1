//! What a session has done: `sessions/<id>.jsonl`.
//!
//! The first line names the format and the session's project, and the later ones are its
//! [`trail`](crate::trail). Lines are only ever appended, each in one write, so parallel hooks
//! need no lock. What every call must know besides is in small files of the same name, which share
//! the first line's version.

pub mod trail;

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};
use store::hash::sha256;
use store::{Store, files};

use crate::trail::Trail;

const VERSION: u32 = 1;
const DIRECTORY: &str = "sessions";
const SECRETS: &str = "secrets";
const HEADER_LIMIT: u64 = 64 << 10;
/// As long as hosts keep a transcript that could be resumed.
const KEPT_IDLE: Duration = Duration::from_hours(30 * 24);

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
        Self::at(store.path(format!("{DIRECTORY}/{name}.jsonl")))
    }

    fn at(file: PathBuf) -> Self {
        Self { file, opened: OnceLock::new() }
    }

    /// Its id, fit to be a file's name.
    pub fn name(&self) -> &str {
        self.file.file_stem().and_then(|name| name.to_str()).unwrap_or_default()
    }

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

    /// The project that the session started in. At first sight it is what `find` says.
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

    /// Notes that a secret has been copied into `path`.
    pub fn note_secret(&self, path: &str) -> io::Result<()> {
        append(&files::open_to_append(&self.beside(SECRETS))?, &path)
    }

    /// The files that it has copied a secret into. Most sessions have none, which costs one failed `open`.
    /// Where the list is damaged, it could be any file that the session wrote.
    pub fn secrets(&self) -> io::Result<HashSet<String>> {
        let bytes = match files::read(&self.beside(SECRETS), u64::MAX) {
            Ok(None) => return Ok(HashSet::new()),
            read => read.ok().flatten().unwrap_or_default(),
        };
        let lines = bytes.split(|&byte| byte == b'\n').filter(|line| !line.is_empty());
        let noted: Vec<Option<String>> = lines.map(|line| serde_json::from_slice(line).ok()).collect();
        let suspects =
            if noted.is_empty() || noted.contains(&None) { self.written()? } else { HashSet::new() };
        Ok(noted.into_iter().flatten().chain(suspects).collect())
    }

    /// The files that its calls have set out to write.
    pub fn written(&self) -> io::Result<HashSet<String>> {
        Trail::of(self).written_since(0)
    }

    /// The other sessions that have been active since `time`.
    pub(crate) fn others_since(&self, time: SystemTime) -> io::Result<Vec<Self>> {
        let files = self.file.parent().map(fs::read_dir).transpose()?.into_iter().flatten().flatten();
        let is_other = |file: &PathBuf| *file != self.file && file.extension() == self.file.extension();
        let is_active = |file: &PathBuf| modified(file).is_some_and(|modified| modified >= time);
        Ok(files.map(|file| file.path()).filter(is_other).filter(is_active).map(Self::at).collect())
    }
}

fn modified(file: &Path) -> Option<SystemTime> {
    file.metadata().and_then(|metadata| metadata.modified()).ok()
}

fn header(file: &File) -> io::Result<Option<Header>> {
    for line in BufReader::with_capacity(512, file.take(HEADER_LIMIT)).split(b'\n') {
        if let Ok(header @ Header { version: VERSION, .. }) = serde_json::from_slice(&line?) {
            return Ok(Some(header));
        }
    }
    Ok(None)
}

pub(crate) fn append(mut file: &File, line: &impl Serialize) -> io::Result<()> {
    // The leading break keeps a torn line from taking this one with it.
    let mut bytes = Vec::with_capacity(256);
    bytes.push(b'\n');
    serde_json::to_writer(&mut bytes, line)?;
    file.write_all(&bytes)
}

/// The files that any session has copied a secret into.
pub fn all_secrets(store: &Store) -> io::Result<HashSet<String>> {
    let mut all = HashSet::new();
    for file in fs::read_dir(store.path(DIRECTORY)).into_iter().flatten().flatten().map(|file| file.path()) {
        if file.extension().is_some_and(|extension| extension == SECRETS) {
            all.extend(Session::at(file).secrets()?);
        }
    }
    Ok(all)
}

/// Forgets sessions that have long been idle. It lists them all, so it is for a session's start.
pub fn prune(store: &Store) -> io::Result<()> {
    let is_idle =
        |file: &Path| modified(file).is_none_or(|time| time.elapsed().is_ok_and(|idle| idle > KEPT_IDLE));
    for file in fs::read_dir(store.path(DIRECTORY)).into_iter().flatten().flatten().map(|file| file.path()) {
        // A small file lasts as long as the session that it belongs to.
        if is_idle(&file) && is_idle(&file.with_extension("jsonl")) {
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
    fn a_torn_line_costs_only_itself() {
        let home = tempfile::tempdir().unwrap();
        let session = Session::new(&Store::in_home(home.path()), "s");
        files::open_to_append(&session.beside(SECRETS)).unwrap().write_all(b"\"/to").unwrap();
        session.note_secret("/a").unwrap();
        assert_eq!(session.secrets().unwrap(), HashSet::from(["/a".into()]));
    }

    #[test]
    fn only_idle_sessions_are_pruned() {
        let home = tempfile::tempdir().unwrap();
        let store = Store::in_home(home.path());
        let [old, new] = ["old", "new"].map(|id| Session::new(&store, id));
        new.project(|| None).unwrap();
        files::open_to_append(&old.file).unwrap().set_modified(SystemTime::now() - KEPT_IDLE * 2).unwrap();
        prune(&store).unwrap();
        assert!(new.file.exists() && !old.file.exists());
    }
}
