//! Where each host keeps its files, and where ours go.

use std::env;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Context, Result};
use hosts::Host;
use store::Store;

pub const CLI: &str = "shutgate";
pub const HOOK: &str = "shutgate-hook";
const MANAGED_DIRECTORY: &str = "/opt/shutgate";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// Everything that this user runs.
    User,
    /// One project, in files that can be committed.
    Project,
    /// Every user of the machine, in files that only root can change.
    Managed,
}

impl Scope {
    pub const ALL: [Scope; 3] = [Scope::User, Scope::Project, Scope::Managed];

    pub fn name(self) -> &'static str {
        match self {
            Scope::User => "user",
            Scope::Project => "project",
            Scope::Managed => "managed",
        }
    }
}

impl FromStr for Scope {
    type Err = anyhow::Error;

    fn from_str(name: &str) -> Result<Self> {
        Scope::ALL.into_iter().find(|scope| scope.name() == name).context("no such scope")
    }
}

#[derive(Clone, Debug)]
pub struct Places {
    pub store: Store,
    /// The repository around the current directory, else that directory. Home and `/` are no project.
    pub project: Option<PathBuf>,
    /// What system paths start from: `/`, or the directory in which an image or a package is built.
    pub root: PathBuf,
}

impl Places {
    pub fn here(store: &Store) -> Result<Self> {
        anyhow::ensure!(store.home().is_absolute(), "HOME is not an absolute path");
        let cwd = env::current_dir().context("the current folder cannot be found")?;
        let home = store.home().canonicalize().unwrap_or_else(|_| store.home().into());
        let can_be_project = |directory: &&Path| *directory != home && directory.parent().is_some();
        let mut directories = cwd.ancestors().take_while(can_be_project);
        let project = directories
            .clone()
            .find(|directory| directory.join(".git").exists())
            .or_else(|| directories.next());
        Ok(Self { store: store.clone(), project: project.map(Into::into), root: "/".into() })
    }

    /// `path` as a person would type it.
    pub fn shown(&self, path: &Path) -> String {
        path.strip_prefix(self.store.home())
            .map_or_else(|_| path.into(), |rest| Path::new("~").join(rest))
            .display()
            .to_string()
    }

    /// Returns the host's own directory in a scope. There is none for a project outside one.
    pub(crate) fn directory(&self, host: Host, scope: Scope) -> Option<PathBuf> {
        Some(match (scope, host) {
            (Scope::User, _) => self.user_directory(host),
            (Scope::Project, Host::Copilot) => self.project.as_ref()?.join(".github"),
            (Scope::Project, _) => self.project.as_ref()?.join(format!(".{host}")),
            (Scope::Managed, _) => self.below_root(managed_directory(host)),
        })
    }

    pub(crate) fn user_directory(&self, host: Host) -> PathBuf {
        let home = self.store.home();
        let or = |name, default: &Path| {
            env::var_os(name)
                .map(PathBuf::from)
                .filter(|path| path.is_absolute())
                .unwrap_or_else(|| default.into())
        };
        match host {
            Host::Claude => or("CLAUDE_CONFIG_DIR", &home.join(".claude")),
            Host::Codex => or("CODEX_HOME", &home.join(".codex")),
            Host::Gemini => or("GEMINI_CLI_HOME", home).join(".gemini"),
            Host::Copilot => or("COPILOT_HOME", &home.join(".copilot")),
            Host::Cursor => home.join(".cursor"),
            Host::Opencode => or("XDG_CONFIG_HOME", &home.join(".config")).join("opencode"),
        }
    }

    /// The hosts that have a directory in the home or a program on the `PATH`.
    pub fn installed_hosts(&self) -> Vec<Host> {
        let has_program = |host: Host| {
            which::which(host.name()).is_ok()
                || (host == Host::Cursor && which::which("cursor-agent").is_ok())
        };
        Host::ALL
            .into_iter()
            .filter(|host| self.user_directory(*host).is_dir() || has_program(*host))
            .collect()
    }

    /// The directory that the binaries are copied to.
    pub fn binaries(&self, scope: Scope) -> PathBuf {
        if scope == Scope::Managed { self.below_root(MANAGED_DIRECTORY) } else { self.store.path("bin") }
    }

    /// The hook's path as hosts are given it. A project's files are shared, so they name no machine's home.
    pub(crate) fn hook(&self, scope: Scope) -> String {
        match scope {
            Scope::User => self.binaries(scope).join(HOOK).display().to_string(),
            Scope::Project => format!("~/.shutgate/bin/{HOOK}"),
            Scope::Managed => format!("{MANAGED_DIRECTORY}/{HOOK}"),
        }
    }

    /// Where backups and the list of what was installed go. `sudo` may keep a user's HOME, and a file
    /// of root's in there would stop that user's gate.
    pub fn ledger(&self, scope: Scope) -> Store {
        if scope == Scope::Managed { Store::in_home(self.binaries(scope)) } else { self.store.clone() }
    }

    fn below_root(&self, path: &str) -> PathBuf {
        self.root.join(path.trim_start_matches('/'))
    }
}

fn managed_directory(host: Host) -> &'static str {
    match (host, cfg!(target_os = "macos")) {
        (Host::Claude, false) => "/etc/claude-code",
        (Host::Claude, true) => "/Library/Application Support/ClaudeCode",
        (Host::Codex, _) => "/etc/codex",
        (Host::Gemini, false) => "/etc/gemini-cli",
        (Host::Gemini, true) => "/Library/Application Support/GeminiCli",
        (Host::Copilot, _) => "/etc/github-copilot",
        (Host::Cursor, false) => "/etc/cursor",
        (Host::Cursor, true) => "/Library/Application Support/Cursor",
        (Host::Opencode, false) => "/etc/opencode",
        (Host::Opencode, true) => "/Library/Application Support/opencode",
    }
}
