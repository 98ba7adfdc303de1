//! The answers about each repository, each worked out once.

use std::rc::Rc;

use model::{History, Unknown, path};
use world::{Branches, Change, State, World};

use crate::layout;
use crate::run::Repo;
use crate::tree::Tree;
use world::Cache;

const MAX_COMMITS: &str = "--max-count=10000";

/// Each answer is kept by its repository and the rest of its question.
pub struct Repositories {
    home: String,
    repos: Cache<String, Rc<Repo>>,
    trees: Cache<(String, String), Result<Rc<Tree>, Unknown>>,
    stashes: Cache<String, Result<Vec<String>, Unknown>>,
    unpushed: Cache<(String, History), Result<Vec<String>, Unknown>>,
    branches: Cache<String, Result<Branches, Unknown>>,
    worktrees: Cache<String, Result<Vec<String>, Unknown>>,
    aliases: Cache<String, Result<Rc<str>, Unknown>>,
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
    pub fn new(home: &str) -> Self {
        Self {
            home: home.into(),
            repos: Cache::default(),
            trees: Cache::default(),
            stashes: Cache::default(),
            unpushed: Cache::default(),
            branches: Cache::default(),
            worktrees: Cache::default(),
            aliases: Cache::default(),
        }
    }

    fn repo(&self, root: &str) -> Rc<Repo> {
        self.repos.get(root, || Rc::new(Repo::new(root, &self.home)))
    }

    pub fn command(&self, root: &str, arguments: &[&str]) -> Result<std::process::Command, Unknown> {
        Ok(self.repo(root).query(arguments)?.git)
    }

    /// The hashes of the commit that `revision` names, and of its files.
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
        let repo = self.repo(root);
        let tree = Tree::read(&repo, root)?;
        let (changes, mut others) = (tree.changes_at(root), tree.submodules());
        if changes.iter().any(|change| change.state == State::Untracked) {
            let names = repo.run(&["ls-files", "-z", "--others", "--exclude-standard"])?;
            others.extend(
                names.split_terminator('\0').map(|name| path::join(root, name.trim_end_matches('/'))),
            );
        }
        let edits =
            changes.iter().filter(|change| !matches!(change.state, State::Untracked | State::Ignored));
        let (commit, tree) = self.commit(root, "HEAD")?.unzip();
        Ok(Contents { commit, tree, edited: edits.map(|change| change.path.clone()).collect(), others })
    }

    /// The part of the working tree that is looked at to answer for `path`.
    fn tree(&self, root: &str, path: &str) -> Result<Rc<Tree>, Unknown> {
        let repo = self.repo(root);
        let scope = repo.scope_for(path);
        self.trees.get(&(root.into(), scope.into()), || {
            let mut tree = Tree::read(&repo, scope)?;
            for submodule in tree.submodules() {
                tree.absorb(&*self.tree(&submodule, &submodule)?);
            }
            Ok(Rc::new(tree))
        })
    }

    pub fn status(&self, root: &str, path: &str) -> Result<Rc<[Change]>, Unknown> {
        Ok(self.tree(root, path)?.changes_at(path))
    }

    pub fn tracked(&self, root: &str, path: &str) -> Result<Rc<[String]>, Unknown> {
        Ok(self.tree(root, path)?.tracked_at(path))
    }

    pub fn stashes(&self, root: &str) -> Result<Vec<String>, Unknown> {
        // A pattern, unlike the name, is no error where nothing is stashed.
        self.stashes
            .get(root, || self.log(root, &["--format=%gd: %gs", "--walk-reflogs", "--glob=refs/stas[h]"]))
    }

    pub fn unpushed(&self, root: &str, history: &History) -> Result<Vec<String>, Unknown> {
        self.unpushed.get(&(root.into(), history.clone()), || {
            let revisions = revisions(history)?;
            let options = ["--format=%h %s", "--date-order", MAX_COMMITS, "--ignore-missing"];
            self.log(
                root,
                &options.into_iter().chain(revisions.iter().map(String::as_str)).collect::<Vec<_>>(),
            )
        })
    }

    fn log(&self, root: &str, arguments: &[&str]) -> Result<Vec<String>, Unknown> {
        let output = self.repo(root).run(&[&["log", "--no-show-signature"], arguments, &["--"]].concat())?;
        Ok(output.lines().map(String::from).collect())
    }

    pub fn branches(&self, root: &str, world: &dyn World) -> Result<Branches, Unknown> {
        self.branches.get(root, || layout::branches(&self.repo(root), world))
    }

    pub fn worktrees(&self, root: &str, world: &dyn World) -> Result<Vec<String>, Unknown> {
        self.worktrees.get(root, || layout::worktrees(root, world))
    }

    pub fn alias(&self, root: &str, name: &str) -> Result<Option<String>, Unknown> {
        let aliases = self.aliases.get(root, || self.repo(root).settings("alias").map(Rc::from))?;
        let mut aliases =
            aliases.split('\0').filter_map(|setting| setting.strip_prefix("alias.")?.split_once('\n'));
        // The last setting wins.
        Ok(aliases.rfind(|(alias, _)| alias.eq_ignore_ascii_case(name)).map(|(_, meaning)| meaning.into()))
    }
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
