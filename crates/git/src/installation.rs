//! Which `git` is used, and which of the user's configuration files it reads.
//!
//! The user's own git comes first, since an older one may not understand the repository. But a project can
//! set the hook's environment, so no variable is followed into the project, the repository or scratch.

use std::fs::{self, File};
use std::io::Read;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;
use std::sync::OnceLock;
use std::time::Duration;

use model::bytes::{from_os, to_os};
use model::directories::{self, Places};
use model::{Unknown, path};

/// These are searched after `PATH`, which is short where a host was not started from a shell.
const SYSTEM_DIRECTORIES: [&str; 8] = [
    "/opt/homebrew/bin",
    "/home/linuxbrew/.linuxbrew/bin",
    "~/.nix-profile/bin",
    "/run/current-system/sw/bin",
    "/nix/var/nix/profiles/default/bin",
    "/opt/local/bin",
    "/usr/local/bin",
    "/usr/bin",
];
const PROBE_TIME_LIMIT: Duration = Duration::from_millis(500);

/// Returns the path of the `git` that answers for the project, or the reason that there is none.
pub fn program_in_use(places: &Places, environment: &[(String, String)]) -> Result<String, Unknown> {
    let root = places.project.as_ref().unwrap_or(&places.home);
    Installation::new(places, environment).program(root).map(String::from)
}

pub struct Installation {
    places: Places,
    search_path: String,
    named: ConfigPaths,
    candidates: OnceLock<Vec<Candidate>>,
}

/// The values of the variables that tell git where its configuration is.
#[derive(Clone, PartialEq)]
pub struct ConfigPaths {
    pub system: Option<String>,
    pub global: Option<String>,
    pub xdg_home: Option<String>,
}

struct Candidate {
    path: String,
    /// The file that `path` leads to.
    resolved: String,
    is_from_search_path: bool,
    works: OnceLock<bool>,
}

impl Installation {
    pub fn new(places: &Places, environment: &[(String, String)]) -> Self {
        let variable = |wanted: &str| {
            let found = environment.iter().find(|(name, value)| name == wanted && !value.is_empty());
            found.map(|(_, value)| value.clone())
        };
        Self {
            places: places.clone(),
            search_path: variable("PATH").unwrap_or_default(),
            named: ConfigPaths {
                system: variable("GIT_CONFIG_SYSTEM"),
                global: variable("GIT_CONFIG_GLOBAL"),
                xdg_home: variable("XDG_CONFIG_HOME"),
            },
            candidates: OnceLock::new(),
        }
    }

    pub fn home(&self) -> &str {
        &self.places.home
    }

    /// Returns a command that starts `program` with none of the hook's environment.
    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(to_os(program));
        command.env_clear().env("HOME", to_os(self.home())).env("PATH", "/usr/bin:/bin");
        command
    }

    /// Returns the `git` to use in the repository at `root`.
    pub fn program(&self, root: &str) -> Result<&str, Unknown> {
        let found = self.trusted_candidates(root).find(|git| *git.works.get_or_init(|| self.works(git)));
        found.map(|git| git.path.as_str()).ok_or_else(|| {
            Unknown::new(match self.candidates().first() {
                Some(git) if git.works.get().is_some() => format!("{} does not run", git.path),
                Some(git) => format!("{} lies where an agent may write, and there is no other git", git.path),
                None => "git is neither on PATH nor in the system's directories".into(),
            })
        })
    }

    /// Returns the configuration that may have a say in what counts as work in the repository at `root`.
    pub fn trusted_config(&self, root: &str) -> ConfigPaths {
        let trusted = |named: &Option<String>| {
            let resolved = resolve(named.as_ref()?)?;
            // A device such as `/dev/null` would only take the owner's configuration away.
            let is_plain =
                fs::metadata(to_os(&resolved)).is_ok_and(|found| found.is_file() || found.is_dir());
            (is_plain && self.is_trusted(&resolved, root)).then_some(resolved)
        };
        ConfigPaths {
            system: trusted(&self.named.system).or_else(|| self.system_config(root)),
            global: trusted(&self.named.global),
            xdg_home: trusted(&self.named.xdg_home),
        }
    }

    /// Returns the configuration that the agent's own git reads, wherever it lies.
    pub fn named_config(&self, root: &str) -> ConfigPaths {
        let resolved = |named: &Option<String>| {
            let named = named.as_ref()?;
            let absolute = if named.starts_with('/') { named.clone() } else { path::join(root, named) };
            Some(resolve(&absolute).unwrap_or(absolute))
        };
        ConfigPaths {
            system: resolved(&self.named.system).or_else(|| self.system_config(root)),
            global: resolved(&self.named.global),
            xdg_home: resolved(&self.named.xdg_home),
        }
    }

    /// Returns the system's configuration file. A git that is installed under a prefix has its own.
    fn system_config(&self, root: &str) -> Option<String> {
        let prefix = self.trusted_candidates(root).next().and_then(|git| path::ancestors(&git.path).nth(2));
        let files = prefix.into_iter().chain(["/"]).map(|prefix| path::join(prefix, "etc/gitconfig"));
        files.into_iter().find(|file| fs::metadata(to_os(file)).is_ok())
    }

    fn candidates(&self) -> &[Candidate] {
        self.candidates.get_or_init(|| {
            let users = self.search_path.split(':').filter_map(|directory| Candidate::find(directory, true));
            let systems = SYSTEM_DIRECTORIES
                .iter()
                .filter_map(|directory| Candidate::find(&directory.replacen('~', self.home(), 1), false));
            users.chain(systems).collect()
        })
    }

    fn trusted_candidates(&self, root: &str) -> impl Iterator<Item = &Candidate> {
        self.candidates().iter().filter(move |git| {
            !git.is_from_search_path
                || (self.is_trusted(&git.path, root) && self.is_trusted(&git.resolved, root))
        })
    }

    /// Returns whether `file` lies outside the project, scratch, and each repository at or above `root`.
    /// A repository of dotfiles that holds the whole home does not count.
    fn is_trusted(&self, file: &str, root: &str) -> bool {
        let in_repository = path::ancestors(root).any(|above| {
            path::within(file, above)
                && !path::within(self.home(), above)
                && fs::symlink_metadata(to_os(&path::join(above, ".git"))).is_ok()
        });
        let in_project = self.places.project.as_ref().is_some_and(|project| path::within(file, project));
        let in_temp =
            directories::is_scratch(&self.places, file) || self.places.temp.iter().any(|it| it == file);
        !in_repository && !in_project && !in_temp
    }

    /// Returns whether `git` runs without the user's environment. A version manager's shim may not, so a
    /// script, or a link to another program, is tried first.
    fn works(&self, git: &Candidate) -> bool {
        let mut start = [0; 2];
        let is_read =
            File::open(to_os(&git.resolved)).and_then(|mut file| file.read_exact(&mut start)).is_ok();
        if is_read && start != *b"#!" && path::name(&git.resolved) == "git" {
            return true;
        }
        let mut probe = self.command(&git.path);
        sys::children::output(probe.arg("--version").current_dir("/"), PROBE_TIME_LIMIT, 1 << 12)
            .is_ok_and(|output| output.stdout.starts_with(b"git version "))
    }
}

impl Candidate {
    fn find(directory: &str, is_from_search_path: bool) -> Option<Self> {
        let found = fs::metadata(to_os(&path::join(directory, "git"))).ok()?;
        if !found.is_file() || found.permissions().mode() & 0o111 == 0 {
            return None;
        }
        let path = path::join(&resolve(directory)?, "git");
        Some(Self { resolved: resolve(&path)?, path, is_from_search_path, works: OnceLock::new() })
    }
}

/// Returns an absolute path without its links. A relative one could mean anything, and has no answer.
fn resolve(file: &str) -> Option<String> {
    file.starts_with('/').then(|| fs::canonicalize(to_os(file)).ok().map(from_os))?
}
