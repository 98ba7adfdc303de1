//! For each host: is the hook registered, would the host run it, does it refuse, and has the host used it?

use audit::Snapshot;
use hosts::Host;
use jiff::Timestamp;
use store::install::{self, PROBE_SESSION};
use store::text::local_time;

use super::result::CheckResult;
use super::sink;
use crate::places::{Places, Scope};
use crate::site::{Registration, Site};
use crate::switches::{distrusts_directory, switches};
use crate::{disk, json};

/// How far a host is guarded, as far as can be told without running anything.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HostStatus {
    NotRegistered,
    /// The hook is registered, but no call has come from the host since.
    Registered,
    /// Calls reach the gate, and this is the time of the last one.
    Live(Timestamp),
}

/// Gives the status of each host that is installed or has the hook registered.
pub fn host_statuses(places: &Places) -> Vec<(Host, HostStatus)> {
    let of = |host| {
        let mut sites: Vec<_> = Site::all(places, host).collect();
        sites.retain(|site| site.state().is_ok_and(|state| state == Registration::Registered));
        match sites.is_empty() {
            true => HostStatus::NotRegistered,
            false => last_call(places, host, &sites).map_or(HostStatus::Registered, HostStatus::Live),
        }
    };
    let installed = places.installed_hosts();
    let all = Host::ALL.into_iter().map(|host| (host, of(host)));
    all.filter(|(host, status)| installed.contains(host) || *status != HostStatus::NotRegistered).collect()
}

pub fn check(places: &Places) -> Vec<CheckResult> {
    let hosts = host_statuses(places);
    if hosts.is_empty() {
        return vec![CheckResult::failure("hosts", "no agent host was found", "shutgate setup --host HOST")];
    }
    hosts.into_iter().flat_map(|(host, status)| check_host(places, host, status)).collect()
}

impl Places {
    /// Lists what is wrong with `host`'s hook here, as far as files show. It runs and records nothing.
    pub fn hook_faults(&self, host: Host) -> Vec<CheckResult> {
        let mut lines = check_files(self, host, |_| None);
        lines.retain(|line| line.status != super::result::CheckStatus::Ok);
        lines
    }
}

/// Checks the host's hook files. `test` adds a result for each site in which the hook is registered.
fn check_files(places: &Places, host: Host, test: impl Fn(&Site) -> Option<CheckResult>) -> Vec<CheckResult> {
    let name = |check| format!("{host}.{check}");
    let (mut lines, mut registered) = (Vec::new(), Vec::new());
    for site in Site::all(places, host) {
        match registration(places, &site) {
            Ok(true) => registered.push(site),
            Ok(false) => {}
            Err((problem, fix)) => lines.push(CheckResult::failure(name("registered"), problem, fix)),
        }
    }
    if registered.is_empty() && lines.is_empty() {
        let problem = format!("{} is installed, but runs without the gate", host.title());
        lines.push(CheckResult::failure(
            name("registered"),
            problem,
            format!("shutgate setup --host {host}"),
        ));
    }
    for site in &registered {
        let file = places.shown(&site.path);
        lines.push(CheckResult::ok(name("registered"), format!("in {file}")));
        let off = switches(places, host, site.scope);
        if off.is_empty() {
            let trusted = if host == Host::Codex { "it is trusted, and " } else { "" };
            lines
                .push(CheckResult::ok(name("enabled"), format!("{trusted}no other setting switches it off")));
        }
        lines.extend(
            off.into_iter().map(|switch| CheckResult::failure(name("enabled"), switch.problem, switch.fix)),
        );
        if has_changed(places, site) {
            let fix = format!("look through them, then accept them with: {}", site.setup_command());
            lines.push(CheckResult::warning(
                name("hash"),
                format!("the hooks in {file} have changed since setup"),
                fix,
            ));
        }
        lines.extend(test(site));
    }
    if let [first, _, ..] = registered.as_slice() {
        let fix = format!("shutgate uninstall --host {host} --scope {}", first.scope.name());
        lines.push(CheckResult::warning(
            name("registered"),
            "in several scopes, so each call is judged and recorded twice",
            fix,
        ));
    }
    if registered.iter().any(|site| distrusts_directory(places, site)) {
        let problem = format!("{} does not trust this folder, and skips the hook in it", host.title());
        lines.push(CheckResult::warning(
            name("trusted"),
            problem,
            format!("start {host} here and trust the folder"),
        ));
    }
    lines
}

fn check_host(places: &Places, host: Host, status: HostStatus) -> Vec<CheckResult> {
    let name = |check| format!("{host}.{check}");
    let mut lines = check_files(places, host, |site| Some(sink::test(places, site)));
    match status {
        HostStatus::Live(time) => lines
            .push(CheckResult::ok(name("live"), format!("its last call was judged at {}", local_time(time)))),
        HostStatus::Registered => {
            let fix = format!("restart {}, have it run any command, and run doctor again", host.title());
            lines.push(CheckResult::warning(name("live"), "no call has come from it since setup", fix));
        }
        HostStatus::NotRegistered => {}
    }
    lines
}

/// Returns whether the hook is registered there, or what is wrong with the file and its fix.
fn registration(places: &Places, site: &Site) -> Result<bool, (String, String)> {
    let file = places.shown(&site.path);
    match site.state() {
        Ok(Registration::Altered) => {
            let text = disk::read(&site.path).ok().flatten().unwrap_or_default();
            let problem = match text.starts_with(disk::BOM) && !json::takes_bom(site.host) {
                true => {
                    format!("{file} starts with a byte order mark, so {} cannot read it", site.host.title())
                }
                false => format!("the entries in {file} are not the ones that setup writes"),
            };
            Err((problem, site.setup_command()))
        }
        Ok(state) => Ok(state == Registration::Registered),
        Err(error) if site.scope == Scope::User => {
            Err((format!("{file}: {error:#}"), format!("repair it, then run: {}", site.setup_command())))
        }
        Err(_) => Ok(false),
    }
}

fn has_changed(places: &Places, site: &Site) -> bool {
    let install = install::read(&places.store).unwrap_or_default();
    let now = disk::read(&site.path).and_then(|text| site.hooks_hash(&text.unwrap_or_default()));
    install.file(&site.path).is_some_and(|file| now.is_ok_and(|hash| hash != file.hooks_hash))
}

/// When the host last put a call to the hook, if it has since the hook was registered.
fn last_call(places: &Places, host: Host, sites: &[Site]) -> Option<Timestamp> {
    let install = install::read(&places.store).unwrap_or_default();
    let since =
        sites.iter().map(|site| install.file(&site.path).map(|file| file.since)).min()?.unwrap_or_default();
    let field = format!("\"host\":\"{host}\"");
    let lines = Snapshot::take(&places.store).ok()?.since(since).backwards().map_while(Result::ok);
    // Parsing only this host's lines keeps a long record quick to go through.
    let own = lines.filter(|line| str::from_utf8(&line.bytes).is_ok_and(|text| text.contains(&field)));
    let mut records = own.filter_map(|line| line.record().ok()).filter(|record| record.host == host.name());
    let call = records.find(|record| {
        record.verdict.is_some() && !record.cwd.is_empty() && record.session != PROBE_SESSION
    })?;
    (call.time >= since).then_some(call.time)
}
