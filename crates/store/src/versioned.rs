//! A JSON object with its format's version, as `v`, beside its own fields.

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

pub fn write(path: &Path, version: u32, content: impl Serialize) -> io::Result<()> {
    files::replace(path, &serde_json::to_vec(&Versioned { v: version, content })?)
}

/// For what is safe to forget: a file that is missing, garbled or of another version is empty.
pub fn read_or_default<T: DeserializeOwned + Default>(
    path: &Path,
    version: u32,
    limit: u64,
) -> io::Result<T> {
    let stored =
        files::read(path, limit)?.and_then(|bytes| serde_json::from_slice::<Versioned<T>>(&bytes).ok());
    Ok(stored.filter(|stored| stored.v == version).map(|stored| stored.content).unwrap_or_default())
}
