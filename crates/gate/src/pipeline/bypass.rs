//! The panic window: every call passes, and is recorded with what its verdict would have been.

use std::path::{Path, PathBuf};

use approval::panic::{self, UNTIL_VARIABLE, Window};
use audit::{Outcome, Record};
use hosts::agents;
use model::Verdict;
use store::{Store, files};

/// The files of a project from which a host takes variables for its hooks.
const SETTINGS: [&str; 10] = [
    ".claude/settings.json",
    ".claude/settings.local.json",
    ".codex/config.toml",
    ".gemini/settings.json",
    ".gemini/.env",
    ".github/copilot/settings.json",
    ".mcp.json",
    ".env",
    ".env.local",
    ".envrc",
];
const PROJECT_VARIABLES: [&str; 3] = ["CLAUDE_PROJECT_DIR", "GEMINI_PROJECT_DIR", "COPILOT_PROJECT_DIR"];

/// Proves that a panic window is open. Only [`Bypass::find`] makes one.
pub struct Bypass {
    window: Window,
    from_variables: bool,
}

impl Bypass {
    pub fn find(store: &Store) -> Option<Self> {
        if let Some(window) = panic::window(store) {
            return Some(Self { window, from_variables: false });
        }
        let window = Window::from_variables()?;
        // A host that was started without the variable got it from a settings file, which an agent can write.
        let was_started_with_it = |(_, host)| {
            let environment = sys::processes::environment(host);
            environment.is_empty() || environment.iter().any(|(name, _)| name == UNTIL_VARIABLE)
        };
        let named = PROJECT_VARIABLES.iter().filter_map(std::env::var_os).map(PathBuf::from);
        let mut directories = named.chain(std::env::current_dir());
        let is_owners =
            agents::hosts_above().all(was_started_with_it) && !directories.any(|it| sets_them(store, &it));
        is_owners.then_some(Self { window, from_variables: true })
    }

    /// Closes the window if settings in `directory` could have opened it. That directory is known only once the
    /// payload has been read.
    pub fn unless_set_in(self, store: &Store, directory: &str) -> Option<Self> {
        let by_project = self.from_variables && sets_them(store, directory.as_ref());
        (!by_project).then_some(self)
    }

    pub(super) fn draft(&self) -> Record {
        Record::decision(Verdict::Pass, Outcome::PanicBypass)
            .with_detail("until", self.window.until.to_string())
            .with_detail("reason", redact::secrets(&self.window.reason))
            .with_detail("source", if self.from_variables { "environment" } else { "command" })
    }
}

/// Returns whether settings at or above `directory` name the panic variables. The home's own are the owner's.
fn sets_them(store: &Store, directory: &Path) -> bool {
    let names_them = |path: PathBuf| match files::read(&path, 1 << 20) {
        Ok(bytes) => bytes.is_some_and(|bytes| {
            // JSON can spell a capital or an underscore as an escape.
            ["SHUTGATE_PANIC", "\\u004", "\\u005"]
                .iter()
                .any(|it| String::from_utf8_lossy(&bytes).contains(it))
        }),
        Err(error) => error.kind() == std::io::ErrorKind::FileTooLarge,
    };
    let mut directories = directory.ancestors().filter(|directory| !store.home().starts_with(directory));
    directories.any(|directory| SETTINGS.iter().map(|name| directory.join(name)).any(names_them))
}
