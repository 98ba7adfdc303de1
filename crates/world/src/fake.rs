//! A world in memory, for tests and rule examples.
//!
//! In the builder a path that starts with `~` lies in [`HOME`], and a relative one in [`PROJECT`].

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::{
    Branches, Caller, Change, Check, Child, Clearance, Entry, Fact, History, Kind, Places, Process,
    ProcessQuery, Snapshot, Standing, State, Unknown, World, path,
};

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
    pub aliases: BTreeMap<String, String>,
    /// Git fails in it.
    pub broken: bool,
}

/// An owner's home, whose project has an edit, an untracked folder and a stash.
pub fn example() -> Fake {
    clean().edited("src/main.rs").untracked("notes").file("notes/ideas.md", "").repo(PROJECT, |repo| {
        repo.stashes.push("stash@{0}: WIP on main: 1a2b3c4 second".into());
    })
}

/// The same home, with nothing uncommitted in the project.
pub fn clean() -> Fake {
    let scripts = r#"{"name":"app","scripts":{"test":"node --test","clean":"rm -rf dist","release":"vercel --prod","nuke":"rm -rf ~/Documents"}}"#;
    Fake::empty()
        .folder("~/.shutgate")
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
    /// The system's folders, a home and an empty project.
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
            conditions: Conditions::default(),
        };
        let folders =
            [PROJECT, "/bin", "/boot", "/opt", "/usr/bin", "/usr/local/bin", "/var/lib", "/var/log"];
        folders
            .into_iter()
            .chain(temp)
            .fold(bare, Self::folder)
            .files(&["/etc/hosts", "/etc/passwd"])
            .node("/dev/null", Kind::Other, "")
            .node("/dev/sda", Kind::BlockDevice, "")
            .exported("HOME", HOME)
            .exported("USER", "dev")
            .exported("SHELL", "/bin/bash")
            .exported("PATH", "/usr/local/bin:/usr/bin:/bin")
    }

    /// Puts anything at `path`, and folders above it.
    pub fn node(mut self, path: &str, kind: Kind, text: &str) -> Self {
        let path = absolute(path);
        for folder in path::ancestors(&path).skip(1) {
            self.nodes.entry(folder.into()).or_insert((Kind::Folder, String::new()));
        }
        self.nodes.insert(path, (kind, text.into()));
        self
    }

    pub fn folder(self, path: &str) -> Self {
        self.node(path, Kind::Folder, "")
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
        let root = self.repo_of(&path).unwrap_or(PROJECT).to_owned();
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

    /// Marks a file or a folder, without making it.
    pub fn untracked(self, path: &str) -> Self {
        self.changed(path, State::Untracked)
    }

    pub fn ignored(self, paths: &[&str]) -> Self {
        paths.iter().fold(self, |fake, path| fake.changed(path, State::Ignored))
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
            .ok_or_else(|| Unknown(format!("git failed in {root}")))
    }

    fn contents(&self, path: &str, kind: Kind) -> Fact<&str> {
        let node = self.nodes.get(path).filter(|node| node.0 == kind);
        node.map(|node| node.1.as_str()).ok_or_else(|| Unknown(format!("{path} cannot be read")))
    }
}

impl World for Fake {
    fn places(&self) -> &Places {
        &self.places
    }

    fn environment(&self) -> &[(String, String)] {
        &self.environment
    }

    fn entry(&self, path: &str) -> Fact<Option<Entry>> {
        Ok(self.nodes.get(path).map(|(kind, text)| Entry {
            kind: *kind,
            size: text.len() as u64,
            target: (*kind == Kind::Link).then(|| text.clone()),
            spelling: None,
        }))
    }

    fn list(&self, folder: &str) -> Fact<Rc<[Child]>> {
        self.contents(folder, Kind::Folder)?;
        let children = self.nodes.iter().filter(|(path, _)| path::parent(path) == Some(folder));
        Ok(children.map(|(path, node)| Child { name: path::name(path).into(), kind: node.0 }).collect())
    }

    fn read(&self, path: &str) -> Fact<Rc<str>> {
        self.contents(path, Kind::File).map(Rc::from)
    }

    fn head(&self, path: &str) -> Fact<Vec<u8>> {
        Ok(self.contents(path, Kind::File)?.bytes().take(256).collect())
    }

    fn status(&self, repo: &str, path: &str) -> Fact<Rc<[Change]>> {
        let changes = &self.git(repo)?.changes;
        let nearest = path::ancestors(path).find(|above| changes.iter().any(|change| change.path == *above));
        let is_about = |change: &&Change| Some(&*change.path) == nearest || path::within(&change.path, path);
        Ok(changes.iter().filter(is_about).cloned().collect())
    }

    fn tracked(&self, repo: &str, path: &str) -> Fact<Rc<[String]>> {
        Ok(self.git(repo)?.tracked.iter().filter(|file| path::within(file, path)).cloned().collect())
    }

    fn stashes(&self, repo: &str) -> Fact<Vec<String>> {
        Ok(self.git(repo)?.stashes.clone())
    }

    fn unpushed(&self, repo: &str, history: &History) -> Fact<Vec<String>> {
        let holds = |holder: &String| match history {
            History::All => true,
            History::OnlyOn { branch, kept } => {
                branch.as_ref() == Some(holder)
                    && kept.as_ref().is_none_or(|kept| kept != "HEAD" && kept != holder)
            }
        };
        let commits = self.git(repo)?.unpushed.iter().filter(|(holder, _)| holds(holder));
        Ok(commits.map(|(_, commit)| commit.clone()).collect())
    }

    fn branches(&self, repo: &str) -> Fact<Branches> {
        Ok(self.git(repo)?.branches.clone())
    }

    fn worktrees(&self, repo: &str) -> Fact<Vec<String>> {
        Ok(self.git(repo)?.worktrees.clone())
    }

    fn git_alias(&self, repo: &str, name: &str) -> Fact<Option<String>> {
        Ok(self.repos.get(repo).and_then(|repo| repo.aliases.get(name)).cloned())
    }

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
        Ok(self.processes.iter().filter(matches).map(|(process, _)| process.clone()).collect())
    }

    fn written_secrets(&self) -> &[String] {
        &[]
    }

    fn was_written(&self, _: &str) -> bool {
        false
    }

    fn caller(&self) -> Caller {
        self.conditions.caller
    }

    fn now(&self) -> i64 {
        self.conditions.now
    }

    fn free_disk(&self, _: &str) -> Fact<u64> {
        Ok(self.conditions.free_disk)
    }

    fn used_swap(&self) -> Fact<u64> {
        Ok(self.conditions.used_swap)
    }

    fn spent(&self, _: Option<&str>) -> Fact<f64> {
        Ok(self.conditions.spent)
    }

    fn mismatched_accounts(&self) -> Fact<Vec<String>> {
        Ok(self.conditions.mismatched_accounts.clone())
    }

    fn keeper_has_telegram(&self) -> bool {
        self.conditions.keeper_has_telegram
    }

    fn snapshot(&self, check: &Check) -> Fact<Snapshot> {
        let edits =
            self.git(&check.root)?.changes.iter().filter(|row| matches!(row.state, State::Edited { .. }));
        let edited = edits.map(|row| row.path.clone()).collect();
        Ok(Snapshot { hash: check.root.clone(), commit: self.commit(&check.root, "HEAD")?, edited })
    }

    fn clearances(&self, check: &Check) -> Fact<Vec<Clearance>> {
        let Snapshot { hash, commit, .. } = self.snapshot(check)?;
        let passed = Clearance { hash, commit, standing: Standing::Passed };
        Ok(Vec::from_iter(self.conditions.checked.contains(&check.root).then_some(passed)))
    }

    /// Each branch has a commit of its own, of the same name.
    fn commit(&self, repo: &str, revision: &str) -> Fact<Option<String>> {
        Ok(if revision == "HEAD" { self.git(repo)?.branches.current.clone() } else { Some(revision.into()) })
    }
}
