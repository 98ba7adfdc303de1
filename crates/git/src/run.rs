//! Starts `git` so that it runs nothing else.
//!
//! An agent may have written the repository's configuration, and a project can set the hook's
//! environment. So git is taken from the system's directories, inherits nothing, and has every setting
//! that names a program overridden.

use std::cell::{OnceCell, RefCell};
use std::fmt::Display;
use std::process::Command;
use std::time::Duration;

use model::{Unknown, path};

use super::layout::Directories;

const TIME_LIMIT: Duration = Duration::from_secs(2);
const MAX_OUTPUT: usize = 256 << 20;
/// On macOS `/usr/bin/git` is a slow launcher, so Homebrew's comes first.
const PROGRAMS: [&str; 8] = [
    "/opt/homebrew/bin/git",
    "/usr/bin/git",
    "/usr/local/bin/git",
    "/opt/local/bin/git",
    "/run/current-system/sw/bin/git",
    "/nix/var/nix/profiles/default/bin/git",
    "/home/linuxbrew/.linuxbrew/bin/git",
    "~/.nix-profile/bin/git",
];
const ENVIRONMENT: [(&str, &str); 7] = [
    ("GIT_CONFIG_NOSYSTEM", "1"),
    ("GIT_LITERAL_PATHSPECS", "1"),
    ("GIT_NO_REPLACE_OBJECTS", "1"),
    ("GIT_OPTIONAL_LOCKS", "0"),
    // A partial clone would fetch what it lacks, through a program of its choice.
    ("GIT_ALLOW_PROTOCOL", ""),
    ("GIT_NO_LAZY_FETCH", "1"),
    ("PATH", "/usr/bin:/bin"),
];
const OVERRIDES: [&str; 3] = ["core.fsmonitor=", "core.hooksPath=/dev/null", "core.untrackedCache=false"];
/// An index of about 10,000 files. Below it, looking at everything is as quick as starting git twice.
const LARGE_INDEX: u64 = 1 << 20;
const MAX_SCOPES: usize = 3;

pub struct Repo {
    pub root: String,
    pub directories: Directories,
    home: String,
    is_large: OnceCell<bool>,
    scopes: RefCell<Vec<String>>,
}

impl Repo {
    pub fn new(root: &str, home: &str) -> Self {
        Self {
            root: root.into(),
            directories: Directories::of(root),
            home: home.into(),
            is_large: OnceCell::new(),
            scopes: RefCell::default(),
        }
    }

    /// How much to look at for a question about `path`: in a large repository only that path, until
    /// so many have been asked about that one look at everything is cheaper.
    pub fn scope_for<'a>(&'a self, path: &'a str) -> &'a str {
        let index = || std::fs::metadata(path::join(&self.directories.own, "index"));
        if !*self.is_large.get_or_init(|| index().is_ok_and(|index| index.len() > LARGE_INDEX)) {
            return &self.root;
        }
        let mut scopes = self.scopes.borrow_mut();
        if scopes.len() < MAX_SCOPES && !scopes.iter().any(|scope| *scope == path || *scope == self.root) {
            scopes.push(path.into());
        }
        if scopes.iter().any(|scope| scope == path) { path } else { &self.root }
    }

    /// Every setting of a section, as `name\nvalue\0`. Git is asked only where one could exist.
    pub fn settings(&self, section: &str) -> Result<String, Unknown> {
        let files = [
            path::join(&self.directories.common, "config"),
            path::join(&self.directories.own, "config.worktree"),
            path::join(&self.home, ".gitconfig"),
            path::join(&self.home, ".config/git/config"),
        ];
        let could_set_it = |file: &String| match store::files::read(file.as_ref(), 1 << 20) {
            Ok(bytes) => {
                let text = String::from_utf8_lossy(&bytes.unwrap_or_default()).to_ascii_lowercase();
                text.contains(section) || text.contains("include")
            }
            Err(_) => true,
        };
        if !files.iter().any(could_set_it) {
            return Ok(String::new());
        }
        let all = self.run(&["config", "--list", "-z"])?;
        let is_wanted = |setting: &&str| setting.split_once('.').is_some_and(|(name, _)| name == section);
        Ok(all.split_inclusive('\0').filter(is_wanted).collect())
    }

    /// The options that switch every content filter off, for commands that read the working tree.
    pub fn without_filters(&self) -> Result<Vec<String>, Unknown> {
        let mut options = Vec::new();
        for setting in self.settings("filter")?.split_terminator('\0') {
            let name = setting.split('\n').next().unwrap_or_default();
            if name.contains(['=', char::REPLACEMENT_CHARACTER]) {
                return Err(Unknown::new(format!("git's setting {name} cannot be switched off")));
            }
            options.extend(["-c".into(), format!("{name}=")]);
        }
        Ok(options)
    }

    pub fn run(&self, arguments: &[&str]) -> Result<String, Unknown> {
        self.query(arguments)?.output()
    }

    pub fn query(&self, arguments: &[&str]) -> Result<Query, Unknown> {
        let mut programs = PROGRAMS.iter().map(|program| program.replacen('~', &self.home, 1));
        let program = programs.find(|program| std::fs::metadata(program).is_ok());
        let mut git = Command::new(program.ok_or(Unknown::new("git is not in the system's folders"))?);
        git.env_clear().envs(ENVIRONMENT).env("HOME", &self.home);
        // Naming both keeps git from looking further up, and from following `core.worktree`.
        git.args(["--no-pager", "-C", &self.root, "--git-dir=.git", "--work-tree=."]);
        git.args(OVERRIDES.iter().flat_map(|setting| ["-c", setting])).args(arguments);
        Ok(Query { git, root: self.root.clone() })
    }
}

/// A `git` that has yet to run, which another thread may do.
pub struct Query {
    pub git: Command,
    root: String,
}

impl Query {
    pub fn output(mut self) -> Result<String, Unknown> {
        let failed = |cause: &dyn Display| Unknown::new(format!("git failed in {}: {cause}", self.root));
        let output =
            sys::children::output(&mut self.git, TIME_LIMIT, MAX_OUTPUT).map_err(|error| failed(&error))?;
        if !output.status.success() {
            return Err(failed(&output.status));
        }
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }
}
