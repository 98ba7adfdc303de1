//! The disk as the call sees it: the world's, with the call's own earlier changes on top.

use std::collections::BTreeMap;

use shell::value::{self, FRESH, NAME};
use world::{Entry, Fact, Kind, path};

use super::Analyzer;
use crate::effect::Target;

/// As many links as Linux follows in one path.
const MOST_LINKS: usize = 40;

#[derive(Default)]
pub struct Disk {
    /// Each with the proof that it happened.
    changes: BTreeMap<String, (Change, u64)>,
    /// Files that a redirect has emptied, and whose command is still running.
    pub truncated: Vec<String>,
    pub fresh_names: usize,
}

#[derive(Clone, Debug)]
pub enum Change {
    /// `moved_from` is the world's file whose data this still holds, if it was edited after a move.
    File {
        data: String,
        moved_from: Option<String>,
    },
    Folder,
    Link(String),
    /// Holds what the world has at `origin`.
    Copied {
        origin: String,
        moved: bool,
    },
    Gone,
}

/// Whether a link in a path's last part is followed. A trailing slash always follows it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Follow {
    Link,
    No,
}

/// Where to look for what is at a path.
pub enum Source<'d> {
    World(String),
    Made(&'d Change),
    Nowhere,
}

impl Disk {
    /// The changes at or below `folder`.
    fn below<'d>(&'d self, folder: &'d str) -> impl Iterator<Item = (&'d String, &'d (Change, u64))> {
        let from = (std::ops::Bound::Included(folder), std::ops::Bound::Unbounded);
        let prefixed =
            self.changes.range::<str, _>(from).take_while(move |(file, _)| file.starts_with(folder));
        prefixed.filter(move |(file, _)| path::within(file, folder))
    }
}

impl Analyzer<'_> {
    /// `word` from the current folder, with `.` and `..` taken as text, as `cd` does.
    pub fn absolute(&self, word: &str) -> String {
        let joined = self.anchored(word);
        let mut parts: Vec<&str> = Vec::new();
        for (index, part) in joined.split('/').enumerate() {
            match (part, parts.last()) {
                ("" | ".", _) if index > 0 => {}
                ("..", Some(&"")) => {}
                ("..", Some(last)) if *last != "~" && *last != ".." && !last.contains(is_open) => {
                    parts.truncate(parts.len() - 1)
                }
                _ => parts.push(part),
            }
        }
        if parts == [""] { "/".into() } else { parts.join("/") }
    }

    fn anchored(&self, word: &str) -> String {
        let open = word.starts_with(|c| is_open(c) && c != NAME);
        let from_home = self.is_remote() && (word == "~" || word.starts_with("~/"));
        if word.starts_with('/') || open || from_home {
            word.into()
        } else {
            path::join(&self.site.cwd, word)
        }
    }

    pub fn target(&self, word: &str, follow: Follow) -> Target {
        let mut full = self.anchored(word);
        if let Some(place) = &self.elsewhere {
            let inside = self.absolute(word);
            let mounted =
                |(from, to): &(String, String)| Some(path::join(to, path::relative(&inside, from)?));
            match place.mounts.iter().find_map(mounted) {
                Some(outside) => full = outside,
                None => return Target::Remote(inside),
            }
        }
        let Some(hole) = full.find(is_open) else { return Target::Path(self.resolve(&full, follow)) };
        match full[..hole].rfind('/') {
            Some(slash) if !full[slash..].split('/').any(|part| part == "..") => {
                let folder = self.resolve(&full[..=slash], Follow::Link);
                let paths = self.candidates(&folder, &full[slash + 1..]);
                Target::Among { folder, paths }
            }
            _ => Target::Unbounded(full),
        }
    }

    /// The path on this machine that `word` certainly names.
    pub fn local(&self, word: &str, follow: Follow) -> Option<String> {
        if word.is_empty() || word.contains(is_open) {
            return None;
        }
        match self.target(word, follow) {
            Target::Path(file) => Some(file),
            _ => None,
        }
    }

    pub fn is_scratch(&self, word: &str) -> bool {
        self.local(word, Follow::Link)
            .is_some_and(|file| crate::folders::is_scratch(self.world.places(), &file))
    }

    /// Resolves an absolute path as the kernel would. What does not exist is taken as written.
    pub fn resolve(&self, absolute: &str, follow: Follow) -> String {
        let (mut done, mut pending, mut links) =
            (String::with_capacity(absolute.len()), absolute.to_owned(), 0);
        let (mut at, mut missing) = (0, false);
        while at < pending.len() {
            let end = pending[at..].find('/').map_or(pending.len(), |slash| at + slash);
            let (part, last) = (&pending[at..end], end == pending.len());
            let parent = done.len();
            at = end + 1;
            match part {
                "" | "." => continue,
                ".." => {
                    done.truncate(done.rfind('/').unwrap_or(0));
                    missing = false;
                    continue;
                }
                _ => done.extend(["/", part]),
            }
            let entry = if missing { None } else { self.entry(&done).ok().flatten() };
            missing = entry.is_none() && self.disk.changes.is_empty();
            match entry {
                Some(Entry { target: Some(target), .. })
                    if links < MOST_LINKS && (!last || follow == Follow::Link) =>
                {
                    done.truncate(if target.starts_with('/') { 0 } else { parent });
                    (pending, at, links) = ([&target, &pending[end..]].concat(), 0, links + 1);
                }
                Some(Entry { spelling: Some(name), .. }) => done.replace_range(parent + 1.., &name),
                _ => {}
            }
        }
        if done.is_empty() { "/".into() } else { done }
    }

    pub(super) fn source(&self, file: &str) -> Source<'_> {
        for above in path::ancestors(file) {
            match self.disk.changes.get(above) {
                Some((Change::Gone, proof)) if self.is_proven(*proof) => return Source::Nowhere,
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
        if self.disk.changes.is_empty() {
            return self.world.entry(file);
        }
        let made = |kind, target| Ok(Some(Entry { kind, size: 1, target, spelling: None }));
        match self.source(file) {
            Source::World(origin) if origin == file => self.world.entry(file),
            // What is copied may come from a step that cannot be seen, and then the old entry is the best guess.
            Source::World(origin) => match self.world.entry(&origin)? {
                Some(entry) => Ok(Some(Entry { spelling: None, ..entry })),
                None => self.world.entry(file),
            },
            Source::Made(Change::Folder) => made(Kind::Folder, None),
            Source::Made(Change::Link(target)) => made(Kind::Link, Some(target.clone())),
            Source::Made(_) => made(Kind::File, None),
            Source::Nowhere => Ok(None),
        }
    }

    /// What `word` names on this machine, following links.
    pub fn kind(&self, word: &str) -> Option<Kind> {
        Some(self.entry(&self.local(word, Follow::Link)?).ok()??.kind)
    }

    /// Like [`Self::kind`], but not for what an earlier command may have failed to make or may have removed.
    pub fn certain_kind(&self, word: &str) -> Option<Kind> {
        let file = self.local(word, Follow::Link)?;
        let doubtful = |above| self.disk.changes.get(above).is_some_and(|(_, proof)| !self.is_proven(*proof));
        if path::ancestors(&file).any(doubtful) { None } else { Some(self.entry(&file).ok()??.kind) }
    }

    /// The names in a folder, with what they are.
    pub fn children(&self, folder: &str) -> Fact<Vec<(String, Kind)>> {
        let mut children = match (self.source(folder), self.world.entry(folder)?) {
            (Source::World(origin), _) if origin != folder => {
                self.world.list(&origin).unwrap_or_default().to_vec()
            }
            (Source::Nowhere, _) => Vec::new(),
            (_, Some(Entry { kind: Kind::Folder, .. })) => self.world.list(folder)?.to_vec(),
            _ => Vec::new(),
        }
        .into_iter()
        .map(|child| (child.name, child.kind))
        .collect::<Vec<_>>();
        for (file, _) in self.disk.below(folder).filter(|(file, _)| path::parent(file) == Some(folder)) {
            children.retain(|(name, _)| name != path::name(file));
            children.extend(self.entry(file)?.map(|entry| (path::name(file).to_owned(), entry.kind)));
        }
        Ok(children)
    }

    pub(super) fn change(&mut self, file: &str, change: Change) {
        let proof = self.proof();
        if matches!(change, Change::Gone | Change::Copied { .. }) {
            let stale: Vec<String> = self.disk.below(file).map(|(file, _)| file.clone()).collect();
            stale.iter().for_each(|file| drop(self.disk.changes.remove(file)));
        }
        self.disk.changes.insert(file.into(), (change, proof));
    }

    /// Makes `to` hold what `from` holds, the call's own changes below it included.
    pub(super) fn duplicate(&mut self, from: &str, to: &str, moved: bool) {
        let copy = |change: &Change| match change {
            Change::Copied { origin, moved: was } => {
                Change::Copied { origin: origin.clone(), moved: moved && *was }
            }
            Change::File { data, moved_from } => {
                Change::File { data: data.clone(), moved_from: moved_from.clone().filter(|_| moved) }
            }
            change => change.clone(),
        };
        let mut top = match self.source(from) {
            Source::World(origin) => Change::Copied {
                moved: moved && (origin == from || self.moved_here(from).contains(&origin)),
                origin,
            },
            Source::Made(change) => copy(change),
            Source::Nowhere => Change::File { data: value::unknown(), moved_from: None },
        };
        if let Change::File { moved_from: moved_from @ None, .. } = &mut top {
            *moved_from = moved.then(|| from.to_owned());
        }
        let inner = self.disk.below(from).filter(|(file, _)| *file != from);
        let inner: Vec<_> =
            inner.map(|(file, (change, _))| ([to, &file[from.len()..]].concat(), copy(change))).collect();
        if moved {
            self.change(from, Change::Gone);
        }
        self.change(to, top);
        inner.into_iter().for_each(|(file, change)| self.change(&file, change));
    }

    /// The world's paths whose data the call has moved to `file` or below it.
    pub(super) fn moved_here(&self, file: &str) -> Vec<String> {
        let origin = |change: &Change| match change {
            Change::Copied { origin, moved: true } | Change::File { moved_from: Some(origin), .. } => {
                Some(origin.clone())
            }
            _ => None,
        };
        let above = path::ancestors(file).skip(1).find_map(|above| {
            Some([&origin(&self.disk.changes.get(above)?.0)?, &file[above.len()..]].concat())
        });
        self.disk.below(file).filter_map(|(_, (change, _))| origin(change)).chain(above).collect()
    }

    /// The paths at or below `folder` that have certainly been moved away or deleted already.
    pub(super) fn gone_from(&self, folder: &str) -> Vec<String> {
        let gone = self
            .disk
            .below(folder)
            .filter(|(_, (change, proof))| matches!(change, Change::Gone) && self.is_proven(*proof));
        gone.map(|(file, _)| file.clone()).collect()
    }

    /// What this call has changed below `folder`, and the secrets that earlier calls have written there.
    pub fn written_below(&self, folder: &str) -> Vec<String> {
        let earlier = self.world.written_secrets().iter().filter(|file| path::within(file, folder));
        self.disk.below(folder).map(|(file, _)| file).chain(earlier).cloned().collect()
    }

    /// Whether the call itself has made the working tree that holds `folder`.
    pub fn in_fresh_repo(&self, folder: &str) -> bool {
        let known = self.world.repo_of(folder).map_or(0, str::len);
        let made = |above: &str| {
            matches!(self.disk.changes.get(&path::join(above, ".git")), Some((Change::Folder, _)))
        };
        path::ancestors(folder).take_while(|above| above.len() > known).any(made)
    }
}

/// A hole that leaves open which path is meant. A fresh name means one path, if an unknown one.
pub fn is_open(c: char) -> bool {
    value::is_hole(c) && c != FRESH && c != value::JOB
}
