//! What would be lost with a path.

use std::rc::Rc;

use model::Fact::{self, Known};
use model::{Discard, History, Loss, directories, known, path};
use world::{Change, Entry, Kind, State};

use super::clones::holds_packages;
use super::view::Facts;

impl Facts<'_> {
    /// Returns the rows of `git status` at, below or above `file`.
    pub fn status(&self, repo: &str, file: &str) -> Fact<Rc<[Change]>> {
        let rows = known!(self.world.status(repo, file));
        for name in path::ancestors(file).take_while(|above| rows.is_empty() && *above != repo) {
            if known!(self.is_misspelled(name)) {
                return Fact::unknown("its disk folds case, and git knows it by another spelling");
            }
        }
        Known(rows)
    }

    /// Returns whether `file` is found only because its disk folds case, as a Mac's directory does in a container.
    fn is_misspelled(&self, file: &str) -> Fact<bool> {
        let (Some(directory), name) = (path::parent(file), path::name(file)) else { return Known(false) };
        let other_case = [name.to_uppercase(), name.to_lowercase()].into_iter().find(|other| other != name);
        match other_case {
            Some(other) if known!(self.world.exists(&path::join(directory, &other))) => self
                .world
                .list(directory)
                .map(|children| children.binary_search_by(|child| child.name.as_str().cmp(name)).is_err()),
            _ => Known(false),
        }
    }

    pub fn unpushed(&self, repo: &str, history: &History) -> Fact<Vec<Loss>> {
        self.world.unpushed(repo, history).map(|commits| commits.into_iter().map(Loss::Commit).collect())
    }

    /// Returns the rows of `git status` that a `git clean` takes, each with the path that it was given for it.
    pub fn cleaned<'d>(&self, repo: &str, what: &'d Discard) -> Fact<Vec<(Change, &'d str)>> {
        let Discard::Unversioned { paths, untracked, ignored, directories: with_directories, kept } = what
        else {
            return Known(Vec::new());
        };
        let mut rows = Vec::new();
        for file in paths {
            for row in known!(self.status(repo, file)).iter() {
                let taken = match row.state {
                    State::Untracked => *untracked,
                    State::Ignored => *ignored,
                    State::Unreadable => *untracked || *ignored,
                    State::Edited { .. } | State::Deleted => false,
                };
                let inside = path::relative(&row.path, repo).unwrap_or("");
                if taken
                    && !kept.iter().any(|glob| directories::is_covered(glob, inside))
                    && (*with_directories || known!(self.world.kind(&row.path)) != Some(Kind::Directory))
                {
                    rows.push((row.clone(), file.as_str()));
                }
            }
        }
        Known(rows)
    }

    /// Returns the work that deleting or replacing `file` would lose. For a `project_script`, ignored files
    /// are its own output.
    pub fn work_at(&self, file: &str, project_script: bool) -> Fact<Vec<Loss>> {
        let Some(entry) = known!(self.world.entry(file)) else { return Known(Vec::new()) };
        if self.policy.is_guarded(file) {
            return Known(vec![Loss::Path(file.into())]);
        }
        if !holds_data(&entry) || self.policy.is_scratch(file) {
            return Known(Vec::new());
        }
        match known!(self.repo_for(file)) {
            Some(repo) => self.work_in_repo(repo, file, project_script),
            None if self.is_scratch(file) => self.work_in_clones(file, |_| Known(true)),
            None => self.unversioned_work(file),
        }
    }

    /// Returns how many files at or below `file` git could bring back.
    pub fn committed_at(&self, file: &str) -> Fact<usize> {
        let Some(entry) = known!(self.world.entry(file)) else { return Known(0) };
        match known!(self.repo_for(file)) {
            Some(repo) if repo != file && holds_data(&entry) && !self.policy.is_scratch(file) => {
                self.world.tracked(repo, file).map(|files| files.len())
            }
            _ => Known(0),
        }
    }

    /// Returns the repository that speaks for `file`. One that merely holds the temp directory does not.
    fn repo_for<'f>(&self, file: &'f str) -> Fact<Option<&'f str>> {
        self.world
            .repo_of(file)
            .map(|repo| repo.filter(|repo| !self.is_scratch(file) || self.is_scratch(repo)))
    }

    /// Returns the work at a path that no project's repository speaks for.
    fn unversioned_work(&self, file: &str) -> Fact<Vec<Loss>> {
        let is_directory = known!(self.world.kind(file)) == Some(Kind::Directory);
        let is_a_tools = self.is_kept_by_a_tool(file) && !holds_packages(file);
        if is_a_tools || (is_directory && known!(self.world.list(file)).is_empty()) {
            Known(Vec::new())
        } else if known!(self.is_unversioned_output(file)) {
            self.work_among_output(file)
        } else {
            Known(vec![Loss::Path(file.into())])
        }
    }

    fn work_in_repo(&self, repo: &str, file: &str, project_script: bool) -> Fact<Vec<Loss>> {
        match path::relative(path::relative(file, repo).unwrap_or(file), ".git") {
            Some("") => return self.history(repo),
            Some(_) if matches!(path::extension(file), "lock" | "pid" | "sample") => return Known(Vec::new()),
            Some(_) => return Known(vec![Loss::Path(file.into())]),
            None => {}
        }
        let mut work = Vec::new();
        for row in known!(self.status(repo, file)).iter() {
            work.extend(known!(self.work_in(repo, row, file, project_script)));
        }
        if file == repo {
            work.extend(known!(self.history(repo)));
        }
        Known(work)
    }

    /// Returns the work that one row of `git status` holds, as far as it lies at or below `file`.
    pub fn work_in(&self, repo: &str, row: &Change, file: &str, project_script: bool) -> Fact<Vec<Loss>> {
        let item = row.part_at(file);
        let lost = || Known(vec![Loss::Path(item.into())]);
        let is_output = match row.state {
            State::Edited { .. } => return lost(),
            State::Deleted => return Known(Vec::new()),
            _ if self.policy.is_guarded(item) => false,
            _ if self.policy.is_scratch(item) => return Known(Vec::new()),
            State::Unreadable => return Fact::unknown(format!("git cannot open {}", self.show(&row.path))),
            _ if !known!(self.world.entry(item)).as_ref().is_some_and(holds_data) => return Known(Vec::new()),
            _ if item != repo
                && known!(self.world.repo_of(item)) == Some(item)
                && !self.is_kept_by_a_tool(item) =>
            {
                return self.work_at(item, false);
            }
            // A repository of dotfiles ignores all else in the home, which says nothing about what that is.
            _ if path::within(&self.places.home, repo) => return self.unversioned_work(item),
            State::Untracked => known!(self.is_untracked_output(repo, &row.path, item)),
            State::Ignored => known!(self.is_ignored_output(repo, &row.path, item, project_script)),
        };
        if is_output { self.work_among_output(item) } else { lost() }
    }

    /// Returns what only this repository's `.git` holds.
    fn history(&self, repo: &str) -> Fact<Vec<Loss>> {
        let git = path::join(repo, ".git");
        if known!(self.world.kind(&git)) == Some(Kind::File) {
            // A linked worktree's branches and stashes live on in the main one.
            return match known!(self.world.branches(repo)).current {
                None => self.unpushed(repo, &History::OnlyOn { branch: None, kept: None }),
                Some(_) => Known(Vec::new()),
            };
        }
        let mut work: Vec<Loss> = known!(self.world.stashes(repo)).into_iter().map(Loss::Stash).collect();
        work.extend(known!(self.unpushed(repo, &History::All)));
        work.extend(self.in_project(repo).then_some(Loss::Path(git)));
        Known(work)
    }
}

fn holds_data(entry: &Entry) -> bool {
    entry.kind == Kind::Directory || (entry.kind == Kind::File && entry.size > 0)
}
