//! Files, directories and links on their way into a copy and back.

use std::collections::BTreeMap;
use std::fs::{self, File, Metadata, Permissions};
use std::io;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use jiff::Timestamp;
use model::path;
use serde::{Deserialize, Serialize};

use super::Objects;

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

/// What a [`survey`] came across.
pub struct Found {
    pub path: String,
    pub metadata: Metadata,
}

/// The files, directories and links at and below `roots`, each directory before what it holds. Links are not
/// followed. Below a root, directories that only a tool fills are left out. It fails past either bound.
pub fn survey<'r>(
    roots: impl IntoIterator<Item = &'r str>,
    most_bytes: u64,
    most_entries: usize,
) -> io::Result<Vec<Found>> {
    let mut open: Vec<(String, bool)> = roots.into_iter().map(|root| (root.into(), true)).collect();
    let (mut found, mut bytes) = (BTreeMap::new(), 0);
    while let Some((path, is_root)) = open.pop() {
        let about = |error: io::Error| io::Error::new(error.kind(), format!("{path}: {error}"));
        let metadata = match fs::symlink_metadata(&path) {
            Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
                continue;
            }
            metadata => metadata.map_err(about)?,
        };
        if found.contains_key(&path) || (metadata.is_dir() && !is_root && is_remade(&path)) {
            continue;
        }
        if metadata.is_dir() {
            for child in fs::read_dir(&path).map_err(about)? {
                open.push((path::join(&path, &text(child?.file_name()).map_err(about)?), false));
            }
        } else if metadata.is_file() {
            rustix::fs::access(&path, rustix::fs::Access::READ_OK).map_err(|error| about(error.into()))?;
            bytes += metadata.len();
        } else if !metadata.is_symlink() {
            continue;
        }
        found.insert(path, metadata);
        if bytes > most_bytes {
            return Err(io::Error::other(format!("a copy would pass the bound of {} MiB", most_bytes >> 20)));
        } else if found.len() > most_entries {
            return Err(io::Error::other(format!("a copy would pass the bound of {most_entries} files")));
        }
    }
    Ok(found.into_iter().map(|(path, metadata)| Found { path, metadata }).collect())
}

fn is_remade(directory: &str) -> bool {
    model::directories::is_generated(path::name(directory))
        || Path::new(directory).join("CACHEDIR.TAG").exists()
}

fn text(name: std::ffi::OsString) -> io::Result<String> {
    name.into_string().map_err(|_| io::Error::other("it holds a name that is not UTF-8"))
}

fn mode_of(metadata: &Metadata) -> u32 {
    metadata.permissions().mode() & 0o7777
}

impl Found {
    pub fn bytes(&self) -> u64 {
        if self.metadata.is_file() { self.metadata.len() } else { 0 }
    }

    pub fn save(&self, objects: &Objects) -> io::Result<Item> {
        let (file, mode) = (Path::new(&self.path), mode_of(&self.metadata));
        let content = if self.metadata.is_dir() {
            Content::Directory { mode }
        } else if self.metadata.is_symlink() {
            Content::Link { target: text(fs::read_link(file)?.into())? }
        } else {
            let modified = self.metadata.modified()?.try_into().map_err(io::Error::other)?;
            Content::File { object: objects.add_file(file)?, mode, modified }
        };
        Ok(Item { path: self.path.clone(), content })
    }
}

impl Item {
    /// Whether the disk has it as it was saved.
    pub fn is_in_place(&self) -> bool {
        let Ok(now) = fs::symlink_metadata(&self.path) else { return false };
        match &self.content {
            Content::Directory { mode } => now.is_dir() && mode_of(&now) == *mode,
            Content::Link { target } => {
                fs::read_link(&self.path).is_ok_and(|now| now.as_os_str() == target.as_str())
            }
            Content::File { object, mode, .. } => {
                now.is_file()
                    && mode_of(&now) == *mode
                    && Objects::name_for(self.path.as_ref()).is_ok_and(|name| name == *object)
            }
        }
    }

    /// Whether [`Item::put_back`] would take away what is there now.
    pub fn displaces(&self) -> bool {
        let is_directory = matches!(self.content, Content::Directory { .. });
        fs::symlink_metadata(&self.path).is_ok_and(|now| !(is_directory && now.is_dir()))
    }

    /// Puts it in place of whatever is there. A directory stays private and writable until [`Item::close`].
    pub fn put_back(&self, objects: &Objects) -> io::Result<()> {
        let file = Path::new(&self.path);
        let directory = file.parent().ok_or_else(|| io::Error::other("no folder holds it"))?;
        fs::create_dir_all(directory)?;
        let clear = || match fs::symlink_metadata(file) {
            Ok(now) if now.is_dir() && self.displaces() => fs::remove_dir_all(file),
            Ok(now) if !now.is_dir() && !matches!(self.content, Content::File { .. }) => {
                fs::remove_file(file)
            }
            _ => Ok(()),
        };
        match &self.content {
            Content::Directory { .. } => {
                clear()?;
                fs::create_dir_all(file)?;
                fs::set_permissions(file, Permissions::from_mode(0o700))
            }
            Content::Link { target } => clear().and_then(|()| symlink(target, file)),
            // Its time is left as now, so that builds notice. Only a deleted file gets its old one.
            Content::File { object, mode, modified } => {
                let draft = objects.draft_in(directory, object)?;
                let opened = File::open(&draft)?;
                let modified = if self.displaces() { Timestamp::now() } else { *modified };
                opened.set_modified(modified.try_into().map_err(io::Error::other)?)?;
                opened.set_permissions(Permissions::from_mode(*mode))?;
                clear()?;
                Ok(draft.persist(file)?)
            }
        }
    }

    /// Gives a directory its mode, once it has been filled.
    pub fn close(&self) -> io::Result<()> {
        match self.content {
            Content::Directory { mode } => fs::set_permissions(&self.path, Permissions::from_mode(mode)),
            _ => Ok(()),
        }
    }
}
