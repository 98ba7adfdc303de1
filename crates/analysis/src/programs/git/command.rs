//! One git command, with the repository and the branch that it runs on.

use model::{Discard, Effect, value};

use crate::analyzer::{Analyzer, Call, Follow};
use crate::options::Options;

pub(super) struct Git<'g, 'w> {
    pub analyzer: &'g mut Analyzer<'w>,
    pub call: &'g Call<'g>,
    pub place: Place,
}

#[derive(Clone, PartialEq)]
pub(super) enum Place {
    Repo(String),
    /// No repository, or one that this call has only just made.
    Nothing,
    Unknown,
}

/// Returns whether one of `flags` is given, and is not taken back by a `--no-` option.
pub(super) fn is_on(options: &Options, flags: &str) -> bool {
    let mut long = flags.split(' ').filter_map(|flag| flag.strip_prefix("--"));
    options.has(flags) && !long.any(|name| options.has(&format!("--no-{name}")))
}

impl<'g, 'w> Git<'g, 'w> {
    pub(super) fn new(analyzer: &'g mut Analyzer<'w>, call: &'g Call<'g>) -> Self {
        let place_of = |directory: String| match analyzer.known(analyzer.world.repo_of(&directory)) {
            None => Place::Unknown,
            Some(repo) if analyzer.disk().in_fresh_repo(&directory, repo) => Place::Nothing,
            Some(repo) => repo.map_or(Place::Nothing, |repo| Place::Repo(repo.into())),
        };
        let place = analyzer.local(".", Follow::Link).map_or(Place::Unknown, place_of);
        Self { analyzer, call, place }
    }

    pub(super) fn repo(&self) -> Option<&str> {
        if let Place::Repo(repo) = &self.place { Some(repo) } else { None }
    }

    pub(super) fn discard(&mut self, what: Discard) {
        if self.place != Place::Nothing {
            self.analyzer.emit(Effect::Discard { repo: self.repo().map(String::from), what });
        }
    }

    /// Returns the branches that may be checked out by now. There are none where that is not known.
    pub(super) fn current_branches(&self) -> Vec<String> {
        let Some(repo) = self.repo() else { return Vec::new() };
        let mut branches = Vec::new();
        for (_, branch, success_flag) in
            self.analyzer.programs.git.switched.iter().rev().filter(|(switched, ..)| switched == repo)
        {
            branches.push(branch.clone());
            if self.analyzer.has_succeeded(*success_flag) {
                return branches;
            }
        }
        match self.analyzer.known(self.analyzer.world.branches(repo)) {
            Some(known) => branches.push(known.current.unwrap_or("HEAD".into())),
            None => branches.clear(),
        }
        branches
    }

    pub(super) fn note_switch(&mut self, branch: &str) {
        let (branch, success_flag) =
            (if branch == "-" { value::unknown() } else { branch.into() }, self.analyzer.success_flag());
        if let Place::Repo(repo) = &self.place {
            self.analyzer.programs.git.switched.push((repo.clone(), branch, success_flag));
        }
    }

    pub(super) fn current_branch(&self) -> String {
        if let [only] = &self.current_branches()[..] { only.clone() } else { value::unknown() }
    }
}
