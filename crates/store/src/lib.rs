//! All that is kept under `~/.shutgate`, each format in one module with its own version.
//!
//! [`Store`] only knows where that directory is. Every module takes one, and creates what it needs
//! readable by the owner alone. The few files that agents must reach lie at [`Store::open_path`].
//!
//! The [`audit`] record has every decision, and the [`backlog`] holds what could not yet be put there.
//! [`approvals`], [`tokens`], [`factors`] and the [`panic`](mod@panic) window are the ways past a no.
//! A [`session`]'s file feeds [`undo`]. The hook, the keeper and the commands meet only in these files.
//!
//! Beneath the formats, [`files`] touches the disk, [`redact`] takes secrets out of what is stored, and
//! [`text`] makes it safe to show.

pub mod approvals;
pub mod audit;
pub mod backlog;
pub mod context;
pub mod factors;
pub mod files;
pub mod hash;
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
