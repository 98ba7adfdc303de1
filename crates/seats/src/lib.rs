//! The keeper's state, one directory for each [`Instance`] under `~/.shutgate/keeper/`.
//!
//! The gate reads two things here: whether a keeper [`is_beating`], and the [`mismatched_accounts`]. Its
//! hook writes one, a seat's [`signs`]. The rest is the keeper's own: its [`Document`]s, the [`outbox`]
//! and its logs.

mod heartbeat;
pub mod signs;

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

pub use heartbeat::{STALE_AFTER, is_beating};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use store::{Store, files, versioned};

pub const DEFAULT_INSTANCE: &str = "default";
/// Names the instance to the commands that are run without `--instance`. Every seat has it.
pub const INSTANCE_VARIABLE: &str = "SHUTGATE_KEEPER";

const VERSION: u32 = 1;
const FILE_LIMIT: u64 = 16 << 20;
/// A log that has reached this size is set aside, in place of the one set aside before.
const LOG_SIZE: u64 = 1 << 20;

/// One keeper, whether it runs or not.
#[derive(Clone, Debug)]
pub struct Instance {
    store: Store,
    name: String,
}

/// Something that an instance keeps in one JSON file.
pub trait Document: Default + Serialize + DeserializeOwned {
    const FILE: &str;
}

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    version: u32,
    content: T,
}

/// Refuses a name that would be more than a name in a path, a service file or a tmux command.
pub fn check_name(name: &str) -> io::Result<()> {
    let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
    if is_plain && (1..=40).contains(&name.len()) && !name.starts_with('-') {
        return Ok(());
    }
    let problem = format!("`{name}` is no name: use up to 40 letters, digits, - and _, with no - first");
    Err(io::Error::new(ErrorKind::InvalidInput, problem))
}

/// Each account is kept by the name of the watch that found it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct MismatchedAccounts(pub std::collections::BTreeMap<String, String>);

impl Document for MismatchedAccounts {
    const FILE: &str = "accounts.json";
}

/// The accounts whose credential file was last found to hold another identity, by any instance.
pub fn mismatched_accounts(store: &Store) -> io::Result<Vec<String>> {
    let mut accounts = Vec::new();
    for instance in Instance::all(store)? {
        accounts.extend(instance.load::<MismatchedAccounts>()?.0.into_values());
    }
    Ok(accounts)
}

impl Instance {
    pub fn new(store: &Store, name: &str) -> io::Result<Self> {
        check_name(name)?;
        Ok(Self { store: store.clone(), name: name.into() })
    }

    /// Those that have any state, by name.
    pub fn all(store: &Store) -> io::Result<Vec<Self>> {
        let names = names_in(&store.path("keeper"))?;
        Ok(names.iter().filter_map(|name| Self::new(store, name).ok()).collect())
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn store(&self) -> &Store {
        &self.store
    }

    /// The file that the owner writes.
    pub fn config_path(&self) -> PathBuf {
        match self.name() {
            DEFAULT_INSTANCE => self.store.path("keeper.toml"),
            name => self.store.path(format!("keeper.{name}.toml")),
        }
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.store.path("keeper").join(&self.name).join(name)
    }

    /// A document that was never saved is empty.
    pub fn load<T: Document>(&self) -> io::Result<T> {
        Ok(read(&self.path(T::FILE))?.unwrap_or_default())
    }

    pub fn save<T: Document>(&self, document: &T) -> io::Result<()> {
        write(&self.path(T::FILE), document)
    }

    /// Keeps other processes and threads from `what` until the file is closed.
    pub fn lock(&self, what: &str) -> io::Result<File> {
        files::lock(&self.path(format!("{what}.lock")))
    }

    /// Adds a line to the log in `file`.
    pub fn log(&self, file: &str, line: &str) -> io::Result<()> {
        let mut log = files::open_to_append(&self.path(file))?;
        log.write_all(format!("{line}\n").as_bytes())?;
        if log.metadata()?.len() >= LOG_SIZE {
            fs::rename(self.path(file), self.path(format!("{file}.1")))?;
        }
        Ok(())
    }
}

pub fn read<T: DeserializeOwned>(path: &Path) -> io::Result<Option<T>> {
    let Some(bytes) = files::read(path, FILE_LIMIT)? else { return Ok(None) };
    match versioned::parse(&bytes, VERSION) {
        Ok(Versioned { content, .. }) => Ok(Some(content)),
        Err(error) if versioned::is_of_another(&error) => Err(files::at(path.display(), &error)),
        Err(error) => {
            let problem = format!("{} cannot be read ({error}); remove it to start afresh", path.display());
            Err(io::Error::new(ErrorKind::InvalidData, problem))
        }
    }
}

pub fn write(path: &Path, content: &impl Serialize) -> io::Result<()> {
    files::replace(path, &serde_json::to_vec(&Versioned { version: VERSION, content })?)
}

/// Sorted; none where the directory is missing.
pub fn names_in(directory: &Path) -> io::Result<Vec<String>> {
    let name = |path: &PathBuf| Some(path.file_name()?.to_string_lossy().into_owned());
    Ok(files::list(directory)?.iter().filter_map(name).collect())
}
