//! MCP servers that cannot start. A host only leaves their tools out, so nobody notices.

use std::path::PathBuf;

use hosts::Host;
use serde_json::Value;

use super::result::CheckResult;
use crate::disk;
use crate::places::{CLI, Places, Scope};
use crate::switches::settings;

pub fn check(places: &Places) -> Vec<CheckResult> {
    let mut lines = Vec::new();
    for (file, servers) in lists(places) {
        let file = places.shown(&file);
        for (name, server) in servers.as_object().into_iter().flatten() {
            if let Some((problem, fix)) = fault(places, server) {
                lines.push(CheckResult::failure(
                    "mcp",
                    format!("the server {name} in {file} cannot start: {problem}"),
                    fix,
                ));
            }
        }
    }
    lines
}

/// Each list of servers that holds in the current project, with its file.
fn lists(places: &Places) -> Vec<(PathBuf, Value)> {
    let mut lists = Vec::new();
    let mut add = |file: PathBuf, keys: &[&str]| {
        let content = match file.extension().is_some_and(|extension| extension == "toml") {
            true => disk::read(&file)
                .ok()
                .flatten()
                .and_then(|text| toml::from_str(&text).ok())
                .unwrap_or_default(),
            false => settings(&file),
        };
        lists.push((file, keys.iter().fold(&content, |value, key| &value[key]).clone()));
    };
    let claude = places.user_directory(Host::Claude);
    let is_default = claude == places.store.home().join(".claude");
    let claude = if is_default { places.store.home() } else { &claude }.join(".claude.json");
    add(claude.clone(), &["mcpServers"]);
    if let Some(project) = &places.project {
        add(claude, &["projects", &project.to_string_lossy(), "mcpServers"]);
        add(project.join(".mcp.json"), &["mcpServers"]);
        add(project.join("opencode.json"), &["mcp"]);
    }
    for (host, name, key) in [
        (Host::Codex, "config.toml", "mcp_servers"),
        (Host::Gemini, "settings.json", "mcpServers"),
        (Host::Copilot, "mcp-config.json", "mcpServers"),
        (Host::Cursor, "mcp.json", "mcpServers"),
        (Host::Opencode, "opencode.json", "mcp"),
        (Host::Opencode, "opencode.jsonc", "mcp"),
    ] {
        let directories =
            [Scope::User, Scope::Project].into_iter().filter_map(|scope| places.directory(host, scope));
        directories.for_each(|directory| add(directory.join(name), &[key]));
    }
    lists
}

/// Returns why a server cannot start, and the fix. An address is not repeated, since it may hold a key.
fn fault(places: &Places, server: &Value) -> Option<(String, &'static str)> {
    let is_remote = ["url", "httpUrl"].iter().any(|key| server[key].is_string());
    let is_local = matches!(server["type"].as_str(), Some("stdio" | "local"))
        || (server["type"].is_null() && !is_remote);
    if !is_local || server["enabled"] == false || server["disabled"] == true {
        return None;
    }
    let parts = [&server["command"], &server["args"]]
        .map(|part| part.as_array().map_or(std::slice::from_ref(part), Vec::as_slice));
    let words: Vec<_> = parts.into_iter().flatten().filter_map(Value::as_str).collect();
    let Some(program) = words.first().filter(|_| !server["command"].is_null()) else {
        // A project's entry may only switch on a server that another file describes.
        return (server["enabled"] != true)
            .then(|| ("it has no command".into(), "give it a command, or remove it"));
    };
    let behind_proxy =
        words.iter().skip_while(|word| **word != "--").nth(1).filter(|_| model::path::name(program) == CLI);
    [Some(program), behind_proxy].into_iter().flatten().find_map(|program| {
        if program.starts_with("http://") || program.starts_with("https://") {
            return Some((
                "its command is a URL".into(),
                "register it as an HTTP server, with that address as its url",
            ));
        }
        let start = places.project.as_deref().unwrap_or(places.store.home());
        let directory = start.join(server["cwd"].as_str().unwrap_or_default());
        let path = server["env"]["PATH"].as_str().map(Into::into).or_else(|| std::env::var_os("PATH"));
        // The host fills in variables, and only it knows their values.
        let is_missing =
            !program.contains(['$', '{', '~']) && which::which_in(program, path, directory).is_err();
        let problem = format!("{} is not a program on this machine", redact::secrets(program));
        is_missing.then_some((problem, "install it, give its full path, or remove the entry"))
    })
}
