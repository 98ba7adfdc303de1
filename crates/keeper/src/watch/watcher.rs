//! The watches in a running keeper: when each is due, and what follows from its reading.

use std::collections::BTreeMap;

use anyhow::Result;
use jiff::Timestamp;
use seats::{Instance, MismatchedAccounts};

use super::{Probing, Reading, accounts, machine, news};
use crate::config::{Disk, Probe};
use crate::moment::Moment;
use crate::outbox::Alert;
use crate::state::Watches;

pub struct Watcher {
    /// Held here, so that a disk too full to save it does not repeat every alert.
    state: Watches,
    probes: BTreeMap<String, Latest>,
}

struct Latest {
    started: Timestamp,
    probing: Probing,
    is_read: bool,
}

impl Watcher {
    pub fn new(instance: &Instance) -> Self {
        // At worst the owner hears of each failure once more.
        Self { state: instance.load().unwrap_or_default(), probes: BTreeMap::new() }
    }

    pub fn tend(&mut self, at: &Moment) -> Result<()> {
        let (before, watches) = (self.state.clone(), &at.config.watches);
        self.probes.retain(|name, _| watches.contains_key(name.as_str()));
        let mut accounts = Vec::new();
        for (name, watch) in watches {
            let Some(latest) = self.probes.get_mut(&**name).filter(|latest| {
                !latest.is_read || at.now.duration_since(latest.started).abs() < watch.every().0
            }) else {
                self.start(at, name, watch);
                continue;
            };
            let Some(reading) = (!latest.is_read).then(|| latest.probing.reading()).flatten() else {
                continue;
            };
            latest.is_read = true;
            self.report(at, name, &reading);
            match &watch.probe {
                Probe::Disk(disk) if machine::calls_for_pruning(&reading) => self.prune(at, disk),
                Probe::Account { account, .. } => accounts.push((&**name, account, reading)),
                _ => {}
            }
        }
        self.state.seen.retain(|name, _| name.contains(' ') || watches.contains_key(name.as_str()));
        if self.state != before {
            at.instance.save(&self.state)?;
        }
        feed_account_guard(at, &accounts)
    }

    fn start(&mut self, at: &Moment, name: &str, watch: &crate::config::Watch) {
        // One thread that hangs for good must not become one more at each turn.
        let stuck = self.probes.remove(name).map(|latest| latest.probing).filter(Probing::is_stuck);
        let probing = stuck.unwrap_or_else(|| Probing::start(at.instance, watch));
        self.probes.insert(name.into(), Latest { started: at.now, probing, is_read: false });
    }

    /// Treats a cron or a part of the keeper as a watch, so that its failures are told in the same way. `name`
    /// has a space in it, which no watch's has.
    pub fn report_own(&mut self, at: &Moment, name: &str, problem: Option<String>) {
        let reading = match problem {
            Some(problem) => Reading::failed("failed", problem),
            None if self.state.seen.contains_key(name) => Reading::well("it works again"),
            None => return,
        };
        if self.report(at, name, &reading) {
            // The next change of a watch saves it again, and reports a failure to.
            let _ = at.instance.save(&self.state);
        }
    }

    fn report(&mut self, at: &Moment, name: &str, reading: &Reading) -> bool {
        let (text, seen) = news(name, self.state.seen.get(name), reading, at.now);
        self.state.seen.insert(name.into(), seen);
        let kind = if reading.is_urgent { Alert::Page } else { Alert::Machine };
        text.inspect(|text| at.alert(kind, text)).is_some()
    }

    fn prune(&mut self, at: &Moment, disk: &Disk) {
        let has_cooled =
            self.state.pruned.is_none_or(|last| at.now.duration_since(last).abs() >= disk.cooldown.0);
        if disk.prune && has_cooled {
            self.state.pruned = Some(at.now);
            at.aside(|at| {
                if let Some(outcome) = machine::prune_docker() {
                    at.alert(Alert::Machine, &outcome);
                }
            });
        }
    }
}

/// An account stays barred while its file cannot be read. Only the right identity, or the end of the watch,
/// lifts that.
fn feed_account_guard(at: &Moment, readings: &[(&str, &String, Reading)]) -> Result<()> {
    let before: MismatchedAccounts = at.instance.load()?;
    let mut barred = before.clone();
    let is_watched =
        |name: &str| at.config.watches.get(name).is_some_and(|it| matches!(it.probe, Probe::Account { .. }));
    barred.0.retain(|name, _| is_watched(name));
    for (name, account, reading) in readings {
        if reading.is_well {
            barred.0.remove(*name);
        } else if reading.state == accounts::WRONG_ACCOUNT {
            barred.0.insert(name.to_string(), account.to_string());
        }
    }
    if barred != before {
        at.instance.save(&barred)?;
    }
    Ok(())
}
