//! Decides how much of a working tree to look at for a question, and keeps what was seen.
//!
//! A question about one path does not wait for the rest of the repository, its submodules or its large
//! files. Questions about many paths share one look at everything.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;
use std::thread;
use std::time::Instant;

use model::bytes::to_os;
use model::{Unknown, path};
use world::{Cache, Change, State};

use crate::budget::Budget;
use crate::installation::Installation;
use crate::repo::Repo;
use crate::tree::{LargeFiles, Tree};

/// An index of about 10,000 files. Above it, even one top-level directory may be slow to look at.
const LARGE_INDEX: u64 = 1 << 20;
/// After this many narrow looks at a repository, one look at all of it is cheaper.
const MAX_NARROW_LOOKS: usize = 3;
/// Where a wide look has run out of time, single paths are tried until there have been this many looks.
const MAX_LOOKS: usize = 16;
/// About what git hashes in a second.
const MAX_LARGE_BYTES: u64 = 256 << 20;
const MAX_THREADS: usize = 4;

/// One look at the part of a working tree that lies at or below `scope`.
struct Look {
    scope: String,
    tree: Result<Rc<Tree>, Unknown>,
    timed_out: bool,
}

pub struct WorkingTrees {
    installation: Arc<Installation>,
    pub budget: Budget,
    repos: Cache<String, Arc<Repo>>,
    /// By the repository's root.
    looks: RefCell<HashMap<String, Vec<Look>>>,
    large_files: Cache<String, Vec<Change>>,
    large_bytes_read: Cell<u64>,
}

impl WorkingTrees {
    pub fn new(installation: Installation) -> Self {
        Self {
            installation: Arc::new(installation),
            budget: Budget::default(),
            repos: Cache::default(),
            looks: RefCell::default(),
            large_files: Cache::default(),
            large_bytes_read: Cell::default(),
        }
    }

    pub fn repo(&self, root: &str) -> Arc<Repo> {
        self.repos.get(root, || Arc::new(Repo::new(root, &self.installation)))
    }

    /// Returns the changes at `path`, without those in submodules.
    pub fn own_changes(&self, root: &str, path: &str) -> Result<Vec<Change>, Unknown> {
        let tree = self.tree(root, path)?;
        let mut changes = tree.changes_at(path);
        for (file, size) in tree.unread.iter().filter(|(file, _)| path::within(file, path)) {
            changes.extend(self.large_file(root, file, *size));
        }
        Ok(changes)
    }

    /// Returns the changes at `path`, those in submodules included, sorted by path.
    pub fn changes(&self, root: &str, path: &str) -> Result<Vec<Change>, Unknown> {
        let (tree, mut changes) = (self.tree(root, path)?, self.own_changes(root, path)?);
        let below: Vec<&str> =
            tree.submodules.iter().map(String::as_str).filter(|it| path::within(it, path)).collect();
        self.look_at_all(&below);
        for submodule in below {
            changes.extend(self.changes(submodule, submodule)?);
        }
        if let Some(above) = tree.submodules.iter().find(|it| *it != path && path::within(path, it)) {
            changes.extend(self.changes(above, path)?);
        }
        changes.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(changes)
    }

    /// Returns a part of the working tree that holds `path`.
    pub fn tree(&self, root: &str, path: &str) -> Result<Rc<Tree>, Unknown> {
        if !path::within(path, root) {
            return Err(Unknown::new(format!("{path} is outside {root}")));
        }
        let scope = {
            let looks = self.looks.borrow();
            let looks = looks.get(root).map_or(&[][..], Vec::as_slice);
            let covering = || looks.iter().filter(|look| path::within(path, &look.scope));
            let can_narrow = |look: &Look| look.timed_out && look.scope != path && looks.len() < MAX_LOOKS;
            let final_look =
                covering().find(|look| look.tree.is_ok()).or(covering().find(|look| !can_narrow(look)));
            match final_look {
                Some(look) => return look.tree.clone(),
                None if covering().next().is_some() => path,
                None if looks.len() < MAX_NARROW_LOOKS => narrow_scope(&self.repo(root), path),
                None => root,
            }
        };
        let repo = self.repo(root);
        let seen = self.budget.spend(|deadline| look(&repo, scope, deadline));
        self.keep(root, scope, seen);
        // The new look either answers, or has run out of time and is followed by a narrower one.
        self.tree(root, path)
    }

    fn keep(&self, root: &str, scope: &str, (tree, timed_out): Seen) {
        let look = Look { scope: scope.into(), tree: tree.map(Rc::new), timed_out };
        self.looks.borrow_mut().entry(root.into()).or_default().push(look);
    }

    /// Looks at several whole repositories side by side, in the time of one question.
    fn look_at_all(&self, roots: &[&str]) {
        let is_seen = |root: &str| {
            self.looks.borrow().get(root).is_some_and(|all| all.iter().any(|it| it.scope == root))
        };
        let repos: Vec<Arc<Repo>> =
            roots.iter().filter(|root| !is_seen(root)).map(|root| self.repo(root)).collect();
        if repos.len() < 2 {
            return;
        }
        self.budget.spend(|deadline| {
            thread::scope(|threads| {
                let start = |share| {
                    thread::Builder::new().spawn_scoped(threads, move || look_at_each(share, deadline))
                };
                // The share of a thread that fails is looked at later, one by one.
                let workers: Vec<_> =
                    repos.chunks(repos.len().div_ceil(MAX_THREADS)).flat_map(start).collect();
                for (repo, seen) in workers.into_iter().flat_map(|worker| worker.join()).flatten() {
                    self.keep(&repo.root, &repo.root, seen);
                }
            });
        });
    }

    /// Returns the changes to a large file whose times have changed. One that cannot be read in time counts
    /// as edited, which makes only the calls that would lose it ask.
    fn large_file(&self, root: &str, file: &str, size: u64) -> Vec<Change> {
        self.large_files.get(file, || {
            let total = self.large_bytes_read.get() + size;
            if total <= MAX_LARGE_BYTES {
                self.large_bytes_read.set(total);
                let repo = self.repo(root);
                if let Ok(tree) =
                    self.budget.spend(|deadline| Tree::read(&repo, file, LargeFiles::Read, deadline))
                {
                    return tree.changes_at(file);
                }
            }
            vec![Change { path: file.into(), state: State::Edited { staged: true, unstaged: true } }]
        })
    }
}

/// A part of a working tree, and whether the time ran out.
type Seen = (Result<Tree, Unknown>, bool);

fn look_at_each(repos: &[Arc<Repo>], deadline: Instant) -> Vec<(&Repo, Seen)> {
    repos.iter().map(|repo| (&**repo, look(repo, &repo.root, deadline))).collect()
}

fn look(repo: &Repo, scope: &str, deadline: Instant) -> Seen {
    let tree = match Instant::now() < deadline {
        true => Tree::read(repo, scope, LargeFiles::LeaveOut, deadline),
        false => Err(Unknown::new(format!("git ran out of time before it reached {scope}"))),
    };
    (tree, Instant::now() >= deadline)
}

/// Returns the top-level file or directory that holds `path`, for which git gives the same rows as for the
/// whole tree. In a large repository it returns `path` itself.
fn narrow_scope<'p>(repo: &Repo, path: &'p str) -> &'p str {
    let index = std::fs::metadata(to_os(&path::join(&repo.directories.own, "index")));
    if index.is_ok_and(|index| index.len() > LARGE_INDEX) {
        return path;
    }
    path::ancestors(path).find(|above| path::parent(above) == Some(&repo.root)).unwrap_or(path)
}
