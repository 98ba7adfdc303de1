//! Where Shutgate keeps its files.

use std::path::{Path, PathBuf};

/// The directories of Shutgate in one home.
#[derive(Clone, Debug)]
pub struct Store {
    home: PathBuf,
}

impl Store {
    pub fn in_home(home: impl Into<PathBuf>) -> Self {
        Self { home: home.into() }
    }

    pub fn home(&self) -> &Path {
        &self.home
    }

    /// A file or directory that agents may read and write, and so lies outside the control plane.
    pub fn open_path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.home.join(".local/state/shutgate").join(name)
    }

    /// A file or directory of the control plane.
    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.home.join(".shutgate").join(name)
    }
}
