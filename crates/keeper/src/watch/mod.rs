//! A probe gives a [`Reading`], and [`news`] says whether the owner is to hear of it.

mod accounts;
mod files;
mod machine;
mod mcp;
mod network;
mod watcher;

use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use seats::Instance;
use store::hash::sha256;

pub use self::watcher::Watcher;
use crate::command::{self, Hung};
use crate::config::{Config, Length, Probe, Watch};
use crate::state::Seen;

pub const WELL: &str = "ok";
pub const REMIND_AFTER: SignedDuration = SignedDuration::from_hours(2);
/// What a probe gets beyond its timeout, to end its own children and say so.
const GRACE: Duration = Duration::from_secs(2);

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reading {
    /// `ok`, or the name of a failure.
    pub state: String,
    pub detail: String,
    /// Changes where there is news although the state is the same.
    pub mark: String,
    pub is_well: bool,
    /// Goes to the owner without waiting for the orchestrator.
    pub is_urgent: bool,
}

impl Reading {
    pub fn well(detail: impl Into<String>) -> Self {
        Self { is_well: true, ..Self::failed(WELL, detail) }
    }

    pub fn failed(state: &str, detail: impl Into<String>) -> Self {
        Self { state: state.into(), detail: detail.into(), ..Self::default() }
    }

    pub fn marked(self, mark: impl AsRef<[u8]>) -> Self {
        Self { mark: sha256(mark.as_ref()), ..self }
    }

    fn urgent(self) -> Self {
        Self { is_urgent: true, ..self }
    }
}

/// What to tell the owner of a reading, if anything, and what they know after that.
pub fn news(name: &str, before: Option<&Seen>, reading: &Reading, now: Timestamp) -> (Option<String>, Seen) {
    let Reading { state, detail, mark, is_well, .. } = reading;
    let fresh = Seen { state: state.clone(), mark: mark.clone(), since: now, told: now };
    let Some(before) = before else {
        return ((!is_well).then(|| format!("{name}: {state}: {detail}")), fresh);
    };
    let lasted = Length(now.duration_since(before.since));
    // The account guard holds for as long as this lasts, so once is enough.
    let reminds = !is_well && state != accounts::WRONG_ACCOUNT;
    if before.state != *state && *is_well {
        (Some(format!("{name}: recovered after {lasted}: {detail}")), fresh)
    } else if before.state != *state || before.mark != *mark {
        (Some(format!("{name}: {}: {detail}", if *is_well { "changed" } else { state })), fresh)
    } else if reminds && now.duration_since(before.told).abs() >= REMIND_AFTER {
        (
            Some(format!("{name}: still {state} after {lasted}: {detail}")),
            Seen { since: before.since, ..fresh },
        )
    } else {
        (None, before.clone())
    }
}

/// Runs the named watches side by side. It tells nobody, prunes nothing and keeps nothing.
pub fn once<'a>(
    instance: &Instance,
    config: &Config,
    watches: &[(&'a str, &Watch)],
) -> Vec<(&'a str, Reading)> {
    let probes: Vec<_> =
        watches.iter().map(|(name, watch)| (*name, Probing::start(instance, watch))).collect();
    let finish = |(name, mut probing): (&'a str, Probing)| loop {
        if let Some(reading) = probing.reading() {
            break (name, Reading { detail: config.scrubbed(&reading.detail), ..reading });
        }
        std::thread::park_timeout(Duration::from_millis(50));
    };
    probes.into_iter().map(finish).collect()
}

/// A probe on a thread of its own, since even a look at a disk can hang for good.
struct Probing {
    thread: Option<JoinHandle<()>>,
    readings: std::sync::mpsc::Receiver<Reading>,
    started: Instant,
    limit: Duration,
}

impl Probing {
    /// The thread that starts it is unparked when it ends.
    fn start(instance: &Instance, watch: &Watch) -> Self {
        let (instance, probe, limit) = (instance.clone(), watch.probe.clone(), watch.timeout().std());
        let ((sender, readings), waiter) = (std::sync::mpsc::channel(), std::thread::current());
        let work = move || {
            let _ = sender.send(read(&instance, &probe, limit).unwrap_or_else(|error| failure(&error)));
            waiter.unpark();
        };
        Self {
            thread: std::thread::Builder::new().spawn(work).ok(),
            readings,
            started: Instant::now(),
            limit,
        }
    }

    fn reading(&mut self) -> Option<Reading> {
        match self.readings.try_recv() {
            Ok(reading) => Some(reading),
            Err(std::sync::mpsc::TryRecvError::Disconnected) => {
                Some(Reading::failed("crashed", "the probe died"))
            }
            Err(_) => {
                (self.started.elapsed() > self.limit + GRACE).then(|| failure(&Hung(self.limit).into()))
            }
        }
    }

    /// Whether it is past its limit and has still not come back.
    fn is_stuck(&self) -> bool {
        self.started.elapsed() > self.limit + GRACE
            && self.thread.as_ref().is_some_and(|it| !it.is_finished())
    }
}

fn failure(error: &anyhow::Error) -> Reading {
    Reading::failed(if error.is::<Hung>() { "hung" } else { "failed" }, format!("{error:#}"))
}

fn read(instance: &Instance, probe: &Probe, limit: Duration) -> Result<Reading> {
    let (now, place) = (Timestamp::now(), |path| command::in_home(instance, path));
    match probe {
        Probe::Disk(disk) => machine::disk(&place(&disk.path), disk),
        Probe::Swap { warn, critical } => machine::swap(*warn, *critical),
        Probe::Strays { pattern, older_than, allowed } => {
            machine::strays(instance, pattern, *older_than, *allowed)
        }
        Probe::Command { run, codes } => machine::command(&mut command::shell(instance, run), codes, limit),
        Probe::Http { url, status, contains } => Ok(network::http(url, *status, contains.as_deref(), limit)),
        Probe::Domain { domain, warn, critical, rdap } => Ok(network::expiry(
            domain,
            network::expires(domain, rdap.as_ref(), limit)?,
            [*critical, *warn],
            now,
        )),
        Probe::Mcp { url: Some(url), headers, .. } => mcp::over_http(url, headers, limit),
        Probe::Mcp { run, .. } => {
            mcp::over_pipes(command::shell(instance, run.as_deref().unwrap_or("")), limit)
        }
        Probe::Backup { path, max_age } => files::backup(&place(path), *max_age, now),
        Probe::Files { paths } => files::contents(paths.iter().map(|path| place(path))),
        Probe::Hooks { folder } => files::hooks(instance, folder.as_ref().map(|folder| place(folder))),
        Probe::Account { path, field, account } => accounts::identity(&place(path), field, account),
        Probe::Login { run } => accounts::login(instance, run.as_deref(), limit, now),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What is said of readings that come an hour apart.
    fn told(states: &[&str]) -> Vec<String> {
        let (mut seen, mut now) = (None, Timestamp::UNIX_EPOCH);
        let step = |state: &&str| {
            let reading = if *state == WELL { Reading::well("x") } else { Reading::failed(state, "x") };
            let (text, after) = news("w", seen.as_ref(), &reading, now);
            (seen, now) = (Some(after), now + SignedDuration::from_hours(1));
            text.unwrap_or_default()
        };
        states.iter().map(step).collect()
    }

    #[test]
    fn alerts_go_out_on_a_change_after_two_hours_stuck_and_on_recovery() {
        assert_eq!(
            told(&["ok", "warn", "warn", "warn", "warn", "critical", "ok", "ok", "ok"]),
            [
                "",
                "w: warn: x",
                "",
                "w: still warn after 2h: x",
                "",
                "w: critical: x",
                "w: recovered after 1h: x",
                "",
                ""
            ]
        );
    }

    #[test]
    fn a_wrong_account_pages_once() {
        assert_eq!(told(&[accounts::WRONG_ACCOUNT; 4]), ["w: wrong account: x", "", "", ""]);
    }
}
