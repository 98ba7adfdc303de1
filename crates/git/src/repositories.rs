//! The answers about each repository, each worked out once.

use std::rc::Rc;

use model::directories::Places;
use model::{History, Unknown, path};
use world::{Branches, Cache, Change, Setting, State, World};

use crate::index::Entry;
use crate::installation::Installation;
use crate::layout;
use crate::working_trees::WorkingTrees;

const MAX_COMMITS: usize = 10_000;

/// Each answer is kept by its repository and the rest of its question.
pub struct Repositories {
    trees: WorkingTrees,
    stashes: Cache<String, Result<Vec<String>, Unknown>>,
    unpushed: Cache<(String, History), Result<Vec<String>, Unknown>>,
    branches: Cache<String, Result<Branches, Unknown>>,
    worktrees: Cache<String, Result<Vec<String>, Unknown>>,
}

/// A working tree, as its last commit and the paths that this does not speak for.
pub struct Contents {
    pub commit: Option<String>,
    /// Git's hash of that commit's files.
    pub tree: Option<String>,
    /// Tracked, and changed or deleted.
    pub edited: Vec<String>,
    /// Untracked files, and the repositories within it.
    pub others: Vec<String>,
}

impl Repositories {
    pub fn new(places: &Places, environment: &[(String, String)]) -> Self {
        Self {
            trees: WorkingTrees::new(Installation::new(places, environment)),
            stashes: Cache::default(),
            unpushed: Cache::default(),
            branches: Cache::default(),
            worktrees: Cache::default(),
        }
    }

    /// Returns a `git` that runs nothing else, whatever the repository's configuration says.
    pub fn command(&self, root: &str, arguments: &[&str]) -> Result<std::process::Command, Unknown> {
        Ok(self.trees.repo(root).git()?.with(arguments).git)
    }

    fn run(&self, root: &str, arguments: &[&str]) -> Result<String, Unknown> {
        self.trees.budget.spend(|deadline| self.trees.repo(root).run(arguments, deadline))
    }

    /// Returns the hashes of the commit that `revision` names, and of its files.
    pub fn commit(&self, root: &str, revision: &str) -> Result<Option<(String, String)>, Unknown> {
        let revision = format!("{revision}^{{commit}}");
        let lines =
            self.log(root, &["-1", "--format=%H %T", "--ignore-missing", "--end-of-options", &revision])?;
        Ok(lines
            .first()
            .and_then(|line| line.split_once(' '))
            .map(|(commit, tree)| (commit.into(), tree.into())))
    }

    pub fn contents(&self, root: &str) -> Result<Contents, Unknown> {
        let working_tree = self.trees.tree(root, root)?;
        let (changes, mut others) = (self.trees.own_changes(root, root)?, working_tree.submodules.clone());
        if changes.iter().any(|change| change.state == State::Untracked) {
            let names = self.run(root, &["ls-files", "-z", "--others", "--exclude-standard"])?;
            others.extend(
                names.split_terminator('\0').map(|name| path::join(root, name.trim_end_matches('/'))),
            );
        }
        let edits = changes.iter().filter(|change| match change.state {
            State::Untracked | State::Ignored => false,
            State::Unreadable => working_tree.index.entries_at(&change.path).next().is_some(),
            State::Edited { .. } | State::Deleted => true,
        });
        let (commit, tree) = self.commit(root, "HEAD")?.unzip();
        Ok(Contents { commit, tree, edited: edits.map(|change| change.path.clone()).collect(), others })
    }

    pub fn status(&self, root: &str, path: &str) -> Result<Rc<[Change]>, Unknown> {
        match part_within(root, path) {
            Some(path) => Ok(self.trees.changes(root, path)?.into()),
            None => Ok([].into()),
        }
    }

    pub fn own_status(&self, root: &str) -> Result<Rc<[Change]>, Unknown> {
        Ok(self.trees.own_changes(root, root)?.into())
    }

    pub fn tracked(&self, root: &str, path: &str) -> Result<Rc<[String]>, Unknown> {
        self.indexed(root, path, |_| true)
    }

    pub fn unmerged(&self, root: &str, path: &str) -> Result<Rc<[String]>, Unknown> {
        self.indexed(root, path, |entry| entry.is_unmerged())
    }

    fn indexed(&self, root: &str, path: &str, wanted: fn(&Entry) -> bool) -> Result<Rc<[String]>, Unknown> {
        match part_within(root, path) {
            Some(path) => Ok(self.trees.tree(root, path)?.tracked_at(path, wanted).into()),
            None => Ok([].into()),
        }
    }

    pub fn stashes(&self, root: &str) -> Result<Vec<String>, Unknown> {
        // A pattern, unlike the name, is no error where nothing is stashed.
        self.stashes
            .get(root, || self.log(root, &["--format=%gd: %gs", "--walk-reflogs", "--glob=refs/stas[h]"]))
    }

    pub fn unpushed(&self, root: &str, history: &History) -> Result<Vec<String>, Unknown> {
        self.unpushed.get(&(root.into(), history.clone()), || {
            let revisions = revisions(history)?;
            let limit = format!("--max-count={}", MAX_COMMITS + 1);
            let mut arguments = vec!["--format=%h %s", "--date-order", &limit, "--ignore-missing"];
            arguments.extend(revisions.iter().map(String::as_str));
            let commits = self.log(root, &arguments)?;
            if commits.len() > MAX_COMMITS {
                return Err(Unknown::new(format!(
                    "{root} has over {MAX_COMMITS} commits that exist nowhere else"
                )));
            }
            Ok(commits)
        })
    }

    fn log(&self, root: &str, arguments: &[&str]) -> Result<Vec<String>, Unknown> {
        let output = self.run(root, &[&["log", "--no-show-signature"], arguments, &["--"]].concat())?;
        Ok(output.lines().map(String::from).collect())
    }

    pub fn branches(&self, root: &str, world: &dyn World) -> Result<Branches, Unknown> {
        self.branches.get(root, || {
            self.trees.budget.spend(|deadline| layout::branches(&self.trees.repo(root), world, deadline))
        })
    }

    pub fn worktrees(&self, root: &str, world: &dyn World) -> Result<Vec<String>, Unknown> {
        self.worktrees.get(root, || layout::worktrees(root, world))
    }

    pub fn settings(&self, root: &str, section: &str, name: &str) -> Result<Vec<Setting>, Unknown> {
        self.trees.budget.spend(|deadline| self.trees.repo(root).settings(section, name, deadline))
    }
}

/// Returns as much of `path` as lies in the working tree at `root`.
fn part_within<'p>(root: &'p str, path: &'p str) -> Option<&'p str> {
    path::within(path, root).then_some(path).or(path::within(root, path).then_some(root))
}

fn revisions(history: &History) -> Result<Vec<String>, Unknown> {
    let History::OnlyOn { branch, kept } = history else {
        return Ok(["--branches", "HEAD", "--not", "--remotes"].map(String::from).into());
    };
    let mut revisions = Vec::from_iter(kept.iter().map(|kept| format!("^{kept}")));
    match branch {
        Some(branch) if branch == "-" || branch.contains("@{") || branch.contains("..") => {
            return Err(Unknown::new(format!("{branch} is not the plain name of a branch")));
        }
        Some(branch) => {
            revisions.extend([format!("refs/heads/{branch}"), "--not".into(), format!("--exclude={branch}")]);
        }
        None => revisions.extend(["HEAD".into(), "--not".into()]),
    }
    revisions.extend(["--branches", "--tags", "--remotes"].map(String::from));
    Ok(revisions)
}
