//! One host's hook file in one scope: its text with our entries, and without them.

use std::path::PathBuf;

use anyhow::{Context, Result};
use hosts::Host;
use serde_json::{Map, Value};
use store::hash::sha256;

use crate::entries::{self, HookRole};
use crate::json::{self, Document};
use crate::places::{Places, Scope};
use crate::{disk, opencode};

pub struct Site {
    pub host: Host,
    pub scope: Scope,
    pub path: PathBuf,
    /// The hook's path as this file names it.
    pub hook: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Registration {
    Absent,
    /// It has entries of ours, but not the ones that `setup` writes.
    Altered,
    Registered,
}

impl Site {
    pub fn new(places: &Places, host: Host, scope: Scope) -> Result<Self> {
        let name = match (host, scope) {
            (Host::Claude, Scope::Managed) => "managed-settings.d/shutgate.json",
            (Host::Claude | Host::Gemini, _) => "settings.json",
            (Host::Codex | Host::Cursor, _) => "hooks.json",
            (Host::Copilot, Scope::Managed) => "policy.d/shutgate.json",
            (Host::Copilot, _) => "hooks/shutgate.json",
            (Host::Opencode, _) => opencode::FILE,
        };
        let directory =
            places.directory(host, scope).context("this folder is no project: change to one first")?;
        Ok(Self { host, scope, path: directory.join(name), hook: places.hook(scope) })
    }

    /// Returns the host's file in each scope that has one here.
    pub fn all(places: &Places, host: Host) -> impl Iterator<Item = Self> {
        Scope::ALL.into_iter().filter_map(move |scope| Self::new(places, host, scope).ok())
    }

    /// Our entry for each event whose role is among `roles`.
    pub fn entries(&self, roles: &[HookRole]) -> Map<String, Value> {
        let events = entries::events(self.host).filter(|(_, role)| roles.contains(role));
        events
            .map(|(event, role)| (event.into(), entries::entry(self.host, &self.hook, event, role)))
            .collect()
    }

    /// Returns the command that registers the hook here.
    pub fn setup_command(&self) -> String {
        match self.scope {
            Scope::User => format!("shutgate setup --host {}", self.host),
            Scope::Project => format!("shutgate setup --host {} --scope project", self.host),
            Scope::Managed => format!("sudo shutgate setup --host {} --scope managed", self.host),
        }
    }

    pub fn state(&self) -> Result<Registration> {
        let text = disk::read(&self.path)?.unwrap_or_default();
        Ok(if self.without_ours(&text)? == text {
            Registration::Absent
        } else if self.with_ours(&text)? == text {
            Registration::Registered
        } else {
            Registration::Altered
        })
    }

    pub fn with_ours(&self, text: &str) -> Result<String> {
        if self.host == Host::Opencode {
            return Ok(opencode::plugin(&self.hook));
        }
        let document = Document::parse(self.host, text)?;
        if matches!(self.host, Host::Copilot | Host::Cursor) && document.top.get("version").is_none() {
            document.top.insert(0, "version", 1.into());
        }
        if (self.host, self.scope) == (Host::Gemini, Scope::Managed) {
            // Without this a project could switch all hooks off.
            let config = json::object(&document.top, "hooksConfig")?;
            match config.get("enabled") {
                Some(enabled) => enabled.set_value(true.into()),
                None => drop(config.append("enabled", true.into())),
            }
        }
        let hooks = json::object(&document.top, "hooks")?;
        let wanted = self.entries(&[HookRole::Guard, HookRole::Notice]);
        remove_ours(&document, &wanted);
        for (event, entry) in &wanted {
            let list = json::list(&hooks, event)?;
            if list.elements().iter().all(|element| document.read(element) != *entry) {
                list.append(json::input(entry));
            }
        }
        Ok(document.text())
    }

    pub fn without_ours(&self, text: &str) -> Result<String> {
        if self.host == Host::Opencode {
            return Ok(String::new());
        }
        let document = Document::parse(self.host, text)?;
        if !remove_ours(&document, &Map::new()) {
            return Ok(text.into());
        }
        let is_empty = document.top.object_value("hooks").is_some_and(|hooks| hooks.properties().is_empty());
        // These hosts' files hold nothing but hooks, and need the key.
        let needs_key = matches!(self.host, Host::Codex | Host::Copilot | Host::Cursor);
        if let Some(hooks) = document.top.get("hooks").filter(|_| is_empty && !needs_key) {
            hooks.remove();
        }
        Ok(document.text())
    }

    /// Hashes all hooks in the file, whoever registered them.
    pub fn hooks_hash(&self, text: &str) -> Result<String> {
        if self.host == Host::Opencode {
            return Ok(sha256(text));
        }
        Ok(disk::json_hash(json::value(self.host, text)?["hooks"].clone()))
    }
}

/// Removes our hooks, but for one copy of each entry in `keep`, and the lists that this empties. Says
/// whether it removed any.
fn remove_ours(document: &Document, keep: &Map<String, Value>) -> bool {
    let mut changed = false;
    for event in document.top.object_value("hooks").map(|hooks| hooks.properties()).unwrap_or_default() {
        let Some(list) = event.array_value() else { continue };
        let wanted = event.decoded_name().and_then(|name| keep.get(&name));
        let (mut unseen, mut removed) = (wanted, false);
        for element in list.elements() {
            let entry = document.read(&element);
            let handlers = entries::handlers(&entry);
            if unseen.take_if(|wanted| **wanted == entry).is_some() || !handlers.iter().any(entries::is_ours)
            {
                continue;
            }
            removed = true;
            match element.as_object().and_then(|group| group.array_value("hooks")) {
                Some(group) if !handlers.iter().all(entries::is_ours) => {
                    let ours =
                        group.elements().into_iter().filter(|hook| entries::is_ours(&document.read(hook)));
                    ours.for_each(|hook| hook.remove());
                }
                _ => element.remove(),
            }
        }
        if removed && wanted.is_none() && list.elements().is_empty() {
            event.remove();
        }
        changed |= removed;
    }
    changed
}
