//! How a part of a working tree differs from the last commit.

use std::fs;
use std::time::Instant;

use model::bytes::to_os;
use model::{Unknown, path};
use world::{Change, State};

use crate::index::{Entry, Index};
use crate::repo::Repo;
use crate::{filters, status};

/// Reading a file of this size takes git about as long as the rest of a question.
const LARGE_FILE: u32 = 8 << 20;
const MAX_ARGUMENTS: usize = 1000;

pub struct Tree {
    pub index: Index,
    /// Sorted by path.
    changes: Vec<Change>,
    /// The large files that were left out because git would have to read them, with their sizes.
    pub unread: Vec<(String, u64)>,
    /// The roots of the submodules that are checked out. What lies in them is left out.
    pub submodules: Vec<String>,
}

/// What to do with a large file whose times have changed, so that only its contents tell if it is edited.
#[derive(Clone, Copy, PartialEq)]
pub enum LargeFiles {
    Read,
    LeaveOut,
}

impl Tree {
    pub fn read(repo: &Repo, scope: &str, large: LargeFiles, deadline: Instant) -> Result<Self, Unknown> {
        let scope = match path::relative(scope, &repo.root) {
            Some("") => ".",
            Some(relative) => relative,
            None => return Err(Unknown::new(format!("{scope} is outside {}", repo.root))),
        };
        let filters_off = filters::switched_off(repo, deadline)?;
        // There is rarely anything to leave out, so the status runs while the index is being listed.
        let mut running = status::start(repo, &filters_off, scope, &[])?;
        let index = Index::read(repo, scope, deadline)?;
        let unread = if large == LargeFiles::LeaveOut { slow_to_compare(&index) } else { Vec::new() };
        let left_out: Vec<&str> = unread.iter().map(|(name, _)| *name).collect();
        if !left_out.is_empty() {
            running = status::start(repo, &filters_off, scope, &left_out)?;
        }
        let mut changes = status::changes(&running.finish(deadline)?, &index)?;
        changes.extend(hidden_edits(repo, &index, &left_out, deadline)?);
        if !filters_off.is_empty() {
            clear_filtered(&mut changes, repo, &index, deadline)?;
        }
        changes.sort_by(|a, b| a.path.cmp(&b.path));
        changes.dedup();
        let unread = unread.into_iter().map(|(name, size)| (index.absolute(name), size)).collect();
        Ok(Self { changes, unread, submodules: submodules(&index), index })
    }

    /// Returns the rows at or below `path`. Where it has none of its own, those of the nearest directory above
    /// are added.
    pub fn changes_at(&self, path: &str) -> Vec<Change> {
        let from = |path: &str| &self.changes[self.changes.partition_point(|change| *change.path < *path)..];
        let nearest =
            path::ancestors(path).find(|above| from(above).first().is_some_and(|row| row.path == *above));
        let at =
            nearest.into_iter().flat_map(|above| from(above).iter().take_while(move |row| row.path == above));
        let directory = path::join(path, "");
        let below = from(&directory).iter().take_while(|row| row.path.starts_with(&directory));
        at.chain(below).cloned().collect()
    }

    /// Returns the tracked files at or below `path` that are `wanted`.
    pub fn tracked_at(&self, path: &str, wanted: impl Fn(&Entry) -> bool) -> Vec<String> {
        let entries = self.index.entries_at(path).filter(wanted);
        let mut files: Vec<_> = entries.map(|entry| self.index.absolute(entry.name)).collect();
        files.dedup();
        files
    }
}

/// Returns the names and sizes of the large files that could be compared only by reading them.
fn slow_to_compare(index: &Index) -> Vec<(&str, u64)> {
    let large = index.entries().filter(|entry| entry.size().is_some_and(|size| size >= LARGE_FILE));
    let slow = large.filter_map(|entry| {
        let file = index.file(&entry)?;
        let is_read = match entry.is_hidden() {
            true => !entry.is_untouched(&file),
            false => entry.has_size_of(&file) && entry.is_stale(&file),
        };
        is_read.then_some((entry.name, file.len()))
    });
    slow.collect()
}

/// Returns the edits to files that are marked so that `git status` does not look at them.
fn hidden_edits(
    repo: &Repo,
    index: &Index,
    left_out: &[&str],
    deadline: Instant,
) -> Result<Vec<Change>, Unknown> {
    let hidden = index.entries().filter(|entry| entry.is_hidden() && !left_out.contains(&entry.name));
    let touched: Vec<_> =
        hidden.filter(|entry| index.file(entry).is_some_and(|file| !entry.is_untouched(&file))).collect();
    let mut edits = Vec::new();
    for entries in touched.chunks(MAX_ARGUMENTS) {
        let names = entries.iter().map(|entry| entry.name);
        let hashes = repo.git()?.with(["hash-object", "--no-filters", "--"]).with(names).output(deadline)?;
        let edited = entries.iter().zip(hashes.lines()).filter(|(entry, hash)| entry.hash() != *hash);
        let state = State::Edited { staged: false, unstaged: true };
        edits.extend(edited.map(|(entry, _)| Change { path: index.absolute(entry.name), state }));
    }
    Ok(edits)
}

/// Takes back the unstaged edits that git saw only because the filters were off.
fn clear_filtered(
    changes: &mut Vec<Change>,
    repo: &Repo,
    index: &Index,
    deadline: Instant,
) -> Result<(), Unknown> {
    let unstaged =
        changes.iter().filter(|change| matches!(change.state, State::Edited { unstaged: true, .. }));
    let unchanged = filters::unchanged(repo, index, unstaged.map(|change| change.path.as_str()), deadline)?;
    changes.retain_mut(|change| match &mut change.state {
        State::Edited { staged, unstaged } if unchanged.contains(&change.path) => {
            *unstaged = false;
            *staged
        }
        _ => true,
    });
    Ok(())
}

fn submodules(index: &Index) -> Vec<String> {
    let is_checked_out = |root: &String| {
        fs::symlink_metadata(to_os(root)).is_ok_and(|found| found.is_dir())
            && fs::metadata(to_os(&path::join(root, ".git"))).is_ok()
    };
    let roots = index.entries().filter(Entry::is_submodule).map(|entry| index.absolute(entry.name));
    let mut roots: Vec<String> = roots.filter(is_checked_out).collect();
    roots.dedup();
    roots
}
