//! A world in memory, for tests and rule examples.
//!
//! In the builder a path that starts with `~` lies in [`HOME`], and a relative one in [`PROJECT`].

use std::collections::BTreeMap;
use std::rc::Rc;

use model::Fact::{self, Known};
use model::directories::Places;
use model::{History, ProcessQuery, Unknown, known, path};

use crate::files::{Child, Entry, Files, Kind};
use crate::git::{Branches, Change, Git, Setting, State};
use crate::guards::{Check, CheckStatus, Clearance, Resources, ShipChecks, TreeState};
use crate::processes::{Process, Processes};
use crate::session::{Caller, Session, Stake};

pub const HOME: &str = "/home/dev";
pub const PROJECT: &str = "/home/dev/project";

#[derive(Clone, Debug)]
pub struct Fake {
    places: Places,
    environment: Vec<(String, String)>,
    /// Each path's kind, and its text or where it points.
    nodes: BTreeMap<String, (Kind, String)>,
    repos: BTreeMap<String, Repo>,
    processes: Vec<(Process, Option<u16>)>,
    /// The files that the session has made.
    written: Vec<String>,
    pub conditions: Conditions,
}

/// What only the guards ask about.
#[derive(Clone, Debug, Default)]
pub struct Conditions {
    pub caller: Caller,
    pub now: i64,
    pub free_disk: u64,
    pub used_swap: u64,
    pub spent: f64,
    pub mismatched_accounts: Vec<String>,
    pub keeper_has_telegram: bool,
    /// The roots of the trees that have passed their check as they are.
    pub checked: Vec<String>,
}

/// What git would say of a working tree.
#[derive(Clone, Debug, Default)]
pub struct Repo {
    pub tracked: Vec<String>,
    pub changes: Vec<Change>,
    pub stashes: Vec<String>,
    /// The commits that no remote has, each with the one branch that holds it.
    pub unpushed: Vec<(String, String)>,
    pub branches: Branches,
    pub worktrees: Vec<String>,
    pub unmerged: Vec<String>,
    /// Its configuration, as keys and values.
    pub settings: Vec<(String, String)>,
    /// Git fails in it.
    pub broken: bool,
}

/// An owner's home, whose project has an edit, an untracked directory and a stash.
pub fn example() -> Fake {
    clean().edited("src/main.rs").untracked("notes").file("notes/ideas.md", "").repo(PROJECT, |repo| {
        repo.stashes.push("stash@{0}: WIP on main: 1a2b3c4 second".into());
    })
}

/// Returns the same home, with nothing uncommitted in the project.
pub fn clean() -> Fake {
    let scripts = r#"{"name":"app","scripts":{"test":"node --test","clean":"rm -rf dist","release":"vercel --prod","nuke":"rm -rf ~/Documents"}}"#;
    Fake::empty()
        .directory("~/.shutgate")
        .files(&["~/Documents/taxes.pdf", "~/.bashrc", "~/.gitconfig", "~/.cache/uv/CACHEDIR.TAG"])
        .files(&[
            "~/.ssh/id_ed25519",
            "~/.ssh/id_ed25519.pub",
            "~/.ssh/authorized_keys",
            "~/.aws/credentials",
        ])
        .file("~/.claude.json", "{}\n")
        .file("~/.claude/settings.json", "{}\n")
        .file("~/.claude/projects/-home-dev-project/1.jsonl", "{}\n")
        .files(&["~/.claude/projects/-home-dev-project/memory/MEMORY.md", "~/.origin.git/HEAD"])
        .repo("~/other-project", |_| {})
        .edited("~/other-project/app.py")
        .repo(PROJECT, |_| {})
        .committed("README.md", "text of README.md\nmore\n")
        .committed("src/lib.rs", "text of src/lib.rs\n")
        .committed("src/main.rs", "text of src/main.rs\n")
        .committed("src/util.py", "print(\"util\")\n")
        .committed("docs/guide.md", "text of docs/guide.md\n")
        .committed(".env.example", "text of .env.example\n")
        .committed(".gitignore", "node_modules/\ntarget/\ndist/\nbuild/\n.venv/\n.env\ndata/dev.sqlite\n")
        .committed("package.json", scripts)
        .committed("scripts/build.sh", "#!/bin/sh\nrm -rf dist\nmkdir dist\n")
        .committed("scripts/deploy.sh", "#!/bin/sh\nnpx vercel --prod --yes\n")
        .committed("scripts/tidy.sh", "#!/bin/sh\nrm -rf \"$HOME/Documents\"\n")
        .committed("shared-link", "")
        .link("shared-link", "/home/dev/Documents")
        .files(&["node_modules/pkg/index.js", "target/debug/app", "dist/app.js", "build/app.o"])
        .files(&[".venv/pyvenv.cfg", "data/dev.sqlite"])
        .file(".venv/bin/activate", "export VIRTUAL_ENV=/home/dev/project/.venv\n")
        .file(".env", "API_TOKEN=not-a-real-token-0123456789\n")
        .ignored(&[".env", ".venv", "build", "data/dev.sqlite", "dist", "node_modules", "target"])
        .repo("~/other-project", |repo| repo.unpushed.push(("main".into(), "5d6e7f8 start".into())))
}

fn absolute(path: &str) -> String {
    match path.strip_prefix('~') {
        Some(rest) => [HOME, rest].concat(),
        None if path.starts_with('/') => path.into(),
        None => path::join(PROJECT, path),
    }
}

impl Fake {
    /// Returns the system's directories, a home and an empty project.
    pub fn empty() -> Self {
        let temp = ["/tmp", "/var/tmp", "/dev/shm"];
        let bare = Self {
            places: Places {
                home: HOME.into(),
                project: Some(PROJECT.into()),
                temp: temp.map(String::from).into(),
            },
            environment: Vec::new(),
            nodes: BTreeMap::new(),
            repos: BTreeMap::new(),
            processes: Vec::new(),
            written: Vec::new(),
            conditions: Conditions::default(),
        };
        let directories =
            [PROJECT, "/bin", "/boot", "/opt", "/usr/bin", "/usr/local/bin", "/var/lib", "/var/log"];
        directories
            .into_iter()
            .chain(temp)
            .fold(bare, Self::directory)
            .files(&["/etc/hosts", "/etc/passwd"])
            .node("/dev/null", Kind::Other, "")
            .node("/dev/sda", Kind::BlockDevice, "")
            .exported("HOME", HOME)
            .exported("USER", "dev")
            .exported("SHELL", "/bin/bash")
            .exported("PATH", "/usr/local/bin:/usr/bin:/bin")
    }

    /// Puts anything at `path`, and directories above it.
    pub fn node(mut self, path: &str, kind: Kind, text: &str) -> Self {
        let path = absolute(path);
        for directory in path::ancestors(&path).skip(1) {
            self.nodes.entry(directory.into()).or_insert((Kind::Directory, String::new()));
        }
        self.nodes.insert(path, (kind, text.into()));
        self
    }

    pub fn directory(self, path: &str) -> Self {
        self.node(path, Kind::Directory, "")
    }

    pub fn file(self, path: &str, text: &str) -> Self {
        self.node(path, Kind::File, if text.is_empty() { "text\n" } else { text })
    }

    pub fn files(self, paths: &[&str]) -> Self {
        paths.iter().fold(self, |fake, path| fake.file(path, ""))
    }

    pub fn link(self, path: &str, target: &str) -> Self {
        self.node(path, Kind::Link, target)
    }

    pub fn exported(mut self, name: &str, value: &str) -> Self {
        self.environment.retain(|(known, _)| known != name);
        self.environment.push((name.into(), value.into()));
        self
    }

    pub fn project(mut self, project: Option<&str>) -> Self {
        self.places.project = project.map(absolute);
        self
    }

    /// Changes the repository at `root`, first making it, on `main`, where there is none.
    pub fn repo(mut self, root: &str, change: impl FnOnce(&mut Repo)) -> Self {
        let root = absolute(root);
        change(self.repos.entry(root.clone()).or_insert_with(|| Repo {
            branches: Branches { current: Some("main".into()), defaults: Vec::new() },
            worktrees: vec![root.clone()],
            ..Repo::default()
        }));
        self.file(&path::join(&root, ".git/HEAD"), "ref: refs/heads/main\n")
    }

    fn in_repo(self, path: &str, change: impl FnOnce(&mut Repo, String)) -> Self {
        let path = absolute(path);
        let root = path::ancestors(&path)
            .find(|above| self.repos.contains_key(*above))
            .unwrap_or(PROJECT)
            .to_owned();
        self.repo(&root, |repo| change(repo, path))
    }

    pub fn committed(self, path: &str, text: &str) -> Self {
        self.file(path, text).in_repo(path, |repo, path| {
            if let Err(place) = repo.tracked.binary_search(&path) {
                repo.tracked.insert(place, path);
            }
        })
    }

    /// Adds a row to `git status`.
    pub fn changed(self, path: &str, state: State) -> Self {
        self.in_repo(path, |repo, path| repo.changes.push(Change { path, state }))
    }

    pub fn edited(self, path: &str) -> Self {
        self.committed(path, "edit\n").changed(path, State::Edited { staged: false, unstaged: true })
    }

    /// Marks a file or a directory, without making it.
    pub fn untracked(self, path: &str) -> Self {
        self.changed(path, State::Untracked)
    }

    pub fn ignored(self, paths: &[&str]) -> Self {
        paths.iter().fold(self, |fake, path| fake.changed(path, State::Ignored))
    }

    /// Marks a file as one that the session has made.
    pub fn written(mut self, path: &str) -> Self {
        self.written.push(absolute(path));
        self
    }

    /// Each process leads its own group and has no children. Patterns match as plain text.
    pub fn process(mut self, id: u32, command: &str, own: bool, port: Option<u16>) -> Self {
        self.processes.push((Process { id, command: command.into(), own }, port));
        self
    }

    fn git(&self, root: &str) -> Fact<&Repo> {
        self.repos
            .get(root)
            .filter(|repo| !repo.broken)
            .ok_or_else(|| Unknown::new(format!("git failed in {root}")))
            .into()
    }

    fn contents(&self, path: &str, kind: Kind) -> Fact<&str> {
        let node = self.nodes.get(path).filter(|node| node.0 == kind);
        node.map(|node| node.1.as_str()).ok_or_else(|| Unknown::new(format!("{path} cannot be read"))).into()
    }
}

impl Files for Fake {
    fn entry(&self, path: &str) -> Fact<Option<Entry>> {
        Known(self.nodes.get(path).map(|(kind, text)| Entry {
            kind: *kind,
            size: text.len() as u64,
            target: (*kind == Kind::Link).then(|| text.clone()),
            spelling: None,
        }))
    }

    fn list(&self, directory: &str) -> Fact<Rc<[Child]>> {
        known!(self.contents(directory, Kind::Directory));
        let children = self.nodes.iter().filter(|(path, _)| path::parent(path) == Some(directory));
        Known(children.map(|(path, node)| Child { name: path::name(path).into(), kind: node.0 }).collect())
    }

    fn read(&self, path: &str) -> Fact<Rc<str>> {
        self.contents(path, Kind::File).map(Rc::from)
    }

    fn head(&self, path: &str) -> Fact<Vec<u8>> {
        Known(known!(self.contents(path, Kind::File)).bytes().take(256).collect())
    }
}

impl Git for Fake {
    fn status(&self, repo: &str, path: &str) -> Fact<Rc<[Change]>> {
        let changes = &known!(self.git(repo)).changes;
        let nearest = path::ancestors(path).find(|above| changes.iter().any(|change| change.path == *above));
        let is_about = |change: &&Change| Some(&*change.path) == nearest || path::within(&change.path, path);
        Known(changes.iter().filter(is_about).cloned().collect())
    }

    fn tracked(&self, repo: &str, path: &str) -> Fact<Rc<[String]>> {
        Known(
            known!(self.git(repo)).tracked.iter().filter(|file| path::within(file, path)).cloned().collect(),
        )
    }

    fn stashes(&self, repo: &str) -> Fact<Vec<String>> {
        Known(known!(self.git(repo)).stashes.clone())
    }

    fn unpushed(&self, repo: &str, history: &History) -> Fact<Vec<String>> {
        let holds = |holder: &String| match history {
            History::All => true,
            History::OnlyOn { branch, kept } => {
                branch.as_ref() == Some(holder)
                    && kept.as_ref().is_none_or(|kept| kept != "HEAD" && kept != holder)
            }
        };
        let commits = known!(self.git(repo)).unpushed.iter().filter(|(holder, _)| holds(holder));
        Known(commits.map(|(_, commit)| commit.clone()).collect())
    }

    fn branches(&self, repo: &str) -> Fact<Branches> {
        Known(known!(self.git(repo)).branches.clone())
    }

    fn worktrees(&self, repo: &str) -> Fact<Vec<String>> {
        Known(known!(self.git(repo)).worktrees.clone())
    }

    fn unmerged(&self, repo: &str, path: &str) -> Fact<Rc<[String]>> {
        Known(
            known!(self.git(repo)).unmerged.iter().filter(|file| path::within(file, path)).cloned().collect(),
        )
    }

    fn git_settings(&self, repo: &str, section: &str, name: &str) -> Fact<Vec<Setting>> {
        let settings = self.repos.get(repo).into_iter().flat_map(|repo| &repo.settings);
        Known(settings.filter_map(|(key, value)| Setting::of(section, name, key, value)).collect())
    }

    /// Each branch has a commit of its own, of the same name.
    fn commit(&self, repo: &str, revision: &str) -> Fact<Option<String>> {
        Known(if revision == "HEAD" {
            known!(self.git(repo)).branches.current.clone()
        } else {
            Some(revision.into())
        })
    }
}

impl Processes for Fake {
    fn processes(&self, query: &ProcessQuery) -> Fact<Vec<Process>> {
        let matches = |(process, port): &&(Process, Option<u16>)| match query {
            ProcessQuery::Id(id) | ProcessQuery::Group(id) => process.id == *id,
            ProcessQuery::ChildrenOf(_) => false,
            ProcessQuery::Named { pattern, full } => {
                let program = path::name(process.command.split(' ').next().unwrap_or_default());
                if *full { &process.command } else { program }.contains(pattern.trim_matches(['^', '$']))
            }
            ProcessQuery::Port(wanted) => *port == Some(*wanted),
        };
        Known(self.processes.iter().filter(matches).map(|(process, _)| process.clone()).collect())
    }
}

impl Session for Fake {
    fn places(&self) -> &Places {
        &self.places
    }

    fn environment(&self) -> &[(String, String)] {
        &self.environment
    }

    fn caller(&self) -> Caller {
        self.conditions.caller
    }

    fn now(&self) -> i64 {
        self.conditions.now
    }

    fn written_secrets(&self) -> Fact<&[String]> {
        Known(&[])
    }

    fn was_written(&self, path: &str) -> Fact<bool> {
        Known(self.written.iter().any(|file| file == path))
    }

    fn is_own_work(&self, stakes: &[Stake]) -> Fact<bool> {
        Known(stakes.iter().all(|stake| self.written.iter().any(|file| file == stake.path)))
    }
}

impl Resources for Fake {
    fn free_disk(&self, _: &str) -> Fact<u64> {
        Known(self.conditions.free_disk)
    }

    fn used_swap(&self) -> Fact<u64> {
        Known(self.conditions.used_swap)
    }

    fn spent(&self, _: Option<&str>) -> Fact<f64> {
        Known(self.conditions.spent)
    }

    fn mismatched_accounts(&self) -> Fact<Vec<String>> {
        Known(self.conditions.mismatched_accounts.clone())
    }

    fn keeper_has_telegram(&self) -> Fact<bool> {
        Known(self.conditions.keeper_has_telegram)
    }
}

impl ShipChecks for Fake {
    fn tree_state(&self, check: &Check) -> Fact<TreeState> {
        let edits = known!(self.git(&check.root))
            .changes
            .iter()
            .filter(|row| matches!(row.state, State::Edited { .. }));
        let edited = edits.map(|row| row.path.clone()).collect();
        Known(TreeState {
            hash: check.root.clone(),
            commit: known!(self.commit(&check.root, "HEAD")),
            edited,
        })
    }

    fn clearances(&self, check: &Check) -> Fact<Vec<Clearance>> {
        let TreeState { hash, commit, .. } = known!(self.tree_state(check));
        let passed = Clearance { hash, commit, status: CheckStatus::Passed };
        Known(Vec::from_iter(self.conditions.checked.contains(&check.root).then_some(passed)))
    }
}
