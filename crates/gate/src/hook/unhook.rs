//! Claude Code reloads its settings while it runs, and first asks a `ConfigChange` hook whether to.

use std::path::{Path, PathBuf};

use serde_json::Value;
use store::Store;

const SETTINGS_LIMIT: u64 = 16 << 20;

/// Variables with which Claude Code skips hooks or looks for them elsewhere, and the one that opens a
/// panic window.
const VARIABLES: [&str; 4] =
    ["CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE", "CLAUDE_CONFIG_DIR", approval::panic::UNTIL_VARIABLE];

/// A common setting that has the wrong type. For one such, Claude Code drops the file with its hooks.
pub fn mistyped(settings: &Value) -> Option<String> {
    let wrong = |keys: &'static str, is_right: fn(&Value) -> bool| {
        keys.split(' ').find(|key| settings.pointer(&format!("/{key}")).is_some_and(|value| !is_right(value)))
    };
    let key = wrong("permissions env statusLine enabledPlugins sandbox", Value::is_object)
        .or(wrong(
            "permissions/allow permissions/ask permissions/deny permissions/additionalDirectories",
            Value::is_array,
        ))
        .or(wrong("model outputStyle apiKeyHelper permissions/defaultMode", Value::is_string))
        .or(wrong(
            "disableAllHooks includeCoAuthoredBy alwaysThinkingEnabled enableAllProjectMcpServers",
            Value::is_boolean,
        ))
        .or(wrong("cleanupPeriodDays", Value::is_number));
    key.map(|key| key.replace('/', "."))
}

/// Returns the setting with which one of Claude Code's settings files switches the gate off, if it has one.
pub fn off_switch(settings: &Value) -> Option<String> {
    if settings["disableAllHooks"] == true {
        return Some("disableAllHooks".into());
    }
    let is_set = |name: &&str| {
        !matches!(settings["env"][name].to_string().trim_matches('"'), "null" | "" | "0" | "false")
    };
    VARIABLES.into_iter().find(is_set).map(|name| format!("env.{name}"))
}

/// Returns why reloading the settings would unhook the gate; `None` if it would not.
///
/// A reload takes in every file, also one whose change was refused before, so all are looked at.
pub fn unhooks(store: &Store, cwd: &str, changed: Option<&str>) -> Option<String> {
    let registered = match store::install::read(store) {
        Ok(install) => install.files,
        Err(error) => return Some(format!("what setup registered cannot be read ({error})")),
    };
    let cwd = Path::new(cwd);
    let mut files: Vec<PathBuf> = changed.into_iter().map(PathBuf::from).collect();
    for file in registered.iter().filter(|file| file.host == "claude") {
        if file.project.as_ref().is_some_and(|project| !cwd.starts_with(project)) {
            continue;
        }
        let settings = settings(&file.path);
        let is_kept = |(event, entry): (&String, &Value)| {
            settings["hooks"][event].as_array().is_some_and(|entries| entries.contains(entry))
        };
        if !file.guards.iter().all(is_kept) {
            return Some(format!("{} no longer registers the gate", file.path.display()));
        }
        if let Some(key) = mistyped(&settings) {
            return Some(format!(
                "{} would be ignored, since its `{key}` has the wrong type",
                file.path.display()
            ));
        }
        files.push(file.path.clone());
    }
    for directory in cwd.ancestors() {
        files.extend(
            ["settings.json", "settings.local.json"].map(|name| directory.join(".claude").join(name)),
        );
        if directory.join(".git").exists() {
            break;
        }
    }
    files.iter().find_map(|file| {
        off_switch(&settings(file))
            .map(|switch| format!("{} sets {switch}, which switches the gate off", file.display()))
    })
}

/// Claude Code takes a file that it cannot read for an empty one.
fn settings(file: &Path) -> Value {
    let bytes = store::files::read(file, SETTINGS_LIMIT).ok().flatten().unwrap_or_default();
    serde_json::from_str(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}')).unwrap_or_default()
}
