//! Probes of files: a backup's age, the hosts' hooks, and any file that should not change.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use hosts::Host;
use jiff::Timestamp;
use seats::Instance;
use setup::Places;
use store::install::Install;
use store::text::local_time;

use super::reading::Reading;
use crate::config::TimeSpan;

/// Hashes a file, or gives `None` where it is missing.
fn hash(path: &Path) -> Result<Option<String>> {
    if !path.exists() {
        return Ok(None);
    }
    ensure!(path.is_file(), "{} is no regular file", path.display());
    store::hash::of_file(path).map(Some).with_context(|| format!("{} cannot be read", path.display()))
}

fn modified(path: &Path) -> Option<Timestamp> {
    fs::metadata(path).ok()?.modified().ok()?.try_into().ok()
}

/// Checks the age of a file, or of the newest entry of a directory. In a directory, empty files (from failed
/// backups) and hidden ones (from file managers) do not count.
pub fn backup(path: &Path, max_age: TimeSpan, now: Timestamp) -> Result<Reading> {
    let newest = if path.is_dir() {
        let entries = fs::read_dir(path).with_context(|| format!("{} cannot be listed", path.display()))?;
        let shown = entries.flatten().filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
        let filled = shown.filter(|entry| entry.metadata().is_ok_and(|it| it.is_dir() || it.len() > 0));
        filled.filter_map(|entry| modified(&entry.path())).max()
    } else {
        modified(path)
    };
    let Some(newest) = newest else {
        return Ok(Reading::failed("missing", format!("there is no backup at {}", path.display())));
    };
    let age = now.duration_since(newest);
    let detail = format!("the newest backup at {} is {} old", path.display(), TimeSpan(age));
    Ok(if age > max_age.0 { Reading::failed("stale", detail) } else { Reading::ok(detail) })
}

/// Hashes the files. The reading is always ok, and a change of its mark is what raises the alert.
pub fn contents(paths: impl Iterator<Item = PathBuf>) -> Result<Reading> {
    let (mut hashes, mut lines) = (Vec::new(), Vec::new());
    for path in paths {
        hashes.push(hash(&path)?);
        let when =
            modified(&path).map_or("is missing".into(), |time| format!("was written {}", local_time(time)));
        lines.push(format!("{} {when}", path.display()));
    }
    Ok(Reading::ok(lines.join("; ")).marked(format!("{hashes:?}")))
}

/// For each host that `setup` has registered, what `doctor` can tell from its files.
pub fn hooks(instance: &Instance, project: Option<PathBuf>) -> Result<Reading> {
    let places = Places { store: instance.store().clone(), project, root: "/".into() };
    let Install { files: registered, hook_hash, .. } = store::install::read(&places.store)?;
    let is_ours = |host: &Host| {
        registered.iter().any(|file| {
            file.host == host.name() && (file.project.is_none() || file.project == places.project)
        })
    };
    let hosts: Vec<_> = Host::ALL.into_iter().filter(is_ours).collect();
    ensure!(!hosts.is_empty(), "no hook is registered. Run: shutgate setup");
    let mut problems: Vec<_> =
        hosts.into_iter().flat_map(|host| places.hook_faults(host)).map(|it| it.message).collect();
    if hook_hash.is_some() && hash(&places.store.path("bin/shutgate-hook"))? != hook_hash {
        problems.push("the hook's program is not the one that setup installed".into());
    }
    if problems.is_empty() {
        return Ok(Reading::ok("the hooks are as setup left them"));
    }
    let detail = format!("{}. Run: shutgate doctor", problems.join("; "));
    Ok(Reading::failed("changed", &detail).marked(detail).urgent())
}
