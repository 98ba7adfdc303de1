//! Runs each probe on a thread of its own, within its timeout.

use anyhow::Result;
use jiff::Timestamp;
use seats::Instance;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use super::reading::Reading;
use super::{accounts, files, machine, mcp, network};
use crate::command::{self, TimedOut};
use crate::config::{Config, Probe, Watch};

/// What a probe gets beyond its timeout, to end its own children and say so.
const GRACE: Duration = Duration::from_secs(2);

/// Runs the named watches side by side. It tells nobody, prunes nothing and keeps nothing.
pub fn once<'a>(
    instance: &Instance,
    config: &Config,
    watches: &[(&'a str, &Watch)],
) -> Vec<(&'a str, Reading)> {
    let probes: Vec<_> =
        watches.iter().map(|(name, watch)| (*name, RunningProbe::start(instance, watch))).collect();
    let finish = |(name, mut running): (&'a str, RunningProbe)| loop {
        if let Some(reading) = running.reading() {
            break (name, Reading { detail: config.scrubbed(&reading.detail), ..reading });
        }
        std::thread::park_timeout(Duration::from_millis(50));
    };
    probes.into_iter().map(finish).collect()
}

/// A probe on a thread of its own, since even a look at a disk can hang for good.
pub struct RunningProbe {
    thread: Option<JoinHandle<()>>,
    readings: std::sync::mpsc::Receiver<Reading>,
    started: Instant,
    limit: Duration,
}

impl RunningProbe {
    /// The thread that starts it is unparked when it ends.
    pub fn start(instance: &Instance, watch: &Watch) -> Self {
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

    pub fn reading(&mut self) -> Option<Reading> {
        match self.readings.try_recv() {
            Ok(reading) => Some(reading),
            Err(std::sync::mpsc::TryRecvError::Disconnected) => {
                Some(Reading::failed("crashed", "the probe died"))
            }
            Err(_) => {
                (self.started.elapsed() > self.limit + GRACE).then(|| failure(&TimedOut(self.limit).into()))
            }
        }
    }

    /// Returns whether it is past its limit and has still not come back.
    pub fn is_stuck(&self) -> bool {
        self.started.elapsed() > self.limit + GRACE
            && self.thread.as_ref().is_some_and(|it| !it.is_finished())
    }
}

fn failure(error: &anyhow::Error) -> Reading {
    Reading::failed(if error.is::<TimedOut>() { "hung" } else { "failed" }, format!("{error:#}"))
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
        Probe::Hooks { directory } => {
            files::hooks(instance, directory.as_ref().map(|directory| place(directory)))
        }
        Probe::Account { path, field, account } => accounts::identity(&place(path), field, account),
        Probe::Login { run } => accounts::login(instance, run.as_deref(), limit, now),
    }
}
