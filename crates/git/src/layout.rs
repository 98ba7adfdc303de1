//! What can be read from a repository's files without starting `git`.

use std::time::Instant;

use model::known;
use model::{Unknown, path};
use world::{Branches, Kind, World};

use crate::directories::{Directories, pointer};
use crate::repo::Repo;

/// Returns the directories in one that git makes only once it has something to put in it.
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

pub fn branches(repo: &Repo, world: &dyn World, deadline: Instant) -> Result<Branches, Unknown> {
    let head = known!(world.read(&path::join(&repo.directories.own, "HEAD")));
    let current = head.trim_end().strip_prefix("ref: refs/heads/");
    if current == Some(".invalid") {
        return branches_in_reftable(repo, deadline);
    }
    let remotes = path::join(&repo.directories.common, "refs/remotes");
    let mut defaults = Vec::new();
    for remote in directories_in(&remotes, world)? {
        let head = known!(world.read_if_there(&format!("{remotes}/{remote}/HEAD")));
        defaults
            .extend(head.trim_end().strip_prefix(&format!("ref: refs/remotes/{remote}/")).map(String::from));
    }
    Ok(Branches { current: current.map(String::from), defaults })
}

/// Asks git for the branches, since the newer store of references is a binary format.
fn branches_in_reftable(repo: &Repo, deadline: Instant) -> Result<Branches, Unknown> {
    let current = repo.run(&["branch", "--show-current"], deadline)?;
    let defaults =
        repo.run(&["for-each-ref", "--format=%(symref:lstrip=3)", "refs/remotes/*/HEAD"], deadline)?;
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
