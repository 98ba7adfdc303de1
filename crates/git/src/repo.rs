//! One repository: how git is run in it, and how it is configured.

use std::sync::{Arc, OnceLock};
use std::time::Instant;

use model::{Unknown, path};
use world::Setting;

use crate::config::Variables;
use crate::directories::Directories;
use crate::installation::{ConfigPaths, Installation};
use crate::run::Query;

pub struct Repo {
    pub root: String,
    pub directories: Directories,
    installation: Arc<Installation>,
    trusted_config: OnceLock<ConfigPaths>,
    variables: OnceLock<Variables>,
    /// What `git config --list -z` printed.
    listing: OnceLock<Result<String, Unknown>>,
}

impl Repo {
    pub fn new(root: &str, installation: &Arc<Installation>) -> Self {
        Self {
            root: root.into(),
            directories: Directories::of(root),
            installation: Arc::clone(installation),
            trusted_config: OnceLock::new(),
            variables: OnceLock::new(),
            listing: OnceLock::new(),
        }
    }

    pub fn git(&self) -> Result<Query, Unknown> {
        Query::new(&self.installation, self.trusted_config(), &self.root)
    }

    pub fn run(&self, arguments: &[&str], deadline: Instant) -> Result<String, Unknown> {
        self.git()?.with(arguments).output(deadline)
    }

    /// Returns each setting of `section.*.name`, the one that wins last. Git is asked only where one may exist.
    pub fn settings(&self, section: &str, name: &str, deadline: Instant) -> Result<Vec<Setting>, Unknown> {
        let variables =
            self.variables.get_or_init(|| Variables::read(self.config_files(), self.installation.home()));
        if !variables.may_include(name) {
            return Ok(Vec::new());
        }
        let list = |config: &ConfigPaths| {
            Query::new(&self.installation, config, &self.root)?
                .with(["config", "--list", "-z"])
                .output(deadline)
        };
        let listing = self.listing.get_or_init(|| self.configs().iter().map(list).collect());
        let settings =
            listing.as_ref().map_err(Unknown::clone)?.split_terminator('\0').filter_map(|setting| {
                // A variable without a value is true.
                let (key, value) = setting.split_once('\n').unwrap_or((setting, "true"));
                Setting::of(section, name, key, value)
            });
        Ok(settings.collect())
    }

    fn trusted_config(&self) -> &ConfigPaths {
        self.trusted_config.get_or_init(|| self.installation.trusted_config(&self.root))
    }

    /// Returns the configurations to look for settings in. What a project's variables name is searched as
    /// well as the owner's own, so that it can add an alias but hide none.
    fn configs(&self) -> Vec<ConfigPaths> {
        let mut configs = vec![self.trusted_config().clone(), self.installation.named_config(&self.root)];
        configs.dedup();
        configs
    }

    fn config_files(&self) -> Vec<String> {
        let home = self.installation.home();
        let mut files = vec![
            path::join(&self.directories.common, "config"),
            path::join(&self.directories.own, "config.worktree"),
            path::join(home, ".gitconfig"),
            path::join(home, ".config/git/config"),
        ];
        for ConfigPaths { system, global, xdg_home } in self.configs() {
            let xdg = xdg_home.map(|directory| path::join(&directory, "git/config"));
            files.extend([system, global, xdg].into_iter().flatten());
        }
        files
    }
}
