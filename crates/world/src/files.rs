//! Questions about files and directories.

use std::rc::Rc;

use model::{Fact, known, path};

/// The largest file that [`Files::read`] reads, in bytes.
pub const MAX_TEXT: u64 = 1 << 20;

pub trait Files {
    /// Returns what is at `path`, without following a link in its last part.
    fn entry(&self, path: &str) -> Fact<Option<Entry>>;

    /// Returns a directory's children, sorted by name. They are unknown where it is huge or unreadable.
    fn list(&self, directory: &str) -> Fact<Rc<[Child]>>;

    /// Returns the text of a regular file. It is unknown where the file is missing, is over 1 MiB, or is
    /// a FIFO or a device.
    fn read(&self, path: &str) -> Fact<Rc<str>>;

    /// Returns the first bytes of a regular file, enough to hold a `#!` line.
    fn head(&self, path: &str) -> Fact<Vec<u8>>;

    /// Returns the kind of what is at `path`, or `None` where nothing is.
    fn kind(&self, path: &str) -> Fact<Option<Kind>> {
        self.entry(path).map(|entry| entry.map(|entry| entry.kind))
    }

    fn exists(&self, path: &str) -> Fact<bool> {
        self.entry(path).map(|entry| entry.is_some())
    }

    /// Like [`Files::read`], but a file that does not exist is empty.
    fn read_if_there(&self, path: &str) -> Fact<Rc<str>> {
        if known!(self.exists(path)) { self.read(path) } else { Fact::Known("".into()) }
    }

    /// Returns the root of the innermost working tree that holds `path`, or is `path`.
    fn repo_of<'p>(&self, path: &'p str) -> Fact<Option<&'p str>> {
        for directory in path::ancestors(path) {
            if known!(self.exists(&path::join(directory, ".git"))) {
                return Fact::Known(Some(directory));
            }
        }
        Fact::Known(None)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    File,
    Directory,
    Link,
    BlockDevice,
    /// A character device, a FIFO or a socket.
    Other,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    pub kind: Kind,
    pub size: u64,
    /// Where a link points, as it is stored.
    pub target: Option<String>,
    /// The name on disk, where the file system folds case and it was asked for in another.
    pub spelling: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Child {
    pub name: String,
    pub kind: Kind,
}
