//! Questions about repositories. A `repo` is the root of a working tree.

use std::rc::Rc;

use model::{Fact, History, path};

pub trait Git {
    /// Returns all that differs from the last commit at or below `path`, or in a directory that holds it.
    fn status(&self, repo: &str, path: &str) -> Fact<Rc<[Change]>>;

    /// Returns the status of the whole repository, for a caller that has no use for the rows in submodules.
    /// Those may be left out, which saves asking git about each.
    fn own_status(&self, repo: &str) -> Fact<Rc<[Change]>> {
        self.status(repo, repo)
    }

    /// Returns the tracked files at or below `path`.
    fn tracked(&self, repo: &str, path: &str) -> Fact<Rc<[String]>>;

    /// Returns the files at or below `path` that have a conflict in the index.
    fn unmerged(&self, repo: &str, path: &str) -> Fact<Rc<[String]>>;

    /// Returns one line per stash, newest first.
    fn stashes(&self, repo: &str) -> Fact<Vec<String>>;

    /// Returns one line (short hash and subject) per commit that `history` describes, newest first.
    fn unpushed(&self, repo: &str, history: &History) -> Fact<Vec<String>>;

    /// Reads the branches from the repository's files, so that a plain push spawns nothing.
    fn branches(&self, repo: &str) -> Fact<Branches>;

    /// Returns the repository's working trees, the main one first. It spawns nothing.
    fn worktrees(&self, repo: &str) -> Fact<Vec<String>>;

    /// Returns each setting of `SECTION.NAME` and `SECTION.*.NAME`, the one that wins last. It spawns nothing
    /// where there is none. `repo` may also be a directory that is no repository.
    fn git_settings(&self, repo: &str, section: &str, name: &str) -> Fact<Vec<Setting>>;

    /// Returns the commit that `revision` names, if any.
    fn commit(&self, repo: &str, revision: &str) -> Fact<Option<String>>;
}

/// One row of `git status`. An untracked or ignored directory is one row.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    pub path: String,
    pub state: State,
}

impl Change {
    /// Returns as much of it as lies at or below `file`, which is itself at, above or below it.
    pub fn part_at<'p>(&'p self, file: &'p str) -> &'p str {
        if path::within(file, &self.path) { file } else { &self.path }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    /// Added, modified, renamed or unmerged: in the index, in the working tree, or in both.
    Edited {
        staged: bool,
        unstaged: bool,
    },
    /// Deleted, which the last commit can undo.
    Deleted,
    Untracked,
    Ignored,
    /// A directory or a tracked file that git could not look at, and that may therefore hold anything.
    Unreadable,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Branches {
    /// `None` on a detached `HEAD`.
    pub current: Option<String>,
    /// What the remotes' `HEAD`s name.
    pub defaults: Vec<String>,
}

/// One value in git's configuration.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Setting {
    /// The middle of its key, such as the remote in `remote.origin.push`. It is empty where there is none.
    pub subsection: String,
    pub value: String,
}

impl Setting {
    /// Returns the setting of `key` to `value`, if that key is `SECTION.NAME` or `SECTION.*.NAME`.
    pub fn of(section: &str, name: &str, key: &str, value: &str) -> Option<Self> {
        let (first, rest) = key.split_once('.')?;
        let (subsection, last) = rest.rsplit_once('.').unwrap_or(("", rest));
        (first.eq_ignore_ascii_case(section) && last.eq_ignore_ascii_case(name))
            .then(|| Self { subsection: subsection.into(), value: value.into() })
    }
}
