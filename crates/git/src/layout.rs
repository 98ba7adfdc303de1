//! What can be read from a repository's files without starting `git`.

use std::fs;

use model::known;
use model::{Unknown, path};
use world::{Branches, Kind, World};

use super::run::Repo;

/// The directories in which git keeps a working tree's state.
pub struct Directories {
    /// This working tree's own: `HEAD` and the index.
    pub own: String,
    /// What all of the repository's working trees share.
    pub common: String,
}

impl Directories {
    pub fn of(root: &str) -> Self {
        let dot_git = path::join(root, ".git");
        match pointer(root, ".git", "gitdir: ") {
            Some(own) => Self { common: pointer(&own, "commondir", "").unwrap_or_else(|| own.clone()), own },
            None => Self {
                common: pointer(&dot_git, "commondir", "").unwrap_or_else(|| dot_git.clone()),
                own: dot_git,
            },
        }
    }
}

/// The path that the file `name` in `directory` holds after `prefix`.
fn pointer(directory: &str, name: &str, prefix: &str) -> Option<String> {
    let text =
        String::from_utf8(store::files::read(path::join(directory, name).as_ref(), 1 << 16).ok()??).ok()?;
    let target = text.strip_prefix(prefix)?.trim_end_matches(['\n', '\r']);
    Some(if target.starts_with('/') { target.into() } else { path::join(directory, target) })
}

/// The children of a directory that git makes only once it has something to put in it.
fn directories_in(directory: &str, world: &dyn World) -> Result<Vec<String>, Unknown> {
    if known!(world.entry(directory)).is_none() {
        return Ok(Vec::new());
    }
    let children = known!(world.list(directory));
    Ok(children
        .iter()
        .filter(|child| child.kind == Kind::Directory)
        .map(|child| child.name.clone())
        .collect())
}

pub fn branches(repo: &Repo, world: &dyn World) -> Result<Branches, Unknown> {
    let head = known!(world.read(&path::join(&repo.directories.own, "HEAD")));
    let current = head.trim_end().strip_prefix("ref: refs/heads/");
    if current == Some(".invalid") {
        return branches_in_reftable(repo);
    }
    let remotes = path::join(&repo.directories.common, "refs/remotes");
    let default = |remote: &String| {
        let head = fs::read_to_string(format!("{remotes}/{remote}/HEAD")).ok()?;
        head.trim_end().strip_prefix(&format!("ref: refs/remotes/{remote}/")).map(String::from)
    };
    let defaults = directories_in(&remotes, world)?.iter().filter_map(default).collect();
    Ok(Branches { current: current.map(String::from), defaults })
}

/// The newer store of references is a binary format, which is left to git.
fn branches_in_reftable(repo: &Repo) -> Result<Branches, Unknown> {
    let current = repo.run(&["branch", "--show-current"])?;
    let defaults = repo.run(&["for-each-ref", "--format=%(symref:lstrip=3)", "refs/remotes/*/HEAD"])?;
    Ok(Branches {
        current: current.lines().next().map(String::from),
        defaults: defaults.lines().filter(|name| !name.is_empty()).map(String::from).collect(),
    })
}

pub fn worktrees(root: &str, world: &dyn World) -> Result<Vec<String>, Unknown> {
    let common = world::resolve(world, &Directories::of(root).common);
    if known!(world.entry(&common)).is_none() {
        return Err(Unknown::new(format!("{root} is not a git repository")));
    }
    let mut trees = Vec::from_iter(common.strip_suffix("/.git").map(String::from));
    let linked = path::join(&common, "worktrees");
    for name in directories_in(&linked, world)? {
        let dot_git = pointer(&path::join(&linked, &name), "gitdir", "");
        trees.extend(dot_git.as_deref().and_then(path::parent).map(|tree| world::resolve(world, tree)));
    }
    // A submodule keeps its state under its parent's, which does not point back at it.
    if !trees.iter().any(|tree| tree == root) {
        trees.insert(0, root.into());
    }
    Ok(trees)
}
