//! What carries a project's context from one window, or one session, to the next.
//!
//! It is all Markdown in one [`Directory`] for each project, outside both the project and the control
//! plane, since the agent writes there too.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use session::Session;
use store::hash::sha256;
use store::{Store, files};

const PROJECTS: &str = "projects";
const STATE: &str = "STATE.md";
const FAILURE: &str = "CHECKPOINT-FAILED.md";
/// How many checkpoints are kept, and how many summaries.
const MAX_KEPT: usize = 100;

pub struct Directory {
    path: PathBuf,
    project: Option<PathBuf>,
}

impl Directory {
    pub fn of(store: &Store, project: Option<&str>) -> Self {
        // The hash tells apart projects of one name.
        let name = |project| format!("{}-{}", model::path::name(project), &sha256(project)[..8]);
        let path = store.open_path(PROJECTS).join(project.map_or("default".into(), name));
        Self { path, project: project.map(Into::into) }
    }

    pub fn create(&self) -> io::Result<()> {
        files::create_directory(&self.path)
    }

    /// Returns the state file: the project's own where it has one.
    pub fn state(&self) -> PathBuf {
        self.either(STATE).unwrap_or_else(|| self.path.join(STATE))
    }

    /// Returns the file `name` in the project, or else in this directory.
    pub fn either(&self, name: &str) -> Option<PathBuf> {
        self.project
            .iter()
            .chain([&self.path])
            .map(|directory| directory.join(name))
            .find(|file| file.is_file())
    }

    pub fn checkpoint(&self, session: &Session) -> PathBuf {
        self.path.join("checkpoints").join(format!("{}.md", session.name()))
    }

    /// Returns the note of a checkpoint that failed. It stays until one succeeds.
    pub fn failure(&self) -> PathBuf {
        self.path.join(FAILURE)
    }

    pub fn digest(&self) -> PathBuf {
        self.path.join("digest.md")
    }

    pub fn save_checkpoint(&self, session: &Session, text: &str) -> io::Result<()> {
        save_among(&self.checkpoint(session), text)?;
        files::remove_if_there(&self.failure())
    }

    pub fn save_summary(&self, text: &str) -> io::Result<()> {
        let name = Timestamp::now().strftime("%Y-%m-%dT%H-%M-%S%.3fZ.md").to_string();
        save_among(&self.path.join("summaries").join(name), text)
    }
}

/// Returns the notes of failed checkpoints, in every project.
pub fn failures(store: &Store) -> Vec<PathBuf> {
    let projects = fs::read_dir(store.open_path(PROJECTS)).into_iter().flatten().flatten();
    projects.map(|project| project.path().join(FAILURE)).filter(|file| file.exists()).collect()
}

/// Writes `file`, and removes the oldest beside it where there are too many.
fn save_among(file: &Path, text: &str) -> io::Result<()> {
    files::replace(file, text.as_bytes())?;
    // The agent could have put a link in the directory's place, and what it leads to is not ours to thin out.
    let Some(directory) = file.parent().filter(|directory| !directory.is_symlink()) else { return Ok(()) };
    let dated = |file: fs::DirEntry| Some((file.metadata().ok()?.modified().ok()?, file.path()));
    let mut beside: Vec<_> = fs::read_dir(directory)?.flatten().filter_map(dated).collect();
    beside.sort();
    beside.iter().rev().skip(MAX_KEPT).try_for_each(|(_, old)| files::remove_if_there(old))
}

/// The two things that the meter says, each once between compactions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Alarm {
    Nudge,
    Warning,
}

impl Alarm {
    fn file(self, session: &Session) -> PathBuf {
        session.beside(if self == Alarm::Nudge { "nudged" } else { "warned" })
    }

    /// Notes that the alarm was given, and says whether this is the first time. Of hooks that race, one is first.
    pub fn sound(self, session: &Session) -> io::Result<bool> {
        match File::create_new(self.file(session)) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(false),
            created => created.map(|_| true),
        }
    }

    pub fn rearm(session: &Session) -> io::Result<()> {
        [Alarm::Nudge, Alarm::Warning]
            .iter()
            .try_for_each(|alarm| files::remove_if_there(&alarm.file(session)))
    }
}

/// Returns the size of the session's context window, which a host tells only with some of its events.
pub fn window(session: &Session, told: Option<u64>) -> io::Result<Option<u64>> {
    let file = session.beside("window");
    let kept = files::read(&file, 100)?.and_then(|bytes| serde_json::from_slice(&bytes).ok());
    if let Some(told) = told.filter(|&told| Some(told) != kept) {
        fs::write(&file, told.to_string())?;
    }
    Ok(told.or(kept))
}
