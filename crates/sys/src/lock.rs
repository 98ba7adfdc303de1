//! Advisory file locks with a bounded wait, so that a stuck holder gives an error and never a hang.
//! The kernel releases a lock when its holder dies.

use std::fs::{File, TryLockError};
use std::io;
use std::time::{Duration, Instant};

/// Shorter than the hook's deadline, so that a refusal can name the lock as the cause.
const MAX_WAIT: Duration = Duration::from_secs(4);
const FIRST_PAUSE: Duration = Duration::from_micros(50);
const MAX_PAUSE: Duration = Duration::from_millis(2);

/// Locks `file` against all others until it is closed. One system call where nobody holds it.
pub fn exclusive(file: &File) -> io::Result<()> {
    let mut started = None;
    let mut pause = FIRST_PAUSE;
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(()),
            Err(TryLockError::Error(error)) => return Err(error),
            Err(TryLockError::WouldBlock) => {}
        }
        if started.get_or_insert_with(Instant::now).elapsed() > MAX_WAIT {
            return Err(io::Error::new(
                io::ErrorKind::TimedOut,
                "another process does not let go of its lock",
            ));
        }
        std::thread::sleep(pause);
        pause = MAX_PAUSE.min(pause * 2);
    }
}
