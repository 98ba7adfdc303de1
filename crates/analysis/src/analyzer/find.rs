//! Runs a search against the disk.

use model::Fact::{self, Known};
use model::value::UNKNOWN;
use model::{directories, known, path};
use world::{Follow, Kind};

use super::glob::{MAX_MATCHES, MAX_NAMES};
use super::search::{Picked, Search};
use super::state::Analyzer;

/// Links are followed to this depth, which ends a loop of them.
const MAX_LINK_DEPTH: usize = 16;

impl Analyzer<'_> {
    /// Returns the paths that the numbered action of `search` may get.
    pub(super) fn found_by(&mut self, search: &Search, action: usize) -> Vec<String> {
        let cwd = std::mem::replace(&mut self.site.cwd, search.cwd.clone());
        let mut roots: Vec<String> = search.roots.iter().flat_map(|root| self.spread(root)).collect();
        roots.extend(self.may_be_none(&roots).then(|| ".".into()));
        let mut found = Vec::new();
        for root in &roots {
            match self.local(root, if search.follow_links { Follow::Link } else { Follow::No }) {
                Some(start) => found.extend(self.found_below(search, action, root, start)),
                None => found.push(path::join(root, &UNKNOWN.to_string())),
            }
        }
        self.site.cwd = cwd;
        found
    }

    /// Walks one root. A part that cannot be walked yields one value that stands for all that it holds.
    fn found_below(&mut self, search: &Search, action: usize, root: &str, start: String) -> Vec<String> {
        let mut unlisted = Vec::new();
        let mut found = match self.walk(search, action, root, start, &mut unlisted) {
            Known(found) => found,
            Fact::Unknown(cause) => {
                unlisted = vec![(root.into(), cause)];
                Vec::new()
            }
        };
        for (directory, cause) in unlisted {
            let name = self.unlisted(cause) + search.ending();
            found.push(path::join(&directory, &name));
            found.extend(self.notable_children(&directory).into_iter().filter_map(|(name, kind)| {
                let file = path::join(&directory, &name);
                search.visit(&file, kind, &|| Fact::unknown("it was not listed"), action).hit.then_some(file)
            }));
        }
        found
    }

    fn walk(
        &self,
        search: &Search,
        action: usize,
        root: &str,
        start: String,
        unlisted: &mut Vec<(String, model::Unknown)>,
    ) -> Fact<Vec<String>> {
        let disk = self.disk();
        let Some(entry) = known!(disk.entry(&start)) else { return Known(Vec::new()) };
        let (mut found, mut seen) = (Vec::new(), 0);
        let mut pending = vec![(root.to_owned(), start, entry.kind, 0)];
        while let Some((shown, mut real, mut kind, depth)) = pending.pop() {
            if kind == Kind::Link && search.follow_links && depth < MAX_LINK_DEPTH {
                real = self.resolve(&real, Follow::Link);
                kind = self.kind(&real).unwrap_or(kind);
            }
            let empty = || match kind {
                Kind::Directory => disk.children(&real).map(|children| children.is_empty()),
                _ => disk.entry(&real).map(|entry| entry.is_some_and(|entry| entry.size == 0)),
            };
            let picked = if depth >= search.depths.0 {
                search.visit(&shown, kind, &empty, action)
            } else {
                Picked::default()
            };
            // Nothing that is found in a tool's own directories can be anyone's loss.
            let is_tools_own = depth > 0
                && (directories::is_generated(path::name(&real)) || real.ends_with("/.git/objects"));
            if kind == Kind::Directory
                && !picked.pruned
                && !is_tools_own
                && depth < search.depths.1
                && !self.is_marked_cache(&real, depth)
            {
                match disk.children(&real) {
                    Known(children) => {
                        seen += children.len();
                        pending.extend(children.into_iter().rev().map(|(name, kind)| {
                            (path::join(&shown, &name), path::join(&real, &name), kind, depth + 1)
                        }));
                    }
                    Fact::Unknown(cause) if !self.can_reach(&cause) => {}
                    Fact::Unknown(cause) => unlisted.push((shown.clone(), cause)),
                }
            }
            found.extend(picked.hit.then_some(shown));
            if seen > MAX_NAMES || found.len() > MAX_MATCHES {
                return Fact::unknown("the search covers too many files");
            }
        }
        Known(found)
    }

    /// Returns whether `directory`, below a search's root, is a `target` that Cargo has marked as its cache.
    fn is_marked_cache(&self, directory: &str, depth: usize) -> bool {
        let tag = || self.disk().entry(&path::join(directory, "CACHEDIR.TAG"));
        depth > 0 && path::name(directory) == "target" && tag().is_certainly(|tag| tag.is_some())
    }
}
