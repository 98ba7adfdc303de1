//! The disk as one command finds it: the world's, with the call's earlier changes on top.

use std::collections::BTreeMap;

use model::Fact::{self, Known};
use model::value::FRESH;
use model::{known, path};
use world::{Entry, Files, Kind};

use super::conditions::PathCondition;
use super::overlay::{Change, Overlay};

#[derive(Clone, Copy)]
pub struct Disk<'d> {
    pub(super) files: &'d dyn Files,
    pub(super) overlay: &'d Overlay,
    pub(super) condition: PathCondition,
}

/// Where to look for what is at a path.
pub enum Source<'d> {
    World(String),
    Made(&'d Change),
    Nowhere,
}

impl<'d> Disk<'d> {
    pub(super) fn source(&self, file: &str) -> Source<'d> {
        for above in path::ancestors(file) {
            match self.overlay.at(above) {
                Some((Change::Gone, flag)) if self.condition.holds(*flag) => return Source::Nowhere,
                Some((Change::Copied { origin, .. }, _)) => {
                    return Source::World([origin, &file[above.len()..]].concat());
                }
                Some((Change::Gone, _)) | None => {}
                Some((change, _)) if above == file => return Source::Made(change),
                Some(_) => {}
            }
        }
        if file.contains(FRESH) { Source::Nowhere } else { Source::World(file.into()) }
    }

    pub fn entry(&self, file: &str) -> Fact<Option<Entry>> {
        if self.overlay.is_empty() {
            return self.files.entry(file);
        }
        let made = |kind, target| Known(Some(Entry { kind, size: 1, target, spelling: None }));
        match self.source(file) {
            Source::World(origin) if origin == file => self.files.entry(file),
            // What is copied may come from a step that cannot be seen, and then the old entry is the best guess.
            Source::World(origin) => match known!(self.files.entry(&origin)) {
                Some(entry) => Known(Some(Entry { spelling: None, ..entry })),
                None => self.files.entry(file),
            },
            Source::Made(Change::Directory) => made(Kind::Directory, None),
            Source::Made(Change::Link(target)) => made(Kind::Link, Some(target.clone())),
            Source::Made(_) => made(Kind::File, None),
            Source::Nowhere => Known(None),
        }
    }

    /// Returns whether nothing is at `file`. Where that is unknown, something may be.
    pub fn is_absent(&self, file: &str) -> bool {
        self.entry(file).is_certainly(|entry| entry.is_none())
    }

    /// Returns the names in a directory, with what they are. Anything that is no directory has none.
    pub fn children(&self, directory: &str) -> Fact<Vec<(String, Kind)>> {
        let mut children = Vec::new();
        let listed = match self.source(directory) {
            Source::World(origin) => Some(origin),
            Source::Made(_) => Some(directory.into()),
            Source::Nowhere => None,
        };
        if let Some(listed) = listed
            && known!(self.files.kind(&listed)) == Some(Kind::Directory)
        {
            children.extend(
                known!(self.files.list(&listed)).iter().map(|child| (child.name.clone(), child.kind)),
            );
        }
        let mut changed = BTreeMap::new();
        for (file, _) in
            self.overlay.below(directory).filter(|(file, _)| path::parent(file) == Some(directory))
        {
            changed.insert(path::name(file), known!(self.entry(file)));
        }
        children.retain(|(name, _)| !changed.contains_key(name.as_str()));
        children.extend(changed.into_iter().filter_map(|(name, entry)| Some((name.into(), entry?.kind))));
        Known(children)
    }

    /// Returns whether an earlier command that may have failed changes `file` or a directory above it.
    pub(super) fn is_doubtful(&self, file: &str) -> bool {
        path::ancestors(file)
            .filter_map(|above| self.overlay.at(above))
            .any(|(_, flag)| !self.condition.holds(*flag))
    }

    /// Returns the paths at or below `directory` that have certainly been moved away or deleted already.
    pub(super) fn gone_from(&self, directory: &str) -> Vec<String> {
        let changes = self.overlay.below(directory);
        let gone = changes
            .filter(|(_, (change, flag))| matches!(change, Change::Gone) && self.condition.holds(*flag));
        gone.map(|(file, _)| file.clone()).collect()
    }

    /// Returns whether the call itself has made the working tree that holds `directory`, inside `outer_repo`.
    pub fn in_fresh_repo(&self, directory: &str, outer_repo: Option<&str>) -> bool {
        let made =
            |above: &str| matches!(self.overlay.at(&path::join(above, ".git")), Some((Change::Directory, _)));
        path::ancestors(directory).take_while(|above| above.len() > outer_repo.map_or(0, str::len)).any(made)
    }
}
