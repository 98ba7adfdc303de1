//! What the pure crates may know about the machine.
//!
//! [`World`] is their only window. It is asked lazily, so an ordinary call costs a few `lstat`s and
//! spawns nothing. Any answer may be [`Unknown`], which callers must never read as "nothing there".
//!
//! Paths are absolute UTF-8 strings without a trailing slash. [`path`] has the few operations on
//! them, and [`fake`] is a world in memory for tests and rule examples.

mod facts;
pub mod fake;
pub mod path;

use std::rc::Rc;

pub use facts::*;

/// The machine, as one session sees it. A `repo` is the root of a working tree.
pub trait World {
    fn places(&self) -> &Places;

    /// The environment that the agent's shell inherits, as far as it can be seen.
    fn environment(&self) -> &[(String, String)];

    /// What is at `path`, without following a link in its last part.
    fn entry(&self, path: &str) -> Fact<Option<Entry>>;

    /// A folder's children, sorted by name. Unknown where it is huge, unreadable or holds a name
    /// that is not UTF-8.
    fn list(&self, folder: &str) -> Fact<Rc<[Child]>>;

    /// The text of a regular file. Unknown where it is over 1 MiB, or is a FIFO or a device.
    fn read(&self, path: &str) -> Fact<Rc<str>>;

    /// The first bytes of a regular file, enough to hold a `#!` line.
    fn head(&self, path: &str) -> Fact<Vec<u8>>;

    /// All that differs from the last commit at or below `path`, or in a folder that holds it.
    fn status(&self, repo: &str, path: &str) -> Fact<Rc<[Change]>>;

    /// The tracked files at or below `path`.
    fn tracked(&self, repo: &str, path: &str) -> Fact<Rc<[String]>>;

    /// One line per stash, newest first.
    fn stashes(&self, repo: &str) -> Fact<Vec<String>>;

    /// One line (short hash and subject) per commit that `history` describes, newest first.
    fn unpushed(&self, repo: &str, history: &History) -> Fact<Vec<String>>;

    /// Read from the repository's files, so that a plain push spawns nothing.
    fn branches(&self, repo: &str) -> Fact<Branches>;

    /// The repository's working trees, the main one first. Spawns nothing.
    fn worktrees(&self, repo: &str) -> Fact<Vec<String>>;

    /// What `git NAME` stands for, where it is an alias.
    fn git_alias(&self, repo: &str, name: &str) -> Fact<Option<String>>;

    /// The live processes that `query` matches.
    fn processes(&self, query: &ProcessQuery) -> Fact<Vec<Process>>;

    /// The secret files that earlier calls of this session wrote, and those that they copied a secret into. Sorted.
    fn written_secrets(&self) -> &[String];

    /// Whether an earlier call of this session wrote to `path`.
    fn was_written(&self, path: &str) -> bool;

    fn caller(&self) -> Caller;

    /// In seconds since 1970.
    fn now(&self) -> i64;

    /// The bytes left on the disk that holds `folder`.
    fn free_disk(&self, folder: &str) -> Fact<u64>;

    /// In bytes.
    fn used_swap(&self) -> Fact<u64>;

    /// What paid calls have cost, in `project` or else in all.
    fn spent(&self, project: Option<&str>) -> Fact<f64>;

    /// The accounts whose credential file the keeper found to hold another identity.
    fn mismatched_accounts(&self) -> Fact<Vec<String>>;

    fn keeper_has_telegram(&self) -> bool;

    /// What the tree that `check` is about holds now.
    fn snapshot(&self, check: &Check) -> Fact<Snapshot>;

    /// The last run of `check`, and the last risk that was accepted in its place.
    fn clearances(&self, check: &Check) -> Fact<Vec<Clearance>>;

    /// The commit that `revision` names, if any.
    fn commit(&self, repo: &str, revision: &str) -> Fact<Option<String>>;

    fn variable(&self, name: &str) -> Option<&str> {
        self.environment().iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    fn holds_copied_secret(&self, path: &str) -> bool {
        self.written_secrets().binary_search_by(|file| file.as_str().cmp(path)).is_ok()
    }

    /// The root of the innermost working tree that holds `path`, or is `path`.
    fn repo_of<'p>(&self, path: &'p str) -> Option<&'p str> {
        path::ancestors(path).find(|folder| matches!(self.entry(&path::join(folder, ".git")), Ok(Some(_))))
    }
}
