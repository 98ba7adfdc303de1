//! What keeps a host from running a hook that is registered: other settings, variables, missing trust.

use std::env;
use std::path::{Path, PathBuf};

use hosts::Host;
use serde_json::Value;

use crate::codex::{self, Config};
use crate::entries::{self, HookRole};
use crate::places::{Places, Scope};
use crate::site::Site;
use crate::{disk, json, opencode};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Switch {
    pub problem: String,
    pub fix: String,
}

/// All that keeps `host` from running the hook of `scope` in the current directory.
pub fn switches(places: &Places, host: Host, scope: Scope) -> Vec<Switch> {
    let Ok(site) = Site::new(places, host, scope) else { return Vec::new() };
    let mut search = Search { places, site, found: Vec::new() };
    match host {
        Host::Claude => search.claude(),
        Host::Codex => search.codex(),
        Host::Gemini => search.gemini(),
        Host::Copilot => search.copilot(),
        Host::Opencode => search.opencode(),
        Host::Cursor => {}
    }
    search.found
}

/// Returns whether the host skips the site's hook because it does not trust the current directory. It asks about that
/// by itself when it is first started there.
pub(crate) fn distrusts_directory(places: &Places, site: &Site) -> bool {
    let Some(project) = &places.project else { return false };
    let directory = places.user_directory(site.host);
    match (site.host, site.scope) {
        (Host::Codex, Scope::Project) => !config(&directory.join("config.toml")).is_some_and(|config| {
            config
                .get(&["projects", &project.to_string_lossy(), "trust_level"])
                .is_some_and(|level| level.as_str() == Some("trusted"))
        }),
        (Host::Gemini, _) => {
            let trusts = |(path, level): (&String, &Value)| match level.as_str() {
                Some("TRUST_FOLDER") => project.starts_with(path),
                Some("TRUST_PARENT") => {
                    model::path::parent(path).is_some_and(|parent| project.starts_with(parent))
                }
                _ => false,
            };
            settings(&directory.join("settings.json"))["security"]["folderTrust"]["enabled"] != false
                && !settings(&directory.join("trustedFolders.json"))
                    .as_object()
                    .into_iter()
                    .flatten()
                    .any(trusts)
        }
        _ => false,
    }
}

struct Search<'p> {
    places: &'p Places,
    site: Site,
    found: Vec<Switch>,
}

impl Search<'_> {
    fn claude(&mut self) {
        let mut managed = self.files(Host::Claude, &[Scope::Managed], &["managed-settings.json"]);
        let drop_ins = self.files(Host::Claude, &[Scope::Managed], &["managed-settings.d"]);
        managed.extend(
            drop_ins
                .iter()
                .flat_map(|directory| directory.read_dir())
                .flatten()
                .flatten()
                .map(|file| file.path()),
        );
        self.setting(&managed, "disableAllHooks", true);
        if self.site.scope == Scope::Managed {
            return;
        }
        if let Some(key) = gate::hook::unhook::mistyped(&settings(&self.site.path)) {
            let file = self.places.shown(&self.site.path);
            self.add(
                &format!("Claude Code ignores {file}, since its `{key}` has the wrong type"),
                "claude doctor says what it should be",
            );
        }
        self.setting(&managed, "allowManagedHooksOnly", true);
        self.variables(&["CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"]);
        for file in self.claude_settings(&[Scope::User, Scope::Project]) {
            if let Some(switch) = gate::hook::unhook::off_switch(&settings(&file)) {
                self.set_in(&file, &switch);
            }
        }
    }

    fn codex(&mut self) {
        let requirements = self.files(Host::Codex, &[Scope::Managed], &["requirements.toml"]);
        let configs =
            self.files(Host::Codex, &[Scope::Managed, Scope::User, Scope::Project], &["config.toml"]);
        // From the weakest to the strongest, so that the last to set a feature decides it.
        let layers: Vec<_> =
            configs.iter().chain(&requirements).filter_map(|file| Some((file, config(file)?))).collect();
        let decided =
            |path: &[&str]| layers.iter().rev().find_map(|(file, config)| Some((*file, config.flag(path)?)));
        if let Some((file, false)) = decided(&["features", "hooks"]) {
            self.set_in(file, "features.hooks = false");
        }
        match decided(&["features", Config::TERMINALS]) {
            Some((_, false)) => {}
            Some((file, true)) => self.set_in(file, "features.unified_exec_tty = true"),
            None => self.needs_setup("what the model types into a terminal is not shown to hooks"),
        }
        if self.site.scope == Scope::Managed {
            return;
        }
        if let Some((file, true)) = decided(&["allow_managed_hooks_only"]) {
            self.set_in(file, "allow_managed_hooks_only");
        }
        let own = config(&self.places.user_directory(Host::Codex).join("config.toml"));
        let text = disk::read(&self.site.path).ok().flatten().unwrap_or_default();
        let hooks = codex::our_hooks(&self.site, &text, true).unwrap_or_default();
        if !own.as_ref().is_some_and(|config| hooks.iter().all(|hook| config.trusts(hook))) {
            self.needs_setup("Codex does not trust the hook, and skips it without a word");
        }
    }

    fn gemini(&mut self) {
        let files =
            self.files(Host::Gemini, &[Scope::Managed, Scope::Project, Scope::User], &["settings.json"]);
        let deciding = files.iter().find(|file| settings(file)["hooksConfig"]["enabled"].is_boolean());
        self.setting(deciding.map_or(&[], std::slice::from_ref), "hooksConfig.enabled", false);
        let names = [entries::NAME.into(), entries::command(Host::Gemini, &self.site.hook, HookRole::Guard)];
        for file in &files {
            let disabled = settings(file)["hooksConfig"]["disabled"].as_array().cloned().unwrap_or_default();
            if names.iter().any(|name| disabled.iter().any(|disabled| disabled == name)) {
                self.set_in(file, "hooksConfig.disabled");
            }
        }
        if self.site.scope == Scope::Managed {
            self.variables(&["GEMINI_CLI_SYSTEM_SETTINGS_PATH"]);
        }
    }

    fn copilot(&mut self) {
        if self.site.scope != Scope::Managed {
            let mut files = self.files(
                Host::Copilot,
                &[Scope::Project],
                &["copilot/settings.json", "copilot/settings.local.json"],
            );
            files.extend(self.files(Host::Copilot, &[Scope::User], &["settings.json", "config.json"]));
            files.extend(self.claude_settings(&[Scope::Project]));
            files.push(self.site.path.clone());
            self.setting(&files, "disableAllHooks", true);
        }
    }

    fn opencode(&mut self) {
        self.variables(&["OPENCODE_PURE"]);
        if self.site.scope == Scope::Managed {
            let config = self.files(Host::Opencode, &[Scope::Managed], &[opencode::MANAGED_CONFIG]);
            let text = config.first().and_then(|file| disk::read(file).ok()?).unwrap_or_default();
            if !opencode::config(&text, true).is_ok_and(|wanted| wanted == text) {
                self.needs_setup("the managed settings do not list the plugin");
            }
        }
    }

    fn files(&self, host: Host, scopes: &[Scope], names: &[&str]) -> Vec<PathBuf> {
        let directories = scopes.iter().filter_map(|scope| self.places.directory(host, *scope));
        directories.flat_map(|directory| names.iter().map(move |name| directory.join(name))).collect()
    }

    fn claude_settings(&self, scopes: &[Scope]) -> Vec<PathBuf> {
        self.files(Host::Claude, scopes, &["settings.json", "settings.local.json"])
    }

    /// Notes each file in which the dotted `key` is `off`.
    fn setting(&mut self, files: &[PathBuf], key: &str, off: bool) {
        for file in files {
            if *key.split('.').fold(&settings(file), |value, key| &value[key]) == off {
                self.set_in(file, &format!("{key}: {off}"));
            }
        }
    }

    fn variables(&mut self, names: &[&str]) {
        for name in names {
            if env::var(name).is_ok_and(|value| !matches!(value.as_str(), "" | "0" | "false")) {
                self.add(&format!("{name} is set, which switches the hook off"), &format!("unset {name}"));
            }
        }
    }

    fn set_in(&mut self, file: &Path, setting: &str) {
        let file = self.places.shown(file);
        self.add(
            &format!("{file} sets {setting}, which lets calls past the gate"),
            &format!("remove that setting from {file}"),
        );
    }

    fn needs_setup(&mut self, problem: &str) {
        self.add(problem, &self.site.setup_command());
    }

    fn add(&mut self, problem: &str, fix: &str) {
        self.found.push(Switch { problem: problem.into(), fix: fix.into() });
    }
}

/// Any host's JSON file; null if it cannot be read.
pub(crate) fn settings(file: &Path) -> Value {
    let text = disk::read(file).ok().flatten().unwrap_or_default();
    // opencode's syntax is the widest.
    json::value(Host::Opencode, &text).unwrap_or_default()
}

fn config(file: &Path) -> Option<Config> {
    Config::parse(&disk::read(file).ok()??).ok()
}
