//! Probes of this machine: its disks, its swap, its processes, and the owner's own commands.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result};
use policy::settings::Size;
use seats::Instance;
use store::text::{count, shorten};
use sys::processes;

use super::reading::Reading;
use crate::command;
use crate::config::{Disk, TimeSpan};
use crate::seat::stored::SeatRecords;

const CRITICAL: &str = "critical";
const EMERGENCY: &str = "emergency";
/// Without `--all` these take only what no tag, container or build still uses. Neither touches a volume.
const PRUNES: [[&str; 3]; 2] = [["image", "prune", "--force"], ["builder", "prune", "--force"]];
const PRUNE_TIMEOUT: Duration = Duration::from_mins(10);
const MAX_STRAYS_NAMED: usize = 5;

pub fn disk(path: &Path, limits: &Disk) -> Result<Reading> {
    let figures =
        rustix::fs::statvfs(path).with_context(|| format!("{} cannot be measured", path.display()))?;
    let free = Size(figures.f_bavail.saturating_mul(figures.f_frsize));
    let detail = format!("{free} free on {}", path.display());
    Ok(if free < limits.emergency {
        Reading::failed(EMERGENCY, detail).urgent()
    } else if free < limits.critical {
        Reading::failed(CRITICAL, detail)
    } else if free < limits.warn {
        Reading::failed("warn", detail)
    } else {
        Reading::ok(detail)
    })
}

pub fn calls_for_pruning(reading: &Reading) -> bool {
    [CRITICAL, EMERGENCY].contains(&reading.state.as_str())
}

/// Prunes Docker's unused images and build cache, and says how it went. Gives `None` without Docker.
pub fn prune_docker() -> Option<String> {
    let docker = which::which("docker").ok()?;
    let outcomes = PRUNES.map(|arguments| {
        let ended = command::run(Command::new(&docker).args(arguments), PRUNE_TIMEOUT);
        let outcome = ended.map_or_else(|error| error.to_string(), |ended| ended.last_line());
        format!("docker {}: {outcome}", arguments.join(" "))
    });
    Some(format!("The disk is nearly full, so the keeper ran:\n{}", outcomes.join("\n")))
}

/// Checks the swap in use. What is free says little, since macOS grows its swap as it fills.
pub fn swap(warn: Size, critical: Size) -> Result<Reading> {
    let used = Size(sys::swap::used()?);
    let detail = format!("{used} of swap in use");
    Ok(match [(critical, CRITICAL), (warn, "warn")].into_iter().find(|(limit, _)| used >= *limit) {
        Some((_, state)) => Reading::failed(state, detail),
        None => Reading::ok(detail),
    })
}

/// Old processes that match and belong to no seat. They are only reported.
pub fn strays(instance: &Instance, pattern: &str, older_than: TimeSpan, allowed: u64) -> Result<Reading> {
    let pattern = regex_lite::Regex::new(pattern)?;
    let mut owners = vec![std::process::id()];
    for instance in Instance::all(instance.store())? {
        owners.extend(
            instance.load::<SeatRecords>()?.0.into_values().filter_map(|seat| Some(seat.run?.process.id)),
        );
    }
    let mut found = Vec::new();
    for process in processes::table()? {
        let line = processes::arguments(process.id).join(" ");
        let is_owned = || processes::ancestry(process.id).any(|above| owners.contains(&above.id));
        if pattern.is_match(&line) && processes::age(&process)? >= older_than.std() && !is_owned() {
            // Redacted before it is cut, or half a secret would no longer look like one.
            found.push((process.id, shorten(&redact::secrets(&line), 80)));
        }
    }
    found.sort();
    let named: String =
        found.iter().take(MAX_STRAYS_NAMED).map(|(id, line)| format!("; {id} {line}")).collect();
    let detail = format!("{} older than {older_than}{named}", count(found.len() as u64, "stray"));
    Ok(if found.len() as u64 > allowed { Reading::failed("strays", detail) } else { Reading::ok(detail) })
}

pub fn command(command: &mut Command, codes: &BTreeMap<String, String>, limit: Duration) -> Result<Reading> {
    let ended = command::run(command, limit)?;
    Ok(match ended.status.code() {
        Some(0) => Reading::ok(ended.last_line()),
        Some(code) => {
            let named = codes.iter().find(|(key, _)| key.parse() == Ok(code));
            Reading::failed(named.map_or("failed", |(_, name)| name), ended.last_line())
        }
        None => Reading::failed("crashed", ended.status.to_string()),
    })
}
