//! Reads the file. A keeper goes on with the last good one, even across a restart.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use seats::Instance;
use store::files;

use super::schema::Config;

pub(super) const MAX_FILE_SIZE: u64 = 1 << 20;
const LAST_GOOD: &str = "last-good.toml";

/// Reads the config's text. A missing file reads as empty.
pub(super) fn read(path: &Path) -> Result<String> {
    let bytes =
        files::read(path, MAX_FILE_SIZE).with_context(|| format!("{} cannot be read", path.display()))?;
    String::from_utf8(bytes.unwrap_or_default()).map_err(|_| anyhow!("{}: save it as UTF-8", path.display()))
}

pub(super) fn parse(path: &Path, text: &str) -> Result<Config> {
    // An error may quote a value, and that may be the bot's token under the wrong key.
    Config::parse(text)
        .map_err(|problem| anyhow!("{}, {}", path.display(), redact::secrets(&problem.to_string())))
}

fn load_from(path: &Path) -> Result<Config> {
    parse(path, &read(path)?)
}

pub fn load(instance: &Instance) -> Result<Config> {
    load_from(&instance.config_path())
}

/// Loads the config, or the last good one if it is broken, so that the owner can still be reached.
pub fn load_or_last_good(instance: &Instance) -> Config {
    load(instance).or_else(|_| load_from(&instance.path(LAST_GOOD))).unwrap_or_default()
}

/// The config of a running keeper.
pub struct Source {
    text: Option<String>,
    was_empty: bool,
    pub config: Arc<Config>,
    /// What is wrong with the file as it is now.
    pub problem: Option<String>,
}

impl Source {
    /// Fails where the file is broken and there never was a good one.
    pub fn open(instance: &Instance) -> Result<Self> {
        if !instance.path(LAST_GOOD).exists() {
            load(instance)?;
        }
        Ok(Self { text: None, was_empty: false, config: load_or_last_good(instance).into(), problem: None })
    }

    pub fn refresh(&mut self, instance: &Instance) {
        if let Err(error) = self.reload(instance) {
            self.problem = Some(format!("{error:#}"));
        }
    }

    fn reload(&mut self, instance: &Instance) -> Result<()> {
        let path = instance.config_path();
        let text = read(&path).inspect_err(|_| self.text = None)?;
        // Some editors empty or remove a file for a moment as they save it, so an empty file is
        // applied only when it is seen twice in a row.
        let was_empty = std::mem::replace(&mut self.was_empty, text.is_empty());
        if self.text.as_ref() != Some(&text) && (was_empty || !text.is_empty()) {
            let text = self.text.insert(text);
            (self.config, self.problem) = (parse(&path, text)?.into(), None);
            // A full disk is no reason to refuse a good file.
            let _ = files::replace(&instance.path(LAST_GOOD), text.as_bytes());
        }
        Ok(())
    }
}
