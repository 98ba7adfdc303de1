//! Compares a copy with what is on the disk now.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use model::bytes::to_os;
use model::path;

use crate::commits;
use crate::manifest::{Commit, Content, Item, Manifest};
use crate::objects::Objects;
use crate::tree::{look_at, mode_of};
use crate::workspace::Workspace;

/// The parts of a copy that are not as they were saved, in the copy's order.
pub struct Missing<'c> {
    pub items: Vec<&'c Item>,
    pub commits: Vec<&'c Commit>,
}

impl<'c> Missing<'c> {
    pub fn of(machine: &dyn Workspace, copy: &'c Manifest) -> Self {
        let (mut items, mut links) = (Vec::new(), HashSet::new());
        for item in &copy.items {
            // What is seen through a link that has taken a directory's place is not in that directory.
            if path::ancestors(&item.path).any(|above| links.contains(above)) || !is_in_place(item) {
                links.extend(is_link(&item.path).then_some(item.path.as_str()));
                items.push(item);
            }
        }
        let commits = copy.commits.iter().filter(|commit| !commits::is_in_place(machine, commit)).collect();
        Self { items, commits }
    }

    pub fn is_empty(&self) -> bool {
        self.items.is_empty() && self.commits.is_empty()
    }
}

/// Returns whether the way to `file` now leads through a link. When it was saved, it did not.
pub fn is_diverted(file: &str) -> bool {
    path::ancestors(file).skip(1).any(is_link)
}

fn is_link(path: &str) -> bool {
    Path::new(&to_os(path)).is_symlink()
}

fn is_in_place(item: &Item) -> bool {
    let Ok(Some(now)) = look_at(&item.path) else { return false };
    let file = to_os(&item.path);
    match &item.content {
        Content::Directory { mode } => now.is_dir() && mode_of(&now) == *mode,
        Content::Link { target } => fs::read_link(file).is_ok_and(|now| now.as_os_str() == to_os(target)),
        Content::File { object, mode, .. } => {
            now.is_file()
                && mode_of(&now) == *mode
                && Objects::name_for(file.as_ref()).is_ok_and(|name| name == *object)
        }
    }
}
