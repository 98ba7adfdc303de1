//! The keeper's own starts and stops, and who tells the owner when it keeps stopping or stays down.

use std::fs::File;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use jiff::{SignedDuration, Timestamp};
use rustix::process::{Pid, Signal, kill_process};
use seats::Instance;
use store::text::local_time;

use super::{aimed_at, service};
use crate::config::Length;
use crate::moment::{LOG, Moment};
use crate::outbox::{Alert, courier};
use crate::state::{Life, Outage, Process};
use crate::watch::REMIND_AFTER;

const STORM: SignedDuration = SignedDuration::from_secs(60);
const STORM_PAGED_EVERY: SignedDuration = SignedDuration::from_mins(30);
const PAGED_AFTER: SignedDuration = SignedDuration::from_mins(15);
const TIME_TO_STOP: Duration = Duration::from_secs(15);

/// Held for as long as a keeper runs, so that an instance has only one.
pub(super) fn claim(instance: &Instance) -> Result<File> {
    let file = store::files::open_to_append(&instance.path("keeper.lock"))?;
    file.try_lock().map_err(|_| anyhow!("the keeper {} is running already", instance.name()))?;
    Ok(file)
}

/// The process of the instance's keeper, if one runs.
pub fn process(instance: &Instance) -> Option<Process> {
    instance.load::<Life>().ok()?.process.filter(Process::lives)
}

/// That the instance is down, and which ones are up; nothing if it is up.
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
        aimed_at(instance, how)
    ))
}

/// Notes a start. The one before it has stopped, unless a person stopped it, at its last heartbeat.
pub(super) fn begin(at: &Moment) {
    let mut life: Life = at.instance.load().unwrap_or_default();
    let stop = life.process.as_ref().map(|_| at.instance.last_beat().unwrap_or(at.now));
    let is_near = |time: Option<Timestamp>, to: Timestamp, within| {
        time.is_some_and(|it| to.duration_since(it).abs() <= within)
    };
    let is_storm = stop.is_some_and(|stop| is_near(life.last_stop, stop, STORM));
    if is_storm && !is_near(life.storm_paged, at.now, STORM_PAGED_EVERY) {
        life.storm_paged = Some(at.now);
        let log = at.instance.path(LOG);
        at.alert(
            Alert::Page,
            &format!("restart storm: the keeper has stopped twice in a minute. See {}", log.display()),
        );
    }
    let process = Process::find(std::process::id());
    // On a full disk a keeper is needed most, so it goes on without this.
    let saved = at.instance.save(&Life { process, last_stop: stop, stopped_by_owner: false, ..life });
    match saved.and(at.instance.beat(at.now)) {
        Ok(()) => at.log("the keeper starts"),
        Err(error) => at.log(&format!("the keeper starts, but cannot note that: {error}")),
    }
    if is_storm {
        // Before anything else, since anything else may be what stops it.
        let _ = courier::deliver(at);
    }
}

/// Stops the keeper until someone starts it. Says whether one was running.
pub fn stop(instance: &Instance) -> Result<bool> {
    let running = process(instance);
    instance.save(&Life { stopped_by_owner: true, ..Life::default() })?;
    let managed = if service::is_installed(instance) { service::stop(instance) } else { Ok(()) };
    // One that was started by hand is not the manager's to stop.
    for signal in [Signal::TERM, Signal::KILL] {
        let Some(process) = running.as_ref().filter(|it| it.lives()) else { break };
        kill_process(
            Pid::from_raw(process.id.cast_signed()).context("the keeper has no process id")?,
            signal,
        )?;
        let since = Instant::now();
        while process.lives() && since.elapsed() < TIME_TO_STOP {
            std::thread::sleep(Duration::from_millis(20));
        }
    }
    ensure!(!running.as_ref().is_some_and(Process::lives), "the keeper does not stop");
    // A keeper that was killed has left its last one.
    let _ = instance.stop_beating();
    managed.map(|()| running.is_some())
}

/// What the timer does each minute. It relies on nothing of a keeper's, not even on the outbox.
pub fn revive(at: &Moment, restart: impl FnOnce() -> Result<()>) -> Result<()> {
    let before: Outage = at.instance.load().unwrap_or_default();
    let is_wanted = !at.instance.load::<Life>().unwrap_or_default().stopped_by_owner;
    if !is_wanted || at.instance.is_beating(at.now) {
        if before.paged.is_some() && is_wanted {
            at.alert(Alert::Relay, "the keeper is back");
        }
        if before != Outage::default() {
            at.instance.save(&Outage::default())?;
        }
        return Ok(());
    }
    // Counted from the first sighting, since after a sleep every heartbeat is old.
    let since = before.since.unwrap_or(at.now);
    let is_waking = before.since.is_none() && process(at.instance).is_some();
    let restarted = if is_waking { Ok(()) } else { restart() };
    let lasted = at.now.duration_since(since);
    let mut paged = before.paged;
    if lasted >= PAGED_AFTER && paged.is_none_or(|paged| at.now.duration_since(paged) >= REMIND_AFTER) {
        let config = crate::config::load(at.instance).err();
        let why = config
            .as_ref()
            .or(restarted.as_ref().err())
            .map_or(String::new(), |error| format!(": {error:#}"));
        let page = format!(
            "the keeper has been down since {} ({}), and cannot be revived{why}",
            local_time(since),
            Length(lasted)
        );
        at.log(&page);
        paged = courier::deliver_directly(at, &page).ok().map(|()| at.now).or(paged);
    }
    at.instance.save(&Outage { since: Some(since), paged })?;
    restarted
}
