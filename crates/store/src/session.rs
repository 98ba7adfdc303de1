//! What a session has done: `sessions/<id>.jsonl`.
//!
//! The first line names the format and the session's project, and each later line is one note.
//! Notes are only ever appended, one call's in one write, so parallel hooks need no lock.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::PathBuf;
use std::time::Duration;

use policy::Note;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use world::Memory;

use crate::{Store, files};

const VERSION: u32 = 1;
const FOLDER: &str = "sessions";
const HEADER_LIMIT: u64 = 64 << 10;
/// As long as hosts keep a transcript that could be resumed.
const KEPT_IDLE: Duration = Duration::from_hours(30 * 24);

#[derive(Serialize, Deserialize)]
struct Header {
    version: u32,
    project: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Line<Path> {
    Read(Path),
    Written(Path),
    Secret(Path),
}

#[derive(Clone, Debug)]
pub struct Session {
    file: PathBuf,
}

impl Session {
    pub fn new(store: &Store, id: &str) -> Self {
        let is_plain = id.len() <= 100 && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
        let name = if is_plain { id.to_owned() } else { format!("_{}", hex::encode(Sha256::digest(id))) };
        Self { file: store.path(format!("{FOLDER}/{name}.jsonl")) }
    }

    /// The project that the session started in. At first sight it is what `find` says.
    pub fn project(&self, find: impl FnOnce() -> Option<String>) -> io::Result<Option<String>> {
        let file = files::open_to_append(&self.file)?;
        if let Some(header) = header(&file)? {
            return Ok(header.project);
        }
        let ours = Header { version: VERSION, project: find() };
        append(&file, [&ours])?;
        // Of hooks that race, the first to write wins.
        Ok(header(&File::open(&self.file)?)?.unwrap_or(ours).project)
    }

    pub fn note(&self, notes: &[Note]) -> io::Result<()> {
        if notes.is_empty() {
            return Ok(());
        }
        let lines = notes.iter().map(|note| match note {
            Note::Read(path) => Line::Read(path),
            Note::Written(path) => Line::Written(path),
            Note::Secret(path) => Line::Secret(path),
        });
        append(&files::open_to_append(&self.file)?, lines)
    }

    /// What the notes say of each path.
    pub fn memories(&self) -> io::Result<HashMap<String, Memory>> {
        let bytes = files::read(&self.file, u64::MAX)?.unwrap_or_default();
        let mut memories = HashMap::<String, Memory>::new();
        for line in bytes.split(|&byte| byte == b'\n').filter(|line| !line.is_empty()) {
            match serde_json::from_slice(line) {
                Ok(Line::Read(path)) => memories.entry(path).or_default().read = true,
                Ok(Line::Written(path)) => memories.entry(path).or_default().written = true,
                Ok(Line::Secret(path)) => memories.entry(path).or_default().secret = true,
                // The header, or a line that a crash tore.
                Err(_) => {}
            }
        }
        Ok(memories)
    }
}

fn header(file: &File) -> io::Result<Option<Header>> {
    for line in BufReader::with_capacity(512, file.take(HEADER_LIMIT)).split(b'\n') {
        if let Ok(header @ Header { version: VERSION, .. }) = serde_json::from_slice(&line?) {
            return Ok(Some(header));
        }
    }
    Ok(None)
}

fn append(mut file: &File, lines: impl IntoIterator<Item = impl Serialize>) -> io::Result<()> {
    // The leading break keeps a torn line from taking the next one with it.
    let mut bytes = vec![b'\n'];
    for line in lines {
        serde_json::to_writer(&mut bytes, &line)?;
        bytes.push(b'\n');
    }
    file.write_all(&bytes)
}

/// Forgets sessions that have long been idle. It lists them all, so it is for a session's start.
pub fn prune(store: &Store) -> io::Result<()> {
    for file in fs::read_dir(store.path(FOLDER)).into_iter().flatten().flatten() {
        let idle = file.metadata().and_then(|metadata| metadata.modified()).map(|time| time.elapsed());
        if matches!(idle, Ok(Ok(idle)) if idle > KEPT_IDLE) {
            fs::remove_file(file.path())?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::time::SystemTime;

    use super::*;

    #[test]
    fn racing_hooks_agree_on_the_project_and_lose_no_note() {
        let home = tempfile::tempdir().unwrap();
        let session = &Session::new(&Store::in_home(home.path()), "../odd id");
        let projects: Vec<_> = std::thread::scope(|scope| {
            let hook = |n: u32| {
                scope.spawn(move || {
                    let project = session.project(|| Some(format!("/p{n}"))).unwrap();
                    session.note(&[Note::Read(format!("/a\n{n}")), Note::Secret("/copy".into())]).unwrap();
                    project
                })
            };
            (0..8).map(hook).collect::<Vec<_>>().into_iter().map(|hook| hook.join().unwrap()).collect()
        });
        assert!(projects.iter().all(|project| *project == projects[0]));
        let memories = session.memories().unwrap();
        assert_eq!(memories.len(), 9);
        assert_eq!(memories["/copy"], Memory { secret: true, ..Memory::default() });
    }

    #[test]
    fn a_torn_line_costs_only_itself() {
        let home = tempfile::tempdir().unwrap();
        let session = Session::new(&Store::in_home(home.path()), "s");
        files::open_to_append(&session.file).unwrap().write_all(b"{\"read\":\"/to").unwrap();
        session.note(&[Note::Written("/a".into())]).unwrap();
        assert!(session.memories().unwrap()["/a"].written);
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
