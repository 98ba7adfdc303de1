//! A JSON object with its format's version beside its own fields.

use std::io;
use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::files;

#[derive(Serialize, Deserialize)]
pub struct Versioned<T> {
    pub v: u32,
    #[serde(flatten)]
    pub content: T,
}

/// Reads an object that has its version in `v` or `version`. That is read first, since another version's
/// fields may be anything, and it must not be taken for damage and repaired. See [`is_of_another`].
pub fn parse<T: DeserializeOwned>(bytes: &[u8], version: u32) -> io::Result<T> {
    check(bytes, version)?;
    Ok(serde_json::from_slice(bytes)?)
}

/// Fails only for a whole object of another version.
pub fn check(bytes: &[u8], version: u32) -> io::Result<()> {
    #[derive(Deserialize)]
    struct Mark {
        #[serde(alias = "version")]
        v: u32,
    }
    match serde_json::from_slice(bytes) {
        Ok(Mark { v }) if v != version => Err(io::Error::new(
            io::ErrorKind::Unsupported,
            format!("it is in format {v}, which needs a newer Shutgate. Upgrade, and run `shutgate setup`"),
        )),
        _ => Ok(()),
    }
}

/// Returns whether `error` says that a file is in another version of its format.
pub fn is_of_another(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::Unsupported
}

pub fn write(path: &Path, version: u32, content: impl Serialize) -> io::Result<()> {
    files::replace(path, &serde_json::to_vec(&Versioned { v: version, content })?)
}

/// Reads what is safe to forget: a file that is missing, garbled or of another version is empty.
pub fn read_or_default<T: DeserializeOwned + Default>(
    path: &Path,
    version: u32,
    limit: u64,
) -> io::Result<T> {
    let stored =
        files::read(path, limit)?.and_then(|bytes| serde_json::from_slice::<Versioned<T>>(&bytes).ok());
    Ok(stored.filter(|stored| stored.v == version).map(|stored| stored.content).unwrap_or_default())
}
