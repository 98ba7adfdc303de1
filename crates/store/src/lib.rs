//! All that is kept under `~/.shutgate`, each format in one module with its own version.
//!
//! [`Store`] only knows where that folder is. Every module takes one, and creates what it needs
//! readable by the owner alone.

pub mod approvals;
pub mod audit;
pub mod backlog;
pub mod context;
pub mod factors;
pub mod files;
pub mod install;
pub mod jobs;
pub mod keeper;
pub mod panic;
pub mod policies;
pub mod redact;
pub mod session;
pub mod ship;
pub mod spend;
pub mod tail;
pub mod text;
pub mod tokens;
pub mod undo;

use std::path::{Path, PathBuf};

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

    /// A file or folder that agents may read and write, and so lies outside the control plane.
    pub fn open_path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.home.join(".local/state/shutgate").join(name)
    }

    /// A file or folder of the control plane.
    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.home.join(".shutgate").join(name)
    }
}
