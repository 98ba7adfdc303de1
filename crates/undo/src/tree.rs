//! Files, directories and links on their way into a copy.

use std::collections::BTreeMap;
use std::fs::{self, Metadata};
use std::io::{self, ErrorKind};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use model::bytes::{from_os, to_os};
use model::{directories, path};
use store::files;

use crate::manifest::{Content, Item};
use crate::objects::Objects;

/// Saving more files than this would hold a call up for too long.
pub const MAX_FILES: usize = 50_000;

/// What a [`survey`] came across.
pub struct Found {
    pub path: String,
    pub metadata: Metadata,
}

/// How much a [`survey`] takes in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    /// It leaves out FIFOs, sockets and devices, and the directories below a root that only a tool fills.
    Work,
    /// It leaves out nothing, and fails on what a copy cannot hold.
    Everything,
}

/// Returns the files, directories and links at and below `roots`, each directory before what it holds.
///
/// Links are not followed. It fails past either bound, and on anything that cannot be read.
pub fn survey<'r>(
    roots: impl IntoIterator<Item = &'r str>,
    reach: Reach,
    max_bytes: u64,
    max_entries: usize,
) -> io::Result<Vec<Found>> {
    let mut open: Vec<(String, bool)> = roots.into_iter().map(|root| (root.into(), true)).collect();
    let (mut found, mut bytes) = (BTreeMap::new(), 0);
    while let Some((path, is_root)) = open.pop() {
        let about = |error: io::Error| files::at(model::bytes::lossy(&path), &error);
        let Some(metadata) = look_at(&path).map_err(about)? else { continue };
        let is_left_out = reach == Reach::Work && metadata.is_dir() && !is_root && is_filled_by_a_tool(&path);
        if is_left_out || found.contains_key(&path) {
            continue;
        }
        if metadata.is_dir() {
            for child in fs::read_dir(to_os(&path)).map_err(about)? {
                open.push((path::join(&path, &from_os(child.map_err(about)?.file_name())), false));
            }
        } else if metadata.is_file() {
            rustix::fs::access(&*to_os(&path), rustix::fs::Access::READ_OK)
                .map_err(|error| about(error.into()))?;
            bytes += metadata.len();
        } else if !metadata.is_symlink() {
            match reach {
                Reach::Work => continue,
                Reach::Everything => {
                    return Err(about(io::Error::other("it is a FIFO, a socket or a device")));
                }
            }
        }
        found.insert(path, metadata);
        if bytes > max_bytes {
            return Err(io::Error::other(format!("a copy would pass the bound of {} MiB", max_bytes >> 20)));
        } else if found.len() > max_entries {
            return Err(io::Error::other(format!("a copy would pass the bound of {MAX_FILES} files")));
        }
    }
    Ok(found.into_iter().map(|(path, metadata)| Found { path, metadata }).collect())
}

/// Returns what is at `path`, without following a link there. It is `None` only where nothing is.
pub fn look_at(path: &str) -> io::Result<Option<Metadata>> {
    match fs::symlink_metadata(to_os(path)) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
        metadata => metadata.map(Some),
    }
}

fn is_filled_by_a_tool(directory: &str) -> bool {
    directories::is_generated(path::name(directory))
        || Path::new(&to_os(directory)).join("CACHEDIR.TAG").exists()
}

pub fn mode_of(metadata: &Metadata) -> u32 {
    metadata.permissions().mode() & 0o7777
}

impl Found {
    pub fn bytes(&self) -> u64 {
        if self.metadata.is_file() { self.metadata.len() } else { 0 }
    }

    /// Puts its contents among `objects`, and returns its row for a manifest.
    pub fn save(&self, objects: &Objects) -> io::Result<Item> {
        let (file, mode) = (to_os(&self.path), mode_of(&self.metadata));
        let content = if self.metadata.is_dir() {
            Content::Directory { mode }
        } else if self.metadata.is_symlink() {
            Content::Link { target: from_os(fs::read_link(file)?) }
        } else {
            let modified = self.metadata.modified()?.try_into().map_err(io::Error::other)?;
            Content::File { object: objects.add_file(file.as_ref())?, mode, modified }
        };
        Ok(Item { path: self.path.clone(), content })
    }
}
