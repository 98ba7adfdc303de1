//! The real [`World`]: this machine, as one session sees it.
//!
//! Nothing is looked up until it is asked for, and every answer is kept, so a [`Machine`] is a
//! snapshot. To see what has changed since, make a new one.

mod cache;
mod disk;
mod git;
mod places;
mod processes;
mod snapshot;
mod witness;

use std::cell::OnceCell;
use std::collections::HashSet;
use std::rc::Rc;

use store::Store;
use store::keeper::{DEFAULT_INSTANCE, Instance};
use store::session::Session;
use world::{
    Branches, Caller, Change, Check, Child, Clearance, Entry, Fact, History, Places, Process, ProcessQuery,
    Snapshot, Unknown, World, path,
};

use self::cache::Cache;
use self::disk::Disk;
use self::git::Git;
use self::processes::Processes;
pub use self::witness::Witness;

pub struct Machine {
    shared: Rc<Shared>,
    start: String,
    session: Option<Session>,
    caller: Caller,
    places: OnceCell<Places>,
    secrets: OnceCell<Vec<String>>,
    written: OnceCell<HashSet<String>>,
}

/// What does not depend on where a session started.
struct Shared {
    store: Store,
    home: String,
    disk: Disk,
    git: Git,
    processes: Processes,
    snapshots: Cache<Check, Fact<Snapshot>>,
    environment: OnceCell<Vec<(String, String)>>,
}

impl Machine {
    /// `start` is the absolute folder of the call. A `session` (which only a hook has) keeps the
    /// project of its first call; without one nothing is written or remembered.
    pub fn new(store: &Store, session: Option<&str>, start: &str) -> Self {
        let home = store.home().to_string_lossy().into_owned();
        let shared = Shared {
            git: Git::new(&home),
            store: store.clone(),
            home,
            snapshots: Cache::default(),
            disk: Disk::default(),
            processes: Processes::new(session),
            environment: OnceCell::new(),
        };
        Self::over(Rc::new(shared), session.map(|id| Session::new(store, id)), start)
    }

    /// The same snapshot, for a call without a session that starts in another folder.
    pub fn starting_in(&self, start: &str) -> Self {
        Self::over(Rc::clone(&self.shared), None, start)
    }

    fn over(shared: Rc<Shared>, session: Option<Session>, start: &str) -> Self {
        Self {
            shared,
            start: start.into(),
            session,
            caller: Caller::default(),
            places: OnceCell::new(),
            secrets: OnceCell::new(),
            written: OnceCell::new(),
        }
    }

    pub fn called_by(self, caller: Caller) -> Self {
        Self { caller, ..self }
    }

    pub fn session(&self) -> Option<&Session> {
        self.session.as_ref()
    }

    /// A `git` that runs nothing else, whatever the repository's configuration says.
    pub fn git_command(&self, repo: &str, arguments: &[&str]) -> Fact<std::process::Command> {
        self.shared.git.command(repo, arguments)
    }

    /// `SHUTGATE_SEAT`, else [`Machine::project_name`].
    pub fn seat(&self) -> &str {
        self.variable("SHUTGATE_SEAT").filter(|seat| !seat.is_empty()).unwrap_or_else(|| self.project_name())
    }

    /// The name of the project's folder; `default` outside a project.
    pub fn project_name(&self) -> &str {
        self.places().project.as_deref().map_or("default", path::name)
    }
}

impl World for Machine {
    fn places(&self) -> &Places {
        self.places.get_or_init(|| {
            let home = effects::resolve(self, &self.shared.home);
            let temp = places::temp_folders(self);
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
            let text = |text: std::ffi::OsString| {
                text.into_string().unwrap_or_else(|text| text.to_string_lossy().into_owned())
            };
            std::env::vars_os().map(|(name, value)| (text(name), text(value))).collect()
        })
    }

    fn entry(&self, path: &str) -> Fact<Option<Entry>> {
        self.shared.disk.entry(path)
    }

    fn list(&self, folder: &str) -> Fact<Rc<[Child]>> {
        self.shared.disk.list(folder)
    }

    fn read(&self, path: &str) -> Fact<Rc<str>> {
        self.shared.disk.read(path)
    }

    fn head(&self, path: &str) -> Fact<Vec<u8>> {
        self.shared.disk.head(path)
    }

    fn status(&self, repo: &str, path: &str) -> Fact<Rc<[Change]>> {
        self.shared.git.status(repo, path)
    }

    fn tracked(&self, repo: &str, path: &str) -> Fact<Rc<[String]>> {
        self.shared.git.tracked(repo, path)
    }

    fn stashes(&self, repo: &str) -> Fact<Vec<String>> {
        self.shared.git.stashes(repo)
    }

    fn unpushed(&self, repo: &str, history: &History) -> Fact<Vec<String>> {
        self.shared.git.unpushed(repo, history)
    }

    fn branches(&self, repo: &str) -> Fact<Branches> {
        self.shared.git.branches(repo, self)
    }

    fn worktrees(&self, repo: &str) -> Fact<Vec<String>> {
        self.shared.git.worktrees(repo, self)
    }

    fn git_alias(&self, repo: &str, name: &str) -> Fact<Option<String>> {
        self.shared.git.alias(repo, name)
    }

    fn processes(&self, query: &ProcessQuery) -> Fact<Vec<Process>> {
        self.shared.processes.matching(query)
    }

    fn written_secrets(&self) -> &[String] {
        self.secrets.get_or_init(|| {
            let mut files =
                Vec::from_iter(self.session().and_then(|it| it.secrets().ok()).unwrap_or_default());
            files.sort_unstable();
            files
        })
    }

    fn was_written(&self, path: &str) -> bool {
        self.written
            .get_or_init(|| self.session().and_then(|it| it.written().ok()).unwrap_or_default())
            .contains(path)
    }

    fn caller(&self) -> Caller {
        self.caller
    }

    fn now(&self) -> i64 {
        jiff::Timestamp::now().as_second()
    }

    fn free_disk(&self, folder: &str) -> Fact<u64> {
        let disk = rustix::fs::statvfs(folder).map_err(unknown)?;
        Ok(disk.f_bavail.saturating_mul(disk.f_frsize))
    }

    fn used_swap(&self) -> Fact<u64> {
        sys::swap::used().map_err(unknown)
    }

    fn spent(&self, project: Option<&str>) -> Fact<f64> {
        let totals = store::spend::totals(&self.shared.store).map_err(unknown)?;
        // Read from its digits, as a cap is, so that equal amounts stay equal.
        project.map_or(totals.all, |project| totals.of_project(project)).to_string().parse().map_err(unknown)
    }

    fn mismatched_accounts(&self) -> Fact<Vec<String>> {
        store::keeper::mismatched_accounts(&self.shared.store).map_err(unknown)
    }

    fn keeper_has_telegram(&self) -> bool {
        let store = &self.shared.store;
        let has_it = |instance: Instance| {
            let text = self.read(&instance.config_path().to_string_lossy()).unwrap_or_default();
            text.trim_start_matches('\u{feff}')
                .parse()
                .is_ok_and(|keys: toml::Table| keys.contains_key("telegram"))
        };
        Instance::new(store, DEFAULT_INSTANCE)
            .into_iter()
            .chain(Instance::all(store).unwrap_or_default())
            .any(has_it)
    }

    fn snapshot(&self, check: &Check) -> Fact<Snapshot> {
        self.shared.snapshots.get(check, || snapshot::take(&self.shared.git, check))
    }

    fn clearances(&self, check: &Check) -> Fact<Vec<Clearance>> {
        store::ship::clearances(&self.shared.store, check).map_err(unknown)
    }

    fn commit(&self, repo: &str, revision: &str) -> Fact<Option<String>> {
        Ok(self.shared.git.commit(repo, revision)?.map(|(commit, _)| commit))
    }
}

fn unknown(cause: impl ToString) -> Unknown {
    Unknown(cause.to_string())
}
