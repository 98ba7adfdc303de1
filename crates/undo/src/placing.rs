//! Puts one saved item back on the disk.

use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use model::bytes::to_os;

use crate::displaced::Displaced;
use crate::draft::Draft;
use crate::manifest::{Content, Item};
use crate::objects::Objects;

/// The mode of a directory while it is being filled.
const PRIVATE: u32 = 0o700;

/// Puts `item` of the copy `id` in the place of `displaced`, and fails if anything else is there.
///
/// A directory stays private and writable until [`close`].
pub fn put_back(item: &Item, displaced: &Displaced, objects: &Objects, id: &str) -> io::Result<()> {
    let path = to_os(&item.path);
    let path = Path::new(&path);
    let directory = path.parent().ok_or_else(|| io::Error::other("no directory holds it"))?;
    fs::create_dir_all(directory)?;
    match &item.content {
        Content::Directory { .. } => {
            displaced.remove()?;
            if !path.symlink_metadata().is_ok_and(|now| now.is_dir()) {
                fs::create_dir(path)?;
            }
            fs::set_permissions(path, Permissions::from_mode(PRIVATE))
        }
        Content::Link { target } => {
            displaced.remove()?;
            symlink(to_os(target), path)
        }
        Content::File { object, mode, modified } => {
            let mut draft = Draft::new(directory, id)?;
            io::copy(&mut File::open(objects.checked(object)?)?, &mut draft.file)?;
            // Only a deleted file gets its old time back. A replaced one is new, so that builds notice.
            if displaced.found.is_empty() {
                draft.file.set_modified((*modified).try_into().map_err(io::Error::other)?)?;
            }
            draft.file.set_permissions(Permissions::from_mode(*mode))?;
            displaced.remove()?;
            draft.link_as(path)
        }
    }
}

/// Gives a directory its saved mode, once it has been filled.
pub fn close(item: &Item) -> io::Result<()> {
    match item.content {
        Content::Directory { mode } => fs::set_permissions(to_os(&item.path), Permissions::from_mode(mode)),
        _ => Ok(()),
    }
}

/// Returns whether `item` is a directory whose saved mode keeps its owner from filling it.
pub fn is_read_only(item: &Item) -> bool {
    matches!(item.content, Content::Directory { mode } if mode & PRIVATE != PRIVATE)
}
