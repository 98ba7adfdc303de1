//! The ways in which every format touches the disk.

use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io::{self, Read, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use rustix::fs::OFlags;

/// Returns the same error, saying where it was met.
pub fn at(place: impl std::fmt::Display, error: &io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("{place}: {error}"))
}

/// Creates `directory` and those above it, for the owner alone.
pub fn create_directory(directory: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(directory)
}

/// Opens a regular file, and refuses a FIFO or a device where one should be rather than hang on it.
fn open_regular(path: &Path, options: &mut OpenOptions) -> io::Result<(File, u64)> {
    let file = options.mode(0o600).custom_flags(OFlags::NONBLOCK.bits().cast_signed()).open(path)?;
    let metadata = file.metadata()?;
    if metadata.is_file() { Ok((file, metadata.len())) } else { Err(io::Error::other("not a regular file")) }
}

/// Opens a file to read and append, creating it and its directory where they are missing.
pub fn open_to_append(path: &Path) -> io::Result<File> {
    let open = || open_regular(path, OpenOptions::new().read(true).append(true).create(true));
    match (open(), path.parent()) {
        (Err(error), Some(directory)) if error.kind() == io::ErrorKind::NotFound => {
            create_directory(directory)?;
            Ok(open()?.0)
        }
        (opened, _) => Ok(opened?.0),
    }
}

/// Opens a file as [`open_to_append`] does, and keeps others who lock it out until it is closed.
pub fn lock(path: &Path) -> io::Result<File> {
    let file = open_to_append(path)?;
    sys::lock::exclusive(&file)?;
    Ok(file)
}

/// Returns the bytes of a regular file of at most `limit` bytes; `None` where it does not exist.
pub fn read(path: &Path, limit: u64) -> io::Result<Option<Vec<u8>>> {
    let (file, size) = match open_regular(path, OpenOptions::new().read(true)) {
        Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
            return Ok(None);
        }
        opened => opened?,
    };
    if size > limit {
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, format!("larger than {limit} bytes")));
    }
    let mut bytes = Vec::with_capacity(usize::try_from(size).unwrap_or_default());
    file.take(limit).read_to_end(&mut bytes)?;
    Ok(Some(bytes))
}

/// Replaces a file in one step, so that a reader or a crash finds the old bytes or the new.
pub fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let directory = path.parent().ok_or_else(|| io::Error::other("no folder holds it"))?;
    create_directory(directory)?;
    let mut draft = tempfile::NamedTempFile::new_in(directory)?;
    draft.write_all(bytes)?;
    draft.as_file().sync_data()?;
    draft.persist(path)?;
    Ok(())
}

pub fn remove_if_there(file: &Path) -> io::Result<()> {
    match fs::remove_file(file) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        removed => removed,
    }
}

/// What `directory` holds, sorted by name; nothing where it does not exist.
pub fn list(directory: &Path) -> io::Result<Vec<PathBuf>> {
    let entries = match fs::read_dir(directory) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries?,
    };
    let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}
