//! One keeper's name and directory.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use store::{Store, files};

use crate::document::{Document, names_in, read, write};

pub const DEFAULT_INSTANCE: &str = "default";
/// Names the instance to the commands that are run without `--instance`. Every seat has it.
pub const INSTANCE_VARIABLE: &str = "SHUTGATE_KEEPER";

/// A log that has reached this size is rotated, which replaces the one rotated before.
const MAX_LOG_SIZE: u64 = 1 << 20;

/// One keeper, whether it runs or not.
#[derive(Clone, Debug)]
pub struct Instance {
    store: Store,
    name: String,
}

/// Refuses a name that could have a special meaning in a path, a service file or a tmux command.
pub fn check_name(name: &str) -> io::Result<()> {
    let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
    if is_plain && (1..=40).contains(&name.len()) && !name.starts_with('-') {
        return Ok(());
    }
    let problem = format!("`{name}` is no name: use up to 40 letters, digits, - and _, with no - first");
    Err(io::Error::new(ErrorKind::InvalidInput, problem))
}

impl Instance {
    pub fn new(store: &Store, name: &str) -> io::Result<Self> {
        check_name(name)?;
        Ok(Self { store: store.clone(), name: name.into() })
    }

    /// Lists the instances that have any state, sorted by name.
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

    /// Spells `words` as a `shutgate` command for this instance, to show to a person.
    pub fn command_line(&self, words: &str) -> String {
        match self.name() {
            DEFAULT_INSTANCE => format!("shutgate {words}"),
            name => format!("shutgate {words} --instance {name}"),
        }
    }

    /// Returns the path of the config file, which the owner writes.
    pub fn config_path(&self) -> PathBuf {
        match self.name() {
            DEFAULT_INSTANCE => self.store.path("keeper.toml"),
            name => self.store.path(format!("keeper.{name}.toml")),
        }
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.store.path("keeper").join(&self.name).join(name)
    }

    /// Loads a document. One that was never saved is empty.
    pub fn load<T: Document>(&self) -> io::Result<T> {
        Ok(read(&self.path(T::FILE))?.unwrap_or_default())
    }

    pub fn save<T: Document>(&self, document: &T) -> io::Result<()> {
        write(&self.path(T::FILE), document)
    }

    /// Takes the lock called `what` against other processes and threads, until the file is closed.
    pub fn lock(&self, what: &str) -> io::Result<File> {
        files::lock(&self.path(format!("{what}.lock")))
    }

    /// Adds a line to the log in `file`.
    pub fn log(&self, file: &str, line: &str) -> io::Result<()> {
        let mut log = files::open_to_append(&self.path(file))?;
        log.write_all(format!("{line}\n").as_bytes())?;
        if log.metadata()?.len() >= MAX_LOG_SIZE {
            fs::rename(self.path(file), self.path(format!("{file}.1")))?;
        }
        Ok(())
    }
}
