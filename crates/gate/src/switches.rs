//! How long the gate waits, and the ways in which tests change that or provoke a fault. Without the
//! feature `test-switches`, no variable is read.

use std::time::Duration;

pub fn deadline() -> Duration {
    wait("SHUTGATE_TEST_DEADLINE_MS", Duration::from_secs(5))
}

/// For the verdict that a panic window overrides.
pub fn forecast_limit() -> Duration {
    wait("SHUTGATE_TEST_FORECAST_MS", Duration::from_secs(2))
}

/// For all the asking about one call. `setup` has hosts wait 15 minutes.
pub fn hold_limit() -> Duration {
    wait("SHUTGATE_TEST_HOLD_MS", Duration::from_mins(10))
}

pub fn asking_limits() -> approval::asking::Limits {
    approval::asking::Limits {
        deadline: deadline(),
        dialog: wait("SHUTGATE_TEST_DIALOG_MS", Duration::from_mins(2)),
        dialog_directory: switch("SHUTGATE_TEST_DIALOG_FOLDER"),
    }
}

fn wait(name: &str, usual: Duration) -> Duration {
    switch(name).and_then(|millis| millis.parse().ok()).map_or(usual, Duration::from_millis)
}

fn switch(name: &str) -> Option<String> {
    if cfg!(feature = "test-switches") { std::env::var(name).ok() } else { None }
}

#[cfg(not(feature = "test-switches"))]
pub fn provoke_fault() {}

#[cfg(feature = "test-switches")]
#[allow(clippy::panic)]
pub fn provoke_fault() {
    use std::hint::black_box;

    fn overflow(depth: u64) -> u64 {
        let frame = black_box([depth; 64]);
        if black_box(true) { overflow(depth + 1) + frame[0] } else { 0 }
    }

    match switch("SHUTGATE_TEST_FAULT").as_deref() {
        Some("panic") => panic!("provoked"),
        Some("abort") => std::process::abort(),
        Some("overflow") => drop(black_box(overflow(0))),
        Some("memory") => drop(black_box(Vec::<u8>::with_capacity(black_box(usize::MAX / 4)))),
        Some("kill") => {
            let _ = rustix::process::kill_process(rustix::process::getpid(), rustix::process::Signal::KILL);
        }
        Some("hang") => loop {
            std::thread::park();
        },
        _ => {}
    }
}
