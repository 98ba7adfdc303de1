//! Carries out `setup` and `uninstall`.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};
use audit::{self, EventKind, Record, Severity};
use hosts::Host;
use jiff::Timestamp;
use store::Store;
use store::hash::sha256;
use store::install::{self, HookFile, Install};

use crate::codex::{self, Config};
use crate::disk::{self, FileChange};
use crate::entries::HookRole;
use crate::opencode;
use crate::places::{CLI, HOOK, Places, Scope};
use crate::site::{Registration, Site};

const AUDITOR_HEAD: &str = "---
name: shutgate-auditor
description: Tries to refute one claim by reading the files. Use it before you report work as done, and give \
it the claim and the original request.
tools: Read, Grep, Glob
---
";

pub struct Installer<'p> {
    places: &'p Places,
    scope: Scope,
    dry_run: bool,
    ledger: Store,
    install: Install,
}

impl<'p> Installer<'p> {
    /// In a `dry_run` nothing is written, and each method returns what it would have changed.
    pub fn new(places: &'p Places, scope: Scope, dry_run: bool) -> Result<Self> {
        Site::new(places, Host::Claude, scope)?;
        let ledger = places.ledger(scope);
        let install = match install::read(&ledger) {
            Err(error) if store::versioned::is_of_another(&error) => {
                return Err(error).context(install::path(&ledger).display().to_string());
            }
            // A damaged list is made anew, since running `setup` is how anything here is repaired.
            install => install.unwrap_or_default(),
        };
        Ok(Self { places, scope, dry_run, ledger, install })
    }

    /// Copies this program and the hook beside it to where hosts start them. Returns those that differed.
    pub fn copy_binaries(&mut self) -> Result<Vec<PathBuf>> {
        let cli = env::current_exe().and_then(fs::canonicalize).context("this program cannot be found")?;
        let mode = if self.scope == Scope::Managed { 0o755 } else { 0o700 };
        let mut copied = Vec::new();
        for (source, name) in [(cli.with_file_name(HOOK), HOOK), (cli, CLI)] {
            let bytes = fs::read(&source).with_context(|| {
                format!(
                    "{} cannot be read: install Shutgate again, so that both programs are in one folder",
                    source.display()
                )
            })?;
            let target = self.places.binaries(self.scope).join(name);
            if name == HOOK {
                self.install.hook_hash = Some(sha256(&bytes));
            }
            let can_run =
                fs::symlink_metadata(&target).is_ok_and(|old| old.is_file() && old.mode() & mode == mode);
            if can_run && fs::read(&target).is_ok_and(|old| old == bytes) {
                continue;
            }
            if !self.dry_run {
                disk::replace(&target, &bytes, mode)
                    .with_context(|| format!("{} cannot be written", target.display()))?;
            }
            copied.push(target);
        }
        if !self.dry_run && self.scope != Scope::Managed {
            audit::reserve(&self.ledger).context("no room could be set aside for the record")?;
        }
        self.save()?;
        Ok(copied)
    }

    /// Returns whether a managed file already guards `host` for everyone, so that a second hook would only judge
    /// twice.
    pub fn is_managed(&self, host: Host) -> bool {
        let state = Site::new(self.places, host, Scope::Managed).and_then(|site| site.state());
        self.scope == Scope::User && state.is_ok_and(|state| state == Registration::Registered)
    }

    pub fn register(&mut self, host: Host) -> Result<Vec<FileChange>> {
        let site = Site::new(self.places, host, self.scope)?;
        let mut hooks = edit(&site.path, |text| site.with_ours(text))?;
        // Tried first, so that a host is never left half done by a file that cannot be edited.
        self.companion(&site, &hooks, true, false)?;
        self.apply(&mut hooks)?;
        self.remember(&site, &hooks)?;
        let mut companion = self.companion(&site, &hooks, true, !self.dry_run)?;
        companion.iter_mut().try_for_each(|change| self.apply(change))?;
        self.finish(&site, EventKind::Installed, [Some(hooks), companion])
    }

    pub fn unregister(&mut self, host: Host) -> Result<Vec<FileChange>> {
        let site = Site::new(self.places, host, self.scope)?;
        let mut hooks =
            edit(&site.path, |text| self.original(&site, text).map_or_else(|| site.without_ours(text), Ok))?;
        if self.install.file(&site.path).is_none_or(|file| file.original.is_none()) {
            hooks.remove_if_emptied();
        }
        let mut companion = self.companion(&site, &hooks, false, false)?;
        self.apply(&mut hooks)?;
        companion.iter_mut().try_for_each(|change| self.apply(change))?;
        self.install.files.retain(|file| file.path != site.path);
        self.finish(&site, EventKind::Uninstalled, [Some(hooks), companion])
    }

    /// Writes Claude Code's auditor subagent if it is `wanted`, and otherwise refreshes one that is there.
    pub fn add_auditor(&self, wanted: bool) -> Result<Vec<FileChange>> {
        let text = format!("{AUDITOR_HEAD}{}", auditor::challenge::INSTRUCTIONS);
        self.set_auditor(|old| if wanted || !old.is_empty() { text } else { String::new() })
    }

    pub fn remove_auditor(&self) -> Result<Vec<FileChange>> {
        self.set_auditor(|_| String::new())
    }

    fn set_auditor(&self, new_text: impl FnOnce(&str) -> String) -> Result<Vec<FileChange>> {
        let directory = self.places.directory(Host::Claude, self.scope).unwrap_or_default();
        let directory = if self.scope == Scope::Managed { directory.join(".claude") } else { directory };
        let mut change = edit(&directory.join("agents/shutgate-auditor.md"), |old| Ok(new_text(old)))?;
        change.remove_if_emptied();
        self.apply(&mut change)?;
        Ok(if change.before == change.after { Vec::new() } else { vec![change] })
    }

    /// Returns the text from before `setup`, if nothing but `setup` has changed the file since.
    fn original(&self, site: &Site, text: &str) -> Option<String> {
        let original = match self.install.file(&site.path).and_then(|file| file.original.as_ref()) {
            Some(backup) => disk::read(backup).ok()??,
            None => String::new(),
        };
        (site.with_ours(&original).ok()? == text).then_some(original)
    }

    /// Returns the change to the other file that a host needs before it runs our hook, where there is one.
    fn companion(
        &self,
        site: &Site,
        hooks: &FileChange,
        adding: bool,
        may_ask: bool,
    ) -> Result<Option<FileChange>> {
        let directory = self.places.directory(site.host, self.scope).unwrap_or_default();
        let [before, after] = [&hooks.before, &hooks.after].map(|text| text.as_deref().unwrap_or_default());
        let change = match (site.host, self.scope) {
            (Host::Opencode, Scope::Managed) => {
                edit(&directory.join(opencode::MANAGED_CONFIG), |text| opencode::config(text, adding))
            }
            (Host::Codex, Scope::Managed) => edit(&directory.join("requirements.toml"), |text| {
                let mut config = Config::parse(text)?;
                if adding {
                    config.set_feature("hooks", true)?;
                    config.set_feature(Config::TERMINALS, false)?;
                } else {
                    config.reset_features();
                }
                Ok(config.text())
            }),
            (Host::Codex, _) => edit(&self.places.user_directory(Host::Codex).join("config.toml"), |text| {
                let mut config = Config::parse(text)?;
                if before != after {
                    codex::forget(&mut config, site, before, after)?;
                }
                if adding {
                    config.set_feature(Config::TERMINALS, false)?;
                    codex::our_hooks(site, after, may_ask)?.iter().try_for_each(|hook| config.trust(hook))?;
                } else if !self
                    .install
                    .files
                    .iter()
                    .any(|file| file.host == "codex" && file.path != site.path)
                {
                    config.reset_features();
                }
                Ok(config.text())
            }),
            _ => return Ok(None),
        };
        change.map(Some)
    }

    fn apply(&self, change: &mut FileChange) -> Result<()> {
        if self.dry_run || change.before == change.after {
            return Ok(());
        }
        let path = &change.path;
        let backup = change.before.as_ref().map(|text| install::back_up(&self.ledger, path, text.as_bytes()));
        change.backup =
            backup.transpose().with_context(|| format!("{} cannot be backed up", path.display()))?;
        let is_shared = self.scope == Scope::Managed
            || self.places.project.as_ref().is_some_and(|project| path.starts_with(project));
        match &change.after {
            Some(text) => disk::rewrite(path, text.as_bytes(), if is_shared { 0o644 } else { 0o600 }),
            None => fs::remove_file(path),
        }
        .with_context(|| format!("{} cannot be written", path.display()))
    }

    fn remember(&mut self, site: &Site, hooks: &FileChange) -> Result<()> {
        let [before, after] = [&hooks.before, &hooks.after].map(|text| text.as_deref().unwrap_or_default());
        let known = self.install.file(&site.path);
        let file = HookFile {
            host: site.host.name().into(),
            path: site.path.clone(),
            project: self.places.project.clone().filter(|_| self.scope == Scope::Project),
            guards: site.entries(&[HookRole::Guard]),
            hooks_hash: site.hooks_hash(after)?,
            original: match site.without_ours(before)? == before {
                true => hooks.backup.clone(),
                false => known.and_then(|file| file.original.clone()),
            },
            since: known.filter(|_| before == after).map_or_else(Timestamp::now, |file| file.since),
        };
        match self.install.files.iter_mut().find(|known| known.path == site.path) {
            Some(known) => *known = file,
            None => self.install.files.push(file),
        }
        self.save()
    }

    fn finish(
        &self,
        site: &Site,
        kind: EventKind,
        changes: [Option<FileChange>; 2],
    ) -> Result<Vec<FileChange>> {
        let changes: Vec<_> =
            changes.into_iter().flatten().filter(|change| change.before != change.after).collect();
        self.save()?;
        if !self.dry_run && self.scope != Scope::Managed && !changes.is_empty() {
            let (severity, verb) = match kind {
                EventKind::Installed => (Severity::Info, "registered in"),
                _ => (Severity::Warning, "removed from"),
            };
            let event = Record::event(kind, severity, format!("the hook was {verb} {}", site.path.display()));
            audit::append(&self.ledger, &event.by(site.host.name(), "", ""))
                .context("the change was made, but the record cannot be written")?;
        }
        Ok(changes)
    }

    fn save(&self) -> Result<()> {
        if self.dry_run || install::read(&self.ledger).is_ok_and(|saved| saved == self.install) {
            return Ok(());
        }
        install::write(&self.ledger, &self.install)
            .with_context(|| format!("{} cannot be written", install::path(&self.ledger).display()))
    }
}

/// The change that `new_text` makes to a file.
fn edit(path: &Path, new_text: impl FnOnce(&str) -> Result<String>) -> Result<FileChange> {
    let untouched = || format!("{} was left untouched", path.display());
    let before = disk::read(path).with_context(untouched)?;
    let old = before.as_deref().unwrap_or_default();
    let new = new_text(old).with_context(untouched)?;
    let after = if new == old { before.clone() } else { Some(new) };
    Ok(FileChange { path: path.into(), before, after, backup: None })
}
