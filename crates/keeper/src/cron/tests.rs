use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use seats::Instance;
use store::Store;

use super::scheduler::{RECEIPTS, Scheduler};
use crate::config::{self, Config};
use crate::outbox::Queue;
use crate::tick::TickContext;

/// A keeper with one cron, `c`, that prompts the seat `s`, under a clock that the test moves.
struct Rig {
    instance: Instance,
    scheduler: Scheduler,
    config: Arc<Config>,
    now: Timestamp,
    _home: tempfile::TempDir,
}

impl Rig {
    fn new(when: &str, now: &str) -> Self {
        let home = tempfile::tempdir().unwrap();
        let instance = Instance::new(&Store::in_home(home.path()), "default").unwrap();
        let text = format!(
            "# Mine\n[audit]\nreview = \"99d\"\nreadout = \"99d\"\n[seat.s]\nfolder = \"s\"\n\
             # Keep this\n[cron.c]\n{when}\nzone = \"Europe/Berlin\"\nseat = \"s\"\nprompt = \"go\"\n"
        );
        store::files::replace(&instance.config_path(), text.as_bytes()).unwrap();
        let (scheduler, config) =
            (Scheduler::new(&instance, "true".into()), config::load(&instance).unwrap().into());
        let mut rig = Self { instance, scheduler, config, now: now.parse().unwrap(), _home: home };
        rig.turn();
        rig
    }

    fn turn(&mut self) {
        let tick = TickContext { instance: &self.instance, config: self.config.clone(), now: self.now };
        self.scheduler.reconcile(&tick, &mut Vec::new()).unwrap();
    }

    fn restart(&mut self) {
        self.scheduler = Scheduler::new(&self.instance, "true".into());
    }

    /// Takes the waiting prompts as the seat would, and says how many there were.
    fn take(&self) -> usize {
        let queue = Queue::to_seat(&self.instance, "s");
        queue.ids().unwrap().iter().map(|id| queue.remove(id).unwrap()).count()
    }

    /// Returns the times, in UTC, at which it fires in the next hours.
    fn firings(&mut self, hours: i64) -> Vec<String> {
        let step = |_| {
            self.now += SignedDuration::from_mins(5);
            self.turn();
            (self.take() > 0).then(|| self.now.strftime("%d %H:%M").to_string())
        };
        (0..hours * 12).filter_map(step).collect()
    }

    fn notices(&self) -> usize {
        Queue::to_owner(&self.instance).ids().unwrap().len()
    }
}

#[test]
fn a_time_that_daylight_saving_skips_fires_right_after_the_jump() {
    let mut rig = Rig::new("schedule = \"30 2 * * *\"", "2027-03-27T00:00:00Z");
    assert_eq!(rig.firings(72), ["27 01:30", "28 01:00", "29 00:30"]);
}

#[test]
fn a_time_that_daylight_saving_repeats_fires_once_even_across_a_restart() {
    let mut rig = Rig::new("schedule = \"30 2,14 * * *\"", "2027-10-31T00:00:00Z");
    assert_eq!(rig.firings(1), ["31 00:30"]);
    rig.restart();
    assert_eq!(rig.firings(25), ["31 13:30", "01 01:30"]);
}

#[test]
fn an_hourly_cron_keeps_its_pace_through_the_repeated_hour() {
    let mut rig = Rig::new("schedule = \"15 * * * *\"", "2027-10-30T23:00:00Z");
    assert_eq!(rig.firings(4), ["30 23:15", "31 00:15", "31 01:15", "31 02:15"]);
}

#[test]
fn all_that_a_sleep_or_downtime_missed_makes_one_firing() {
    for (when, expected) in [
        ("schedule = \"0 * * * *\"", ["02 10:25", "02 11:00"]),
        ("every = \"40m\"", ["02 10:25", "02 11:05"]),
    ] {
        for restarts in [false, true] {
            let mut rig = Rig::new(when, "2027-01-01T00:20:00Z");
            rig.now += SignedDuration::from_hours(34);
            if restarts {
                rig.restart();
            }
            assert_eq!(rig.firings(1), expected, "{when}");
        }
    }
}

#[test]
fn a_clock_set_back_repeats_nothing_and_stalls_nothing() {
    let mut rig = Rig::new("schedule = \"0 * * * *\"", "2027-01-05T00:30:00Z");
    assert_eq!(rig.firings(1), ["05 01:00"]);
    rig.now -= SignedDuration::from_hours(1);
    assert_eq!(rig.firings(2), ["05 02:00"]);
    rig.now -= SignedDuration::from_hours(48);
    assert_eq!(rig.firings(1), ["03 03:00"]);
}

#[test]
fn a_missing_receipt_is_noticed_every_ten_minutes_until_it_comes() {
    let mut rig = Rig::new("every = \"1h\"", "2027-01-01T00:00:00Z");
    for _ in 0..60 + 95 {
        rig.now += SignedDuration::from_mins(1);
        rig.turn();
        rig.restart();
    }
    assert_eq!((rig.notices(), rig.take()), (9, 1));
    rig.firings(1);
    assert_eq!(rig.notices(), 9);
    assert!(std::fs::read_to_string(rig.instance.path(RECEIPTS)).unwrap().contains("s took the prompt"));
}

#[test]
fn a_one_shot_fires_however_late_and_removes_itself() {
    let mut rig = Rig::new("at = \"2027-01-01T09:00\"", "2027-01-02T00:00:00Z");
    assert_eq!(rig.take(), 1);
    rig.turn();
    rig.turn();
    let text = std::fs::read_to_string(rig.instance.config_path()).unwrap();
    assert!(text.starts_with("# Mine\n") && text.contains("# Keep this") && !text.contains("cron"), "{text}");
}
