//! How far the restore of each copy has come.
//!
//! `undo/restores/ID.started` is made before a restore changes anything, and is renamed to `ID.done` once
//! all of the copy is back. Both files are empty, so that they can be made on a disk that is full.

use std::fs::{self, File};
use std::io;
use std::path::PathBuf;

use store::{Store, files};

const STARTED: &str = "started";
const DONE: &str = "done";

pub struct Attempts {
    directory: PathBuf,
}

impl Attempts {
    pub fn new(store: &Store) -> Self {
        Self { directory: store.path("undo/restores") }
    }

    fn file(&self, id: &str, stage: &str) -> PathBuf {
        self.directory.join(format!("{id}.{stage}"))
    }

    /// Keeps other restores out until the file is closed.
    pub fn lock(&self) -> io::Result<File> {
        files::lock(&self.directory.join("lock"))
    }

    pub fn start(&self, id: &str) -> io::Result<()> {
        files::open_to_append(&self.file(id, STARTED)).map(drop)
    }

    pub fn finish(&self, id: &str) -> io::Result<()> {
        fs::rename(self.file(id, STARTED), self.file(id, DONE))
    }

    /// Ends an attempt without counting the copy as restored.
    pub fn give_up(&self, id: &str) -> io::Result<()> {
        files::remove_if_there(&self.file(id, STARTED))
    }

    /// Returns whether a restore of this copy failed or was killed.
    pub fn is_unfinished(&self, id: &str) -> io::Result<bool> {
        self.file(id, STARTED).try_exists()
    }

    pub fn is_done(&self, id: &str) -> io::Result<bool> {
        self.file(id, DONE).try_exists()
    }

    /// Removes what is noted of a copy that is gone.
    pub fn forget(&self, id: &str) -> io::Result<()> {
        [STARTED, DONE].iter().try_for_each(|stage| files::remove_if_there(&self.file(id, stage)))
    }
}
