//! A restored file that is being written, and that takes its name only once it is whole.
//!
//! Where the system can, a draft has no name at all, so not even a kill leaves it behind. Elsewhere it has
//! one fixed name, by which the next restore finds and removes it.

use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use rustix::fs::{AtFlags, CWD};
use store::files;
use tempfile::TempPath;

pub struct Draft {
    pub file: File,
    name: Option<TempPath>,
}

impl Draft {
    /// Makes an empty, private draft in `directory` for the restore of the copy `id`.
    pub fn new(directory: &Path, id: &str) -> io::Result<Self> {
        match unnamed(directory) {
            Some(file) => Ok(Self { file, name: None }),
            None => Self::named(directory, id),
        }
    }

    fn named(directory: &Path, id: &str) -> io::Result<Self> {
        let name = fixed_name(directory, id);
        let file = File::options().write(true).create_new(true).mode(0o600).open(&name)?;
        Ok(Self { file, name: Some(TempPath::try_from_path(name)?) })
    }

    /// Gives it its name. It fails rather than replace anything.
    pub fn link_as(self, path: &Path) -> io::Result<()> {
        match self.name {
            Some(name) => Ok(name.persist_noclobber(path)?),
            None => Ok(rustix::fs::linkat(CWD, handle(&self.file), CWD, path, AtFlags::SYMLINK_FOLLOW)?),
        }
    }
}

/// Removes the draft that a killed restore of the copy `id` may have left in `directory`.
pub fn remove_leftover(directory: &Path, id: &str) -> io::Result<()> {
    files::remove_if_there(&fixed_name(directory, id))
}

fn fixed_name(directory: &Path, id: &str) -> PathBuf {
    directory.join(format!(".shutgate-undo-{id}"))
}

/// Returns the path through which a file without a name can be linked.
fn handle(file: &File) -> PathBuf {
    format!("/proc/self/fd/{}", file.as_raw_fd()).into()
}

#[cfg(target_os = "linux")]
fn unnamed(directory: &Path) -> Option<File> {
    let flags = rustix::fs::OFlags::TMPFILE.bits().cast_signed();
    let file = File::options().write(true).custom_flags(flags).mode(0o600).open(directory).ok()?;
    handle(&file).exists().then_some(file)
}

#[cfg(not(target_os = "linux"))]
fn unnamed(_directory: &Path) -> Option<File> {
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_draft_replaces_a_file_or_outlasts_the_next_restore() {
        let directory = tempfile::tempdir().unwrap();
        let (directory, file) = (directory.path(), directory.path().join("file"));
        Draft::named(directory, "id").unwrap().link_as(&file).unwrap();
        assert!(Draft::named(directory, "id").unwrap().link_as(&file).is_err());
        assert!(Draft::new(directory, "id").unwrap().link_as(&file).is_err());
        // A killed process drops nothing.
        std::mem::forget(Draft::named(directory, "id").unwrap());
        remove_leftover(directory, "id").unwrap();
        assert_eq!(files::list(directory).unwrap(), [file]);
    }
}
