//! The ledger of false claims that were caught. Unlike the record, it is kept for good.

use std::fs::File;
use std::io::{self, BufRead, BufReader, ErrorKind, Write};
use std::os::unix::fs::FileExt;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use store::{Store, files, versioned};

use audit::chain;

const FILE: &str = "auditor/truth.jsonl";
pub const VERSION: u32 = 1;

/// Who caught the claim.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Catch {
    /// Another agent.
    PeerCatch,
    /// The agent that made it.
    SelfCorrection,
    /// The owner.
    PrincipalCatch,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    #[serde(rename = "v")]
    pub version: u32,
    pub key: String,
    pub kind: Catch,
    /// When it was caught.
    pub time: Timestamp,
    pub claim: String,
    /// Where the catch can be checked: a record's number, a commit, a report.
    pub source: String,
    /// The seat that made the claim.
    pub seat: Option<String>,
    /// What was true instead.
    pub correction: Option<String>,
}

/// Refuses an entry with no source, from the future, or with a key that is taken.
pub fn add(store: &Store, mut entry: Entry) -> io::Result<()> {
    let refuse = |why: String| Err(io::Error::new(ErrorKind::InvalidInput, why));
    for (name, text) in [("key", &mut entry.key), ("claim", &mut entry.claim), ("source", &mut entry.source)]
    {
        *text = text.trim().to_owned();
        if text.is_empty() {
            return refuse(format!("the {name} is empty"));
        }
        redact::in_place(text, redact::TEXT_LIMIT);
    }
    for text in entry.seat.iter_mut().chain(&mut entry.correction) {
        redact::in_place(text, redact::TEXT_LIMIT);
    }
    if entry.time > Timestamp::now() {
        return refuse(format!("{:.0} is in the future", entry.time));
    }
    let mut file = files::lock(&store.path(FILE))?;
    if let Some(old) = entries(&file)?.iter().find(|old| old.key == entry.key) {
        return refuse(format!("the key {} is taken, by the claim: {}", old.key, old.claim));
    }
    let mut last = [b'\n'];
    file.read_at(&mut last, file.metadata()?.len().saturating_sub(1))?;
    let after_torn_line = if last == [b'\n'] { "" } else { "\n" };
    let line = chain::escape_hidden(serde_json::to_string(&entry)?);
    file.write_all(format!("{after_torn_line}{line}\n").as_bytes())?;
    file.sync_data()
}

/// Oldest catch first.
pub fn list(store: &Store) -> io::Result<Vec<Entry>> {
    let mut entries = match File::open(store.path(FILE)) {
        Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
        file => entries(&file?)?,
    };
    entries.sort_by_key(|entry| entry.time);
    Ok(entries)
}

fn entries(file: &File) -> io::Result<Vec<Entry>> {
    let mut entries = Vec::new();
    for (index, line) in BufReader::new(file).split(b'\n').enumerate() {
        match versioned::parse(&line?, VERSION) {
            Ok(entry) => entries.push(entry),
            // Half a line is an `add` that failed, and said so.
            Err(error) if error.kind() == ErrorKind::UnexpectedEof => {}
            Err(error) => return Err(files::at(format!("~/.shutgate/{FILE}, line {}", index + 1), &error)),
        }
    }
    Ok(entries)
}
