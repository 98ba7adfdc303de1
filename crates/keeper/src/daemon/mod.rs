//! The running keeper: one thread that tends seats, crons and watches each second, one that takes messages
//! out, and one that listens to the owner. The [`service`] manager keeps it alive, and a timer under that
//! manager [`revive`]s it.

mod life;
pub mod service;

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::JoinHandle;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use seats::{DEFAULT_INSTANCE, Instance};

pub use self::life::{down, process, revive, stop};
use crate::config::{Config, Source};
use crate::cron::Scheduler;
use crate::moment::Moment;
use crate::outbox::{self, Listener, courier};
use crate::seat;
use crate::watch::Watcher;

const TURN: Duration = Duration::from_secs(1);
const BEAT: jiff::SignedDuration = jiff::SignedDuration::from_secs(5);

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

/// `words` as a `shutgate` command for this instance.
pub fn aimed_at(instance: &Instance, words: &str) -> String {
    match instance.name() {
        DEFAULT_INSTANCE => format!("shutgate {words}"),
        name => format!("shutgate {words} --instance {name}"),
    }
}

/// Returns when it is told to stop. The seats go on, for the next keeper to adopt.
pub fn run(instance: &Instance) -> Result<()> {
    let _only_one = life::claim(instance)?;
    let is_told_to_stop = Arc::new(AtomicBool::new(false));
    for signal in signal_hook::consts::TERM_SIGNALS.iter().chain(&[signal_hook::consts::SIGHUP]) {
        signal_hook::flag::register(*signal, is_told_to_stop.clone())?;
    }
    let mut source = Source::open(instance)?;
    life::begin(&Moment::now(instance, source.config.clone()));

    let config = Mutex::new(source.config.clone());
    let shared = Arc::new(Shared { instance: instance.clone(), config, outbox_problem: Mutex::default() });
    let mut listener = Listener::default();
    let threads = [
        repeat(&shared, |shared, at| {
            let (offered, delivered) = (outbox::offer_requests(at), courier::deliver(at));
            *locked(&shared.outbox_problem) = problem(offered.and(delivered));
            false
        })?,
        repeat(&shared, move |_, at| listener.listen(at))?,
    ];
    let mut scheduler = Scheduler::new(instance, std::env::current_exe()?);
    let mut watcher = Watcher::new(instance);
    while !is_told_to_stop.load(SeqCst) {
        ensure!(!threads.iter().any(JoinHandle::is_finished), "a thread of the keeper has died");
        source.refresh(instance);
        *locked(&shared.config) = source.config.clone();
        let (at, mut receipted) = (Moment::now(instance, source.config.clone()), Vec::new());
        let kept = |problem: &String| format!("{problem}\nThe keeper goes on with the last good config");
        let parts = [
            ("config", source.problem.as_ref().map(kept)),
            ("heartbeat", problem(beat(&at))),
            ("seats", problem(seat::tend(&at))),
            ("crons", problem(scheduler.tend(&at, &mut receipted))),
            ("watches", problem(watcher.tend(&at))),
            ("outbox", locked(&shared.outbox_problem).clone()),
        ];
        for (part, problem) in parts {
            watcher.report_own(&at, &format!("keeper {part}"), problem);
        }
        for (name, outcome) in receipted {
            watcher.report_own(&at, &format!("cron {name}"), outcome.err());
        }
        // A probe that ends wakes this early.
        std::thread::park_timeout(TURN);
    }
    Moment::now(instance, source.config).log("the keeper stops");
    Ok(instance.stop_beating()?)
}

fn beat(at: &Moment) -> Result<()> {
    let is_recent = at.instance.last_beat().is_some_and(|last| at.now.duration_since(last).abs() < BEAT);
    if is_recent { Ok(()) } else { at.instance.beat(at.now).context("it cannot be written") }
}

/// Calls `work` each turn on a thread of its own, or at once again where it says so.
fn repeat(
    shared: &Arc<Shared>,
    mut work: impl FnMut(&Shared, &Moment) -> bool + Send + 'static,
) -> Result<JoinHandle<()>> {
    let shared = shared.clone();
    let turns = move || loop {
        let config = locked(&shared.config).clone();
        // Even then not without a pause, in case a server answers each long poll at once.
        let is_eager = work(&shared, &Moment::now(&shared.instance, config));
        std::thread::sleep(if is_eager { TURN / 10 } else { TURN });
    };
    Ok(std::thread::Builder::new().spawn(turns)?)
}
