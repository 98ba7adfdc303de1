//! The primitives under every stored format.
//!
//! [`Store`] only knows where `~/.shutgate` is. Each feature's crate keeps its own format there, with its
//! own version, and creates what it needs readable by the owner alone. The few files that agents must
//! reach lie at [`Store::open_path`].
//!
//! [`files`] touches the disk, [`versioned`] reads and writes JSON with a version, [`tail`] reads a file
//! from its end, and [`text`] makes text fit to show. [`install`] is the note of what `setup` installed.

pub mod files;
pub mod hash;
pub mod install;
pub mod tail;
pub mod text;
pub mod versioned;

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

    /// A file or directory that agents may read and write, and so lies outside the control plane.
    pub fn open_path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.home.join(".local/state/shutgate").join(name)
    }

    /// A file or directory of the control plane.
    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.home.join(".shutgate").join(name)
    }
}
