//! The policy files, and the copies of them that a person has approved.
//!
//! Every approved text is kept as `policies/<its SHA-256>.toml`, so an altered copy shows.
//! `approved.json` names those in force, and `policies/history.jsonl` lists each change of the owner's.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use store::hash::sha256;
use store::{Store, files, versioned};

const VERSION: u32 = 1;
const MAX_FILE_BYTES: u64 = 1 << 20;
const COPIES: &str = "policies";
const HISTORY: &str = "policies/history.jsonl";
const COMPILED: &str = "cache/policies";
const MAX_COMPILED: usize = 64;

pub fn owner_file(store: &Store) -> PathBuf {
    store.path("policy.toml")
}

pub fn project_file(project: &str) -> PathBuf {
    Path::new(project).join(".shutgate/policy.toml")
}

pub fn copy_file(store: &Store, hash: &str) -> PathBuf {
    store.path(format!("{COPIES}/{hash}.toml"))
}

/// Returns the hash that names a policy's text.
pub fn hash(text: &[u8]) -> String {
    sha256(text)
}

/// A policy file's bytes. A link that leads nowhere is an error, since its policy has gone missing.
pub fn read(file: &Path) -> io::Result<Option<Vec<u8>>> {
    match fs::symlink_metadata(file) {
        Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
            Ok(None)
        }
        _ => files::read(file, MAX_FILE_BYTES)?
            .map(Some)
            .ok_or_else(|| io::Error::other("it is a link to nothing")),
    }
}

/// Returns the approved text with this hash.
pub fn read_copy(store: &Store, approved: &str) -> io::Result<Vec<u8>> {
    match files::read(&copy_file(store, approved), MAX_FILE_BYTES)? {
        Some(text) if hash(&text) == approved => Ok(text),
        Some(_) => Err(io::Error::other("this approved copy has been altered")),
        None => Err(io::Error::other("this approved copy is missing")),
    }
}

/// The hashes of the texts that are in force.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Approved {
    version: u32,
    pub owner: Option<String>,
    /// By the project's directory.
    pub projects: BTreeMap<String, String>,
}

impl Approved {
    pub fn file(store: &Store) -> PathBuf {
        store.path("approved.json")
    }

    pub fn read(store: &Store) -> io::Result<Self> {
        match files::read(&Self::file(store), MAX_FILE_BYTES)? {
            Some(bytes) => versioned::parse(&bytes, VERSION),
            None if store.path(COPIES).exists() => {
                Err(io::Error::other("the list of approved policies is missing"))
            }
            None => Ok(Self::default()),
        }
    }

    fn write(&self, store: &Store) -> io::Result<()> {
        files::replace(&Self::file(store), &serde_json::to_vec(&Self { version: VERSION, ..self.clone() })?)
    }

    /// Keeps other changes out until it is dropped. Hooks do not take it: each step leaves a whole policy.
    pub fn lock(store: &Store) -> io::Result<File> {
        files::lock(&store.path("approved.lock"))
    }

    fn keep(&self, store: &Store, text: &[u8]) -> io::Result<String> {
        // Copies without the list would read as damage, so the list is there before the first copy.
        if !store.path(COPIES).exists() {
            self.write(store)?;
        }
        let hash = hash(text);
        files::replace(&copy_file(store, &hash), text)?;
        Ok(hash)
    }

    /// Puts `text` in force as the owner's policy.
    pub fn approve(mut self, store: &Store, text: &[u8], summary: &str) -> io::Result<()> {
        let hash = self.keep(store, text)?;
        let change = HistoryEntry {
            version: VERSION,
            time: Timestamp::now(),
            hash: hash.clone(),
            summary: summary.into(),
        };
        // The leading break keeps a torn line from taking this one with it.
        let line = format!("\n{}\n", serde_json::to_string(&change)?);
        files::open_to_append(&store.path(HISTORY))?.write_all(line.as_bytes())?;
        self.owner = Some(hash);
        self.write(store)
    }

    /// Trusts `text` as a project's policy, or with `None` trusts none.
    pub fn trust(mut self, store: &Store, project: &str, text: Option<&[u8]>) -> io::Result<()> {
        match text.map(|text| self.keep(store, text)).transpose()? {
            Some(hash) => self.projects.insert(project.into(), hash),
            None => self.projects.remove(project),
        };
        self.write(store)
    }
}

/// One approval of the owner's policy.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct HistoryEntry {
    version: u32,
    pub time: Timestamp,
    pub hash: String,
    pub summary: String,
}

/// Each approval of the owner's policy, oldest first.
pub fn history(store: &Store) -> io::Result<Vec<HistoryEntry>> {
    let bytes = files::read(&store.path(HISTORY), u64::MAX)?.unwrap_or_default();
    let lines = bytes.split(|&byte| byte == b'\n').map(|line| versioned::parse(line, VERSION));
    // A torn line is a change that was not made. To skip another version's would renumber those after it.
    let changes = lines.filter(|line| line.as_ref().err().is_none_or(versioned::is_of_another));
    changes.collect::<io::Result<_>>().map_err(|error| files::at(store.path(HISTORY).display(), &error))
}

/// What a policy's text was compiled to, kept so that a long one is not parsed on every call.
///
/// It starts with a hash over itself and its `key`, so one that is damaged, or is another text's, is a miss.
pub struct Compiled<'a> {
    pub store: &'a Store,
    /// The text's hash, and all else that the result depends on.
    pub key: String,
}

impl Compiled<'_> {
    fn file(&self) -> PathBuf {
        self.store.path(format!("{COMPILED}/{}", self.key))
    }

    fn seal(&self, body: &str) -> String {
        hex::encode(Sha256::new().chain_update(&self.key).chain_update(body).finalize())
    }

    pub fn read(&self) -> Option<String> {
        let mut body = String::from_utf8(files::read(&self.file(), MAX_FILE_BYTES * 8).ok()??).ok()?;
        let seal: String = body.drain(..=body.find('\n')?).collect();
        (seal.trim_end() == self.seal(&body)).then_some(body)
    }

    /// Stores `body`. It makes no control plane where there is none, since `check` works before `setup`.
    pub fn write(&self, body: &str) -> io::Result<()> {
        fs::metadata(self.store.path(""))?;
        let kept: Vec<_> = fs::read_dir(self.store.path(COMPILED)).into_iter().flatten().flatten().collect();
        if kept.len() >= MAX_COMPILED {
            kept.iter().try_for_each(|file| fs::remove_file(file.path()))?;
        }
        files::replace(&self.file(), format!("{}\n{body}", self.seal(body)).as_bytes())
    }
}
