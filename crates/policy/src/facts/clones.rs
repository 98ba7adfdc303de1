//! Finds the repositories in a directory that is otherwise of no value, such as scratch or build output.

use model::Fact::{self, Known};
use model::{Loss, known, path};
use world::Kind;

use super::output::is_tools_own;
use super::view::Facts;

/// For one call, the search looks at this many names and repositories. Past either, what would be lost is unknown.
const MAX_NAMES: usize = 200_000;
const MAX_CLONES: usize = 64;
/// A tool that marks its directory as a cache owns all but the top of it, which may be huge.
const MAX_DEPTH_IN_CACHE: usize = 2;

/// Returns whether each child of `directory` is an installed package, which may be a clone that a person edits.
/// `pip install -e` puts those in `.venv/src`. Nothing deeper in such a directory is searched, as it may be huge.
pub(super) fn holds_packages(directory: &str) -> bool {
    let mut names = directory.split('/').skip_while(|name| !is_tools_own(name));
    matches!(names.next(), Some(".venv" | "node_modules"))
        && names.next().is_none_or(|group| group == "src" || group.starts_with('@'))
        && names.next().is_none()
}

impl Facts<'_> {
    /// Returns the work in the clones and worktrees that people keep among build output.
    pub(super) fn work_among_output(&self, output: &str) -> Fact<Vec<Loss>> {
        let name = path::name(output);
        if output.split('/').any(is_tools_own) && !holds_packages(output) {
            return Known(Vec::new());
        }
        // A build checks its dependencies out by their tags, and may patch them.
        let is_a_persons = |repo: &str| match name {
            "tmp" | "temp" => Known(true),
            _ if path::parent(repo).is_some_and(holds_packages) => Known(true),
            _ => self.world.branches(repo).map(|branches| branches.current.is_some()),
        };
        let mut work = known!(self.work_in_clones(output, is_a_persons));
        // As in scratch, a clone's `.git` is no loss by itself.
        work.retain(|loss| loss.path().is_none_or(|lost| path::name(lost) != ".git"));
        Known(work)
    }

    /// Returns the work in those repositories below `top` that `counts`.
    pub(super) fn work_in_clones(&self, top: &str, counts: impl Fn(&str) -> Fact<bool>) -> Fact<Vec<Loss>> {
        let mut work = Vec::new();
        for repo in known!(self.clones_below(top)) {
            if known!(counts(&repo)) {
                work.extend(known!(self.work_at(&repo, false)));
            }
        }
        Known(work)
    }

    fn clones_below(&self, top: &str) -> Fact<Vec<String>> {
        let is_directory = known!(self.world.kind(top)) == Some(Kind::Directory);
        let mut pending = Vec::from_iter(is_directory.then(|| (top.to_owned(), usize::MAX)));
        let mut clones = Vec::new();
        while let Some((directory, mut levels)) = pending.pop() {
            let (names, repositories) = self.memo.searched.get();
            if names > MAX_NAMES || repositories > MAX_CLONES {
                return Fact::unknown("there is too much to search for repositories");
            }
            let children = known!(self.world.list(&directory));
            let has = |name: &str| children.binary_search_by(|child| child.name.as_str().cmp(name)).is_ok();
            let is_clone = has(".git") && directory != top && !is_tools_own(path::name(&directory));
            self.memo.searched.set((names + children.len(), repositories + usize::from(is_clone)));
            if is_clone {
                clones.push(directory);
            } else {
                levels = if has("CACHEDIR.TAG") { levels.min(MAX_DEPTH_IN_CACHE) } else { levels };
                let among_packages = holds_packages(&directory);
                for child in children.iter().rev().filter(|child| levels > 0 && child.kind == Kind::Directory)
                {
                    let inner = path::join(&directory, &child.name);
                    let is_searched = match among_packages {
                        _ if holds_packages(&inner) => true,
                        _ if is_tools_own(&child.name) => false,
                        true => known!(self.world.exists(&path::join(&inner, ".git"))),
                        false => true,
                    };
                    pending.extend(is_searched.then_some((inner, levels - 1)));
                }
            }
        }
        Known(clones)
    }
}
