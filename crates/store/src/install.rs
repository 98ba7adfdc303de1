//! What `setup` installed and where it registered it, so that a later change shows.

use std::io;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::location::Store;
use crate::{files, versioned};

/// The session of the calls that `doctor` makes up. They are no agent's, and say nothing about one.
pub const PROBE_SESSION: &str = "shutgate-doctor";

const VERSION: u32 = 1;
const MAX_FILE_BYTES: u64 = 16 << 20;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Install {
    version: u32,
    /// The SHA-256 of the installed hook.
    pub hook_hash: Option<String>,
    pub files: Vec<HookFile>,
}

/// One host's file in which the hook is registered.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HookFile {
    pub host: String,
    pub path: PathBuf,
    /// The project that it belongs to, unless it holds everywhere.
    pub project: Option<PathBuf>,
    /// Our entry for each event that can refuse.
    pub guards: Map<String, Value>,
    /// The SHA-256 of all hooks in the file, others' included.
    pub hooks_hash: String,
    /// A backup of the file from before it held our entries.
    pub original: Option<PathBuf>,
    /// When our entries were last written.
    pub since: Timestamp,
}

impl Default for Install {
    fn default() -> Self {
        Self { version: VERSION, hook_hash: None, files: Vec::new() }
    }
}

impl Install {
    pub fn file(&self, path: &Path) -> Option<&HookFile> {
        self.files.iter().find(|file| file.path == path)
    }
}

pub fn path(store: &Store) -> PathBuf {
    store.path("install.json")
}

/// Empty before the first `setup`.
pub fn read(store: &Store) -> io::Result<Install> {
    files::read(&path(store), MAX_FILE_BYTES)?
        .map_or_else(|| Ok(Install::default()), |bytes| versioned::parse(&bytes, VERSION))
}

pub fn write(store: &Store, install: &Install) -> io::Result<()> {
    files::replace(&path(store), &serde_json::to_vec_pretty(install)?)
}

/// Keeps a copy of a host's file. Settings may hold keys, so the copy stays out of any repository.
pub fn back_up(store: &Store, file: &Path, bytes: &[u8]) -> io::Result<PathBuf> {
    let name = |path: Option<&Path>| path.and_then(Path::file_name).unwrap_or_default().display().to_string();
    let time = Timestamp::now().strftime("%Y%m%dT%H%M%S%.6f");
    let directory = name(file.parent());
    let copy = store.path("backups").join(format!(
        "{time}-{}-{}",
        directory.trim_start_matches('.'),
        name(Some(file))
    ));
    files::replace(&copy, bytes)?;
    Ok(copy)
}
