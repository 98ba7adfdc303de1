//! The JSON files in which a keeper stores its state, each with the version of its format.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use store::{files, versioned};

pub(crate) const VERSION: u32 = 1;
const MAX_FILE_SIZE: u64 = 16 << 20;

/// Something that an instance keeps in one JSON file.
pub trait Document: Default + Serialize + DeserializeOwned {
    const FILE: &str;
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Versioned<T> {
    pub version: u32,
    pub content: T,
}

/// Reads a document, which is `None` where its file is missing.
pub fn read<T: DeserializeOwned>(path: &Path) -> io::Result<Option<T>> {
    let Some(bytes) = files::read(path, MAX_FILE_SIZE)? else { return Ok(None) };
    match versioned::parse(&bytes, VERSION) {
        Ok(Versioned { content, .. }) => Ok(Some(content)),
        Err(error) if versioned::is_of_another(&error) => Err(files::at(path.display(), &error)),
        Err(error) => {
            let problem = format!("{} cannot be read ({error}); remove it to start afresh", path.display());
            Err(io::Error::new(ErrorKind::InvalidData, problem))
        }
    }
}

pub fn write(path: &Path, content: &impl Serialize) -> io::Result<()> {
    files::replace(path, &serde_json::to_vec(&Versioned { version: VERSION, content })?)
}

/// Lists the names in a directory, sorted. There are none where the directory is missing.
pub fn names_in(directory: &Path) -> io::Result<Vec<String>> {
    let name = |path: &PathBuf| Some(path.file_name()?.to_string_lossy().into_owned());
    Ok(files::list(directory)?.iter().filter_map(name).collect())
}
