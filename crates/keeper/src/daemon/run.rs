//! The running keeper. One thread reconciles seats, crons and watches each second, one delivers messages,
//! and one listens to the owner.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::JoinHandle;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use seats::Instance;

use super::lifecycle;
use crate::config::{Config, Source};
use crate::cron::Scheduler;
use crate::inbox::Listener;
use crate::outbox::{self, courier};
use crate::seat;
use crate::tick::TickContext;
use crate::watch::Watcher;

const TICK: Duration = Duration::from_secs(1);
const HEARTBEAT_INTERVAL: jiff::SignedDuration = jiff::SignedDuration::from_secs(5);

/// What the threads share.
struct Shared {
    instance: Instance,
    config: Mutex<Arc<Config>>,
    /// What keeps the outbox from working.
    outbox_problem: Mutex<Option<String>>,
}

fn locked<T>(mutex: &Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn problem(result: Result<()>) -> Option<String> {
    result.err().map(|error| format!("{error:#}"))
}

/// Runs the keeper until a signal stops it. The seats keep running, for the next keeper to adopt.
pub fn run(instance: &Instance) -> Result<()> {
    let _only_one = lifecycle::claim(instance)?;
    let is_told_to_stop = Arc::new(AtomicBool::new(false));
    for signal in signal_hook::consts::TERM_SIGNALS.iter().chain(&[signal_hook::consts::SIGHUP]) {
        signal_hook::flag::register(*signal, is_told_to_stop.clone())?;
    }
    let mut source = Source::open(instance)?;
    lifecycle::begin(&TickContext::now(instance, source.config.clone()));

    let config = Mutex::new(source.config.clone());
    let shared = Arc::new(Shared { instance: instance.clone(), config, outbox_problem: Mutex::default() });
    let mut listener = Listener::default();
    let threads = [
        repeat(&shared, |shared, tick| {
            let (offered, delivered) = (outbox::offer_requests(tick), courier::deliver(tick));
            *locked(&shared.outbox_problem) = problem(offered.and(delivered));
            false
        })?,
        repeat(&shared, move |_, tick| listener.listen(tick))?,
    ];
    let mut scheduler = Scheduler::new(instance, std::env::current_exe()?);
    let mut watcher = Watcher::new(instance);
    while !is_told_to_stop.load(SeqCst) {
        ensure!(!threads.iter().any(JoinHandle::is_finished), "a thread of the keeper has died");
        source.refresh(instance);
        *locked(&shared.config) = source.config.clone();
        let (tick, mut finished) = (TickContext::now(instance, source.config.clone()), Vec::new());
        let kept = |problem: &String| format!("{problem}\nThe keeper goes on with the last good config");
        let parts = [
            ("config", source.problem.as_ref().map(kept)),
            ("heartbeat", problem(beat(&tick))),
            ("seats", problem(seat::reconcile(&tick))),
            ("crons", problem(scheduler.reconcile(&tick, &mut finished))),
            ("watches", problem(watcher.reconcile(&tick))),
            ("outbox", locked(&shared.outbox_problem).clone()),
        ];
        for (part, problem) in parts {
            watcher.report_own(&tick, &format!("keeper {part}"), problem);
        }
        for (name, outcome) in finished {
            watcher.report_own(&tick, &format!("cron {name}"), outcome.err());
        }
        // A probe that ends wakes this early.
        std::thread::park_timeout(TICK);
    }
    TickContext::now(instance, source.config).log("the keeper stops");
    Ok(instance.stop_beating()?)
}

fn beat(tick: &TickContext) -> Result<()> {
    let is_recent = tick
        .instance
        .last_beat()
        .is_some_and(|last| tick.now.duration_since(last).abs() < HEARTBEAT_INTERVAL);
    if is_recent { Ok(()) } else { tick.instance.beat(tick.now).context("it cannot be written") }
}

/// Calls `work` each tick on a thread of its own, or sooner where it returns true.
fn repeat(
    shared: &Arc<Shared>,
    mut work: impl FnMut(&Shared, &TickContext) -> bool + Send + 'static,
) -> Result<JoinHandle<()>> {
    let shared = shared.clone();
    let turns = move || loop {
        let config = locked(&shared.config).clone();
        // There is always a short pause, in case a server answers each long poll at once.
        let is_eager = work(&shared, &TickContext::now(&shared.instance, config));
        std::thread::sleep(if is_eager { TICK / 10 } else { TICK });
    };
    Ok(std::thread::Builder::new().spawn(turns)?)
}
