//! Saved contents, each kept once under its SHA-256 and for the owner alone.

use std::collections::HashSet;
use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use jiff::Timestamp;
use store::{Store, files, hash};
use tempfile::TempPath;

pub struct Objects {
    directory: PathBuf,
}

impl Objects {
    pub fn new(store: &Store) -> Self {
        Self { directory: store.path("undo/objects") }
    }

    /// Returns the name that a file's contents have, or would have.
    pub fn name_for(file: &Path) -> io::Result<String> {
        hash::of_file(file)
    }

    /// Makes the directory, and fails unless `bytes` more can be written in it.
    pub fn make_room(&self, bytes: u64) -> io::Result<()> {
        files::create_directory(&self.directory)?;
        rustix::fs::access(&self.directory, rustix::fs::Access::WRITE_OK)?;
        let disk = rustix::fs::statvfs(&self.directory)?;
        // A copy must never be what fills the disk.
        let has_room = disk.f_bavail.saturating_mul(disk.f_frsize) / 2 > bytes;
        if has_room { Ok(()) } else { Err(io::Error::other("the disk is too full for a copy")) }
    }

    /// Saves a file's contents, and returns their name. It hashes the copy, since the original may change.
    pub fn add_file(&self, file: &Path) -> io::Result<String> {
        self.keep(clone_into(&self.directory, file)?)
    }

    pub fn add_bytes(&self, bytes: &[u8]) -> io::Result<String> {
        let mut draft = tempfile::NamedTempFile::new_in(&self.directory)?;
        draft.write_all(bytes)?;
        self.keep(draft.into_temp_path())
    }

    /// Returns a temporary file without a name, on the same disk.
    pub fn scratch(&self) -> io::Result<File> {
        tempfile::tempfile_in(&self.directory)
    }

    fn keep(&self, draft: TempPath) -> io::Result<String> {
        let name = Self::name_for(&draft)?;
        // A clone may carry its source's time, and a sweep spares only what is recent.
        let touch = |file: &Path| File::open(file)?.set_modified(SystemTime::now());
        // An earlier copy's contents are on the disk already, and must not give way to some that are not yet.
        if self.checked(&name).and_then(|kept| touch(&kept)).is_err() {
            touch(&draft)?;
            draft.persist(self.directory.join(&name))?;
        }
        Ok(name)
    }

    /// Syncs these contents and their names, so that they outlast a power cut.
    pub(crate) fn write_out(&self, names: &HashSet<&str>) -> io::Result<()> {
        let contents = names.iter().map(|name| self.directory.join(name));
        sys::disk::write_out(&contents.chain([self.directory.clone()]).collect::<Vec<_>>())
    }

    pub fn size(&self, name: &str) -> io::Result<u64> {
        Ok(self.directory.join(name).metadata()?.len())
    }

    /// Returns the file that holds the contents, after checking that they are intact.
    pub fn checked(&self, name: &str) -> io::Result<PathBuf> {
        let file = self.directory.join(name);
        if Self::name_for(&file)? == name {
            Ok(file)
        } else {
            Err(io::Error::new(io::ErrorKind::InvalidData, "its saved copy is damaged"))
        }
    }

    /// Removes what is not `named` and was last saved no later than `until`.
    pub(crate) fn sweep(&self, named: &HashSet<&str>, until: Timestamp) -> io::Result<()> {
        for object in fs::read_dir(&self.directory)?.flatten() {
            let is_old = || {
                object
                    .metadata()
                    .and_then(|it| it.modified())
                    .is_ok_and(|time| Timestamp::try_from(time).is_ok_and(|time| time <= until))
            };
            if !named.contains(&*object.file_name().to_string_lossy()) && is_old() {
                fs::remove_file(object.path())?;
            }
        }
        Ok(())
    }
}

/// Shares the blocks of `source` where the file system can, and copies them where it cannot.
fn clone_into(directory: &Path, source: &Path) -> io::Result<TempPath> {
    let clone = |draft: &Path| {
        reflink_copy::reflink_or_copy(source, draft).map(drop).inspect_err(|error| {
            if error.kind() != io::ErrorKind::AlreadyExists {
                let _ = fs::remove_file(draft);
            }
        })
    };
    let draft = tempfile::Builder::new().make_in(directory, clone)?.into_temp_path();
    fs::set_permissions(&draft, Permissions::from_mode(0o600))?;
    Ok(draft)
}
