//! Answers each of the world's questions from the part of the machine that knows.

use std::collections::{BTreeSet, HashSet};
use std::rc::Rc;

use model::{Fact, History, ProcessQuery, Unknown, bytes, known};
use seats::{DEFAULT_INSTANCE, Instance};
use session::Session;
use world::{
    Branches, Caller, Change, Check, Child, Clearance, Entry, Files, Places, Process, Resources, Setting,
    ShipChecks, Stake, TreeState,
};

use crate::places;
use crate::view::Machine;

impl undo::Workspace for Machine {
    fn git_command(&self, repo: &str, arguments: &[&str]) -> Result<std::process::Command, Unknown> {
        self.git().command(repo, arguments)
    }
}

impl Files for Machine {
    fn entry(&self, path: &str) -> Fact<Option<Entry>> {
        self.shared.disk.entry(path).into()
    }

    fn list(&self, directory: &str) -> Fact<Rc<[Child]>> {
        self.shared.disk.list(directory).into()
    }

    fn read(&self, path: &str) -> Fact<Rc<str>> {
        self.shared.disk.read(path).into()
    }

    fn head(&self, path: &str) -> Fact<Vec<u8>> {
        self.shared.disk.head(path).into()
    }
}

impl world::Git for Machine {
    fn status(&self, repo: &str, path: &str) -> Fact<Rc<[Change]>> {
        self.git().status(repo, path).into()
    }

    fn own_status(&self, repo: &str) -> Fact<Rc<[Change]>> {
        self.git().own_status(repo).into()
    }

    fn tracked(&self, repo: &str, path: &str) -> Fact<Rc<[String]>> {
        self.git().tracked(repo, path).into()
    }

    fn stashes(&self, repo: &str) -> Fact<Vec<String>> {
        self.git().stashes(repo).into()
    }

    fn unpushed(&self, repo: &str, history: &History) -> Fact<Vec<String>> {
        self.git().unpushed(repo, history).into()
    }

    fn branches(&self, repo: &str) -> Fact<Branches> {
        self.git().branches(repo, self).into()
    }

    fn worktrees(&self, repo: &str) -> Fact<Vec<String>> {
        self.git().worktrees(repo, self).into()
    }

    fn unmerged(&self, repo: &str, path: &str) -> Fact<Rc<[String]>> {
        self.git().unmerged(repo, path).into()
    }

    fn git_settings(&self, repo: &str, section: &str, name: &str) -> Fact<Vec<Setting>> {
        self.git().settings(repo, section, name).into()
    }

    fn commit(&self, repo: &str, revision: &str) -> Fact<Option<String>> {
        self.git().commit(repo, revision).map(|found| found.map(|(commit, _)| commit)).into()
    }
}

impl world::Processes for Machine {
    fn processes(&self, query: &ProcessQuery) -> Fact<Vec<Process>> {
        self.shared.processes.matching(query).into()
    }
}

impl world::Session for Machine {
    fn places(&self) -> &Places {
        self.places.get_or_init(|| {
            let home = world::resolve(self, &self.shared.home);
            let temp = places::temp_directories(self);
            let find = || places::project(self, &self.start, &home, &temp);
            let project = match &self.session {
                // Where the store cannot be written, the record fails too, and that blocks the call.
                Some(session) => session.project(find).unwrap_or_else(|_| find()),
                None => find(),
            };
            Places { home, project, temp }
        })
    }

    fn environment(&self) -> &[(String, String)] {
        self.shared.environment.get_or_init(|| {
            std::env::vars_os().map(|(name, value)| (bytes::from_os(name), bytes::from_os(value))).collect()
        })
    }

    fn caller(&self) -> Caller {
        self.caller
    }

    fn now(&self) -> i64 {
        jiff::Timestamp::now().as_second()
    }

    fn written_secrets(&self) -> Fact<&[String]> {
        let sorted = |files: HashSet<String>| BTreeSet::from_iter(files).into_iter().collect();
        self.secrets
            .get_or_init(|| self.ask_session(Session::secrets).map(sorted))
            .as_ref()
            .map(Vec::as_slice)
    }

    fn was_written(&self, path: &str) -> Fact<bool> {
        self.written
            .get_or_init(|| self.ask_session(Session::written))
            .as_ref()
            .map(|files| files.contains(path))
    }

    fn is_own_work(&self, stakes: &[Stake]) -> Fact<bool> {
        self.ask_session(|session| undo::is_own_work(session, self, stakes))
    }
}

impl Resources for Machine {
    fn free_disk(&self, directory: &str) -> Fact<u64> {
        rustix::fs::statvfs(&*bytes::to_os(directory))
            .map(|disk| disk.f_bavail.saturating_mul(disk.f_frsize))
            .map_err(unknown)
            .into()
    }

    fn used_swap(&self) -> Fact<u64> {
        sys::swap::used().map_err(unknown).into()
    }

    fn spent(&self, project: Option<&str>) -> Fact<f64> {
        let totals = known!(spend::totals(&self.shared.store).map_err(unknown).into());
        // Read from its digits, as a cap is, so that equal amounts stay equal.
        project
            .map_or(totals.all, |project| totals.of_project(project))
            .to_string()
            .parse()
            .map_err(unknown)
            .into()
    }

    fn mismatched_accounts(&self) -> Fact<Vec<String>> {
        seats::mismatched_accounts(&self.shared.store).map_err(unknown).into()
    }

    fn keeper_has_telegram(&self) -> Fact<bool> {
        let store = &self.shared.store;
        let named = known!(Instance::all(store).map_err(unknown).into());
        for instance in Instance::new(store, DEFAULT_INSTANCE).into_iter().chain(named) {
            let text = known!(self.read_if_there(&bytes::from_os(instance.config_path())));
            if text
                .trim_start_matches('\u{feff}')
                .parse()
                .is_ok_and(|keys: toml::Table| keys.contains_key("telegram"))
            {
                return Fact::Known(true);
            }
        }
        Fact::Known(false)
    }
}

impl ShipChecks for Machine {
    fn tree_state(&self, check: &Check) -> Fact<TreeState> {
        self.shared.snapshots.get(check, || ship::tree_hash::take(self.git(), check).into())
    }

    fn clearances(&self, check: &Check) -> Fact<Vec<Clearance>> {
        ship::reports::clearances(&self.shared.store, check).map_err(unknown).into()
    }
}

fn unknown(cause: impl ToString) -> Unknown {
    Unknown::new(cause.to_string())
}
