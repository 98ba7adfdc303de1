//! The stored form of a copy.
//!
//! Version 2 spells each name as [`model::bytes`] does, so that it may hold any bytes. In version 1 names
//! were plain UTF-8, and a copy that [`Manifest::restores`] another also said that this restore was done.

use std::io;

use jiff::Timestamp;
use model::bytes;
use serde::{Deserialize, Serialize};
use store::versioned;

const VERSION: u32 = 2;
const FIRST_VERSION: u32 = 1;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Manifest {
    version: u32,
    pub id: String,
    pub time: Timestamp,
    pub session: String,
    pub project: Option<String>,
    /// What was about to happen, without secrets.
    pub cause: String,
    /// Where this holds what `shutgate undo` overwrote, the id of the copy that was being restored.
    pub restores: Option<String>,
    /// A directory comes before what it holds.
    pub items: Vec<Item>,
    pub commits: Vec<Commit>,
}

/// A saved file, directory or link.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Item {
    pub path: String,
    pub content: Content,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Content {
    File {
        object: String,
        mode: u32,
        modified: Timestamp,
    },
    #[serde(rename = "folder")]
    Directory {
        mode: u32,
    },
    Link {
        target: String,
    },
}

/// A stash, or the tip of commits that were about to lose their branch.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Commit {
    pub repo: String,
    pub id: String,
    pub held_by: Holder,
    /// The object that holds it as a git pack.
    pub pack: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Holder {
    /// Holds the stash's message.
    Stash(String),
    /// Holds the branch's name, or `None` for a detached `HEAD`.
    Branch(Option<String>),
}

impl Item {
    pub fn is_directory(&self) -> bool {
        matches!(self.content, Content::Directory { .. })
    }
}

impl Manifest {
    pub(crate) fn new(session: &str, project: Option<String>, cause: String) -> io::Result<Self> {
        let id = format!("{:08x}", u32::from_ne_bytes(sys::random::bytes()?));
        let (time, session) = (Timestamp::now(), session.into());
        Ok(Self { version: VERSION, id, time, session, project, cause, ..Self::default() })
    }

    /// Reads a manifest of either version.
    pub(crate) fn parse(json: &[u8]) -> io::Result<Self> {
        let mut manifest: Self = match versioned::parse(json, VERSION) {
            Err(error) if versioned::is_of_another(&error) => versioned::parse(json, FIRST_VERSION)?,
            parsed => parsed?,
        };
        if manifest.version == FIRST_VERSION {
            manifest.encode_names();
        }
        Ok(manifest)
    }

    /// Respells plain UTF-8 names. That changes only those with a character that now stands for a byte.
    fn encode_names(&mut self) {
        let encode = |name: &mut String| *name = bytes::encode(name.as_bytes()).into_owned();
        self.project.iter_mut().for_each(encode);
        for item in &mut self.items {
            encode(&mut item.path);
            if let Content::Link { target } = &mut item.content {
                encode(target);
            }
        }
        for commit in &mut self.commits {
            encode(&mut commit.repo);
            if let Holder::Stash(name) | Holder::Branch(Some(name)) = &mut commit.held_by {
                encode(name);
            }
        }
    }

    /// Returns the id of the copy that this one marks as restored, which only version 1 did.
    pub(crate) fn marks_as_restored(&self) -> Option<&str> {
        self.restores.as_deref().filter(|_| self.version == FIRST_VERSION)
    }

    /// Returns the names of the objects that hold its contents.
    pub(crate) fn objects(&self) -> impl Iterator<Item = &str> {
        let files = self.items.iter().filter_map(|item| match &item.content {
            Content::File { object, .. } => Some(object.as_str()),
            _ => None,
        });
        files.chain(self.commits.iter().map(|commit| commit.pack.as_str()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stored(version: u32) -> io::Result<Manifest> {
        let json = serde_json::json!({
            "version": version, "id": "a", "time": "2026-01-01T00:00:00Z", "session": "s", "project": null,
            "cause": "", "restores": "b", "commits": [],
            "items": [{"path": "/caf\u{fffe9}", "content": {"link": {"target": "\u{fffe9}"}}}],
        });
        Manifest::parse(json.to_string().as_bytes())
    }

    #[test]
    fn each_version_keeps_its_own_meaning() {
        for (version, name, restored) in [(1, "\u{fffe9}".as_bytes(), Some("b")), (2, b"\xe9", None)] {
            let manifest = stored(version).unwrap();
            let Item { path, content: Content::Link { target } } = &manifest.items[0] else { panic!() };
            assert_eq!(bytes::decode(path), [b"/caf", name].concat());
            assert_eq!(bytes::decode(target), name);
            assert_eq!(manifest.marks_as_restored(), restored);
        }
        assert!(versioned::is_of_another(&stored(3).unwrap_err()));
    }
}
