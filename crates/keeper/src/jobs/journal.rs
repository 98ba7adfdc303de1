//! The steps of one file that have finished in one directory: `jobs/journals/<hash of both>.json`.

use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use store::Store;
use store::hash::sha256;

use super::record;

pub struct Journal {
    path: PathBuf,
    content: Content,
}

#[derive(Default, Serialize, Deserialize)]
struct Content {
    /// Each step's name, and a digest of all that it ran.
    finished: BTreeMap<String, String>,
}

impl Journal {
    pub fn open(store: &Store, file: &str, directory: &str) -> io::Result<Self> {
        let path = path(store, file, directory);
        Ok(Self { content: record::read(&path)?.unwrap_or_default(), path })
    }

    /// Forgets every step.
    pub fn clear(store: &Store, file: &str, directory: &str) -> io::Result<()> {
        record::write(&path(store, file, directory), Content::default())
    }

    pub fn has_finished(&self, step: &str, digest: &str) -> bool {
        self.content.finished.get(step).is_some_and(|finished| finished == digest)
    }

    /// Marks a step as unfinished before it runs, since a rerun may undo what its earlier form made.
    pub fn begin(&mut self, step: &str) -> io::Result<()> {
        self.content.finished.remove(step).map_or(Ok(()), |_| record::write(&self.path, &self.content))
    }

    pub fn finish(&mut self, step: &str, digest: &str) -> io::Result<()> {
        self.content.finished.insert(step.into(), digest.into());
        record::write(&self.path, &self.content)
    }
}

fn path(store: &Store, file: &str, directory: &str) -> PathBuf {
    let key = sha256(format!("{file}\0{directory}"));
    store.path(format!("{}/journals/{key}.json", record::DIRECTORY))
}
