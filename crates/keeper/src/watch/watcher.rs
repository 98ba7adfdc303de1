//! The watches in a running keeper: when each is due, and what follows from its reading.

use std::collections::BTreeMap;

use anyhow::Result;
use jiff::Timestamp;
use seats::{Instance, MismatchedAccounts};

use super::alerts::alert_for;
use super::machine;
use super::probe::RunningProbe;
use super::reading::{Reading, WRONG_ACCOUNT};
use super::stored::WatchRecords;
use crate::config::{Disk, Probe};
use crate::outbox::Alert;
use crate::tick::TickContext;

pub struct Watcher {
    /// Held here, so that a disk too full to save it does not repeat every alert.
    state: WatchRecords,
    probes: BTreeMap<String, Latest>,
}

struct Latest {
    started: Timestamp,
    running: RunningProbe,
    is_read: bool,
}

impl Watcher {
    pub fn new(instance: &Instance) -> Self {
        // At worst the owner hears of each failure once more.
        Self { state: instance.load().unwrap_or_default(), probes: BTreeMap::new() }
    }

    pub fn reconcile(&mut self, tick: &TickContext) -> Result<()> {
        let (before, watches) = (self.state.clone(), &tick.config.watches);
        self.probes.retain(|name, _| watches.contains_key(name.as_str()));
        let mut accounts = Vec::new();
        for (name, watch) in watches {
            let Some(latest) = self.probes.get_mut(&**name).filter(|latest| {
                !latest.is_read || tick.now.duration_since(latest.started).abs() < watch.every().0
            }) else {
                self.start(tick, name, watch);
                continue;
            };
            let Some(reading) = (!latest.is_read).then(|| latest.running.reading()).flatten() else {
                continue;
            };
            latest.is_read = true;
            self.report(tick, name, &reading);
            match &watch.probe {
                Probe::Disk(disk) if machine::calls_for_pruning(&reading) => self.prune(tick, disk),
                Probe::Account { account, .. } => accounts.push((&**name, account, reading)),
                _ => {}
            }
        }
        self.state.seen.retain(|name, _| name.contains(' ') || watches.contains_key(name.as_str()));
        if self.state != before {
            tick.instance.save(&self.state)?;
        }
        feed_account_guard(tick, &accounts)
    }

    fn start(&mut self, tick: &TickContext, name: &str, watch: &crate::config::Watch) {
        // One thread that hangs for good must not become one more at each tick.
        let stuck = self.probes.remove(name).map(|latest| latest.running).filter(RunningProbe::is_stuck);
        let running = stuck.unwrap_or_else(|| RunningProbe::start(tick.instance, watch));
        self.probes.insert(name.into(), Latest { started: tick.now, running, is_read: false });
    }

    /// Treats a cron or a part of the keeper as a watch, so that its failures are told in the same way.
    /// `name` has a space in it, which no watch's has.
    pub fn report_own(&mut self, tick: &TickContext, name: &str, problem: Option<String>) {
        let reading = match problem {
            Some(problem) => Reading::failed("failed", problem),
            None if self.state.seen.contains_key(name) => Reading::ok("it works again"),
            None => return,
        };
        if self.report(tick, name, &reading) {
            // If this fails, the next change of a watch saves it again and reports the error.
            let _ = tick.instance.save(&self.state);
        }
    }

    fn report(&mut self, tick: &TickContext, name: &str, reading: &Reading) -> bool {
        let (text, seen) = alert_for(name, self.state.seen.get(name), reading, tick.now);
        self.state.seen.insert(name.into(), seen);
        let kind = if reading.is_urgent { Alert::Page } else { Alert::Machine };
        text.inspect(|text| tick.alert(kind, text)).is_some()
    }

    fn prune(&mut self, tick: &TickContext, disk: &Disk) {
        let has_cooled =
            self.state.pruned.is_none_or(|last| tick.now.duration_since(last).abs() >= disk.cooldown.0);
        if disk.prune && has_cooled {
            self.state.pruned = Some(tick.now);
            tick.spawn_background(|tick| {
                if let Some(outcome) = machine::prune_docker() {
                    tick.alert(Alert::Machine, &outcome);
                }
            });
        }
    }
}

/// Updates the accounts that the gate bars. An account stays barred while its file cannot be read: only the
/// right identity, or removing the watch, lifts that.
fn feed_account_guard(tick: &TickContext, readings: &[(&str, &String, Reading)]) -> Result<()> {
    let before: MismatchedAccounts = tick.instance.load()?;
    let mut barred = before.clone();
    let is_watched = |name: &str| {
        tick.config.watches.get(name).is_some_and(|it| matches!(it.probe, Probe::Account { .. }))
    };
    barred.0.retain(|name, _| is_watched(name));
    for (name, account, reading) in readings {
        if reading.is_ok {
            barred.0.remove(*name);
        } else if reading.state == WRONG_ACCOUNT {
            barred.0.insert(name.to_string(), account.to_string());
        }
    }
    if barred != before {
        tick.instance.save(&barred)?;
    }
    Ok(())
}
