//! The keeper's own starts and stops, and who tells the owner when it keeps stopping or stays down.

use std::fs::File;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use jiff::{SignedDuration, Timestamp};
use rustix::process::{Pid, Signal, kill_process};
use seats::Instance;
use store::text::local_time;

use super::service;
use super::stored::{DaemonRecord, Outage};
use crate::config::TimeSpan;
use crate::outbox::{Alert, courier};
use crate::process::ProcessIdentity;
use crate::tick::{LOG, TickContext};
use crate::watch::REMIND_AFTER;

const STORM: SignedDuration = SignedDuration::from_secs(60);
const STORM_PAGED_EVERY: SignedDuration = SignedDuration::from_mins(30);
const PAGED_AFTER: SignedDuration = SignedDuration::from_mins(15);
const STOP_TIMEOUT: Duration = Duration::from_secs(15);

/// Takes the lock that a keeper holds while it runs, so that an instance has only one.
pub(super) fn claim(instance: &Instance) -> Result<File> {
    let file = store::files::open_to_append(&instance.path("keeper.lock"))?;
    file.try_lock().map_err(|_| anyhow!("the keeper {} is running already", instance.name()))?;
    Ok(file)
}

/// Returns the process of the instance's keeper, if one runs.
pub fn process(instance: &Instance) -> Option<ProcessIdentity> {
    instance.load::<DaemonRecord>().ok()?.process.filter(ProcessIdentity::is_alive)
}

/// Gives a message if the instance is down, which names the instances that are up.
pub fn down(instance: &Instance, now: Timestamp) -> Option<String> {
    let is_up = |instance: &Instance| instance.is_beating(now) && process(instance).is_some();
    if is_up(instance) {
        return None;
    }
    let all = Instance::all(instance.store()).unwrap_or_default();
    let up: Vec<_> = all.iter().filter(|other| is_up(other)).map(Instance::name).collect();
    let others = match up[..] {
        [] => String::new(),
        _ => format!(" Up: {} (choose one with --instance).", up.join(", ")),
    };
    let how = if service::is_installed(instance) { "keeper start" } else { "keeper install" };
    Some(format!(
        "the keeper {} is down.{others} Start it with: {}",
        instance.name(),
        instance.command_line(how)
    ))
}

/// Records a start, and pages the owner if the keeper keeps stopping. Unless a person stopped it, the
/// previous keeper counts as having stopped at its last heartbeat.
pub(super) fn begin(tick: &TickContext) {
    let mut record: DaemonRecord = tick.instance.load().unwrap_or_default();
    let stop = record.process.as_ref().map(|_| tick.instance.last_beat().unwrap_or(tick.now));
    let is_near = |time: Option<Timestamp>, to: Timestamp, within| {
        time.is_some_and(|it| to.duration_since(it).abs() <= within)
    };
    let is_storm = stop.is_some_and(|stop| is_near(record.last_stop, stop, STORM));
    if is_storm && !is_near(record.storm_paged, tick.now, STORM_PAGED_EVERY) {
        record.storm_paged = Some(tick.now);
        let log = tick.instance.path(LOG);
        tick.alert(
            Alert::Page,
            &format!("restart storm: the keeper has stopped twice in a minute. See {}", log.display()),
        );
    }
    let process = ProcessIdentity::find(std::process::id());
    // On a full disk a keeper is needed most, so it goes on without this.
    let saved =
        tick.instance.save(&DaemonRecord { process, last_stop: stop, stopped_by_owner: false, ..record });
    match saved.and(tick.instance.beat(tick.now)) {
        Ok(()) => tick.log("the keeper starts"),
        Err(error) => tick.log(&format!("the keeper starts, but cannot note that: {error}")),
    }
    if is_storm {
        // The page goes out first, since any later step may be what stops the keeper.
        let _ = courier::deliver(tick);
    }
}

/// Stops the keeper until someone starts it. Says whether one was running.
pub fn stop(instance: &Instance) -> Result<bool> {
    let running = process(instance);
    instance.save(&DaemonRecord { stopped_by_owner: true, ..DaemonRecord::default() })?;
    let managed = if service::is_installed(instance) { service::stop(instance) } else { Ok(()) };
    // One that was started by hand is not the manager's to stop.
    for signal in [Signal::TERM, Signal::KILL] {
        let Some(process) = running.as_ref().filter(|it| it.is_alive()) else { break };
        kill_process(
            Pid::from_raw(process.id.cast_signed()).context("the keeper has no process id")?,
            signal,
        )?;
        let since = Instant::now();
        while process.is_alive() && since.elapsed() < STOP_TIMEOUT {
            std::thread::sleep(Duration::from_millis(20));
        }
    }
    ensure!(!running.as_ref().is_some_and(ProcessIdentity::is_alive), "the keeper does not stop");
    // A keeper that was killed has not removed its heartbeat.
    let _ = instance.stop_beating();
    managed.map(|()| running.is_some())
}

/// Stops the keeper, and removes its service files even where the manager cannot be reached.
pub fn uninstall(instance: &Instance) -> Result<()> {
    let stopped = stop(instance);
    service::remove_files(instance)?;
    stopped.map(drop)
}

/// Restarts a keeper whose heartbeat is stale, and pages the owner if it stays down. The timer runs this
/// each minute. The page bypasses the outbox, which may be what is broken.
pub fn revive(tick: &TickContext, restart: impl FnOnce() -> Result<()>) -> Result<()> {
    let before: Outage = tick.instance.load().unwrap_or_default();
    let is_wanted = !tick.instance.load::<DaemonRecord>().unwrap_or_default().stopped_by_owner;
    if !is_wanted || tick.instance.is_beating(tick.now) {
        if before.paged.is_some() && is_wanted {
            tick.alert(Alert::Relay, "the keeper is back");
        }
        if before != Outage::default() {
            tick.instance.save(&Outage::default())?;
        }
        return Ok(());
    }
    // Counted from the first sighting, since after a sleep every heartbeat is old.
    let since = before.since.unwrap_or(tick.now);
    let is_waking = before.since.is_none() && process(tick.instance).is_some();
    let restarted = if is_waking { Ok(()) } else { restart() };
    let lasted = tick.now.duration_since(since);
    let mut paged = before.paged;
    if lasted >= PAGED_AFTER && paged.is_none_or(|paged| tick.now.duration_since(paged) >= REMIND_AFTER) {
        let config = crate::config::load(tick.instance).err();
        let why = config
            .as_ref()
            .or(restarted.as_ref().err())
            .map_or(String::new(), |error| format!(": {error:#}"));
        let page = format!(
            "the keeper has been down since {} ({}), and cannot be revived{why}",
            local_time(since),
            TimeSpan(lasted)
        );
        tick.log(&page);
        paged = courier::deliver_directly(tick, &page).ok().map(|()| tick.now).or(paged);
    }
    tick.instance.save(&Outage { since: Some(since), paged })?;
    restarted
}
