//! Runs a function in a copy of this process, where its crash or its hang can do no harm.
#![allow(unsafe_code)]

use std::io::{self, PipeReader, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, WaitOptions, kill_process, waitpid};

use crate::{children, failsafe};

/// A forked copy of this process. Dropping it kills it.
pub struct Forked {
    copy: Pid,
    reader: PipeReader,
    deadline: Instant,
}

/// Runs `work` in a fork. Gives what it returns, or `None` where it crashes, takes longer than `limit` or
/// returns nothing.
pub fn run_forked(limit: Duration, work: impl FnOnce() -> Vec<u8>) -> Option<Vec<u8>> {
    start(limit, work)?.result()
}

/// Starts `work` in a fork, without waiting. The copy has only the calling thread, so if it needs a lock
/// that another thread held, it waits until `limit` ends it.
pub fn start(limit: Duration, work: impl FnOnce() -> Vec<u8>) -> Option<Forked> {
    let (reader, mut writer) = io::pipe().ok()?;
    // SAFETY: the copy shares no memory with this process, the C library keeps its allocator usable
    // across a fork, and the copy leaves by `_exit` without returning to the caller.
    let forked = unsafe { libc::fork() };
    if forked == 0 {
        failsafe::prepare(failsafe::FallbackReply { stdout: Vec::new(), stderr: Vec::new(), exit: 1 });
        failsafe::drop_note();
        failsafe::install_handlers(limit);
        // Whoever reads this process's output must neither hear from the copy nor wait for it.
        if let Ok(null) = std::fs::File::options().write(true).open("/dev/null") {
            let _ = rustix::stdio::dup2_stdout(&null).and(rustix::stdio::dup2_stderr(&null));
        }
        let _ = catch_unwind(AssertUnwindSafe(|| writer.write_all(&work())));
        failsafe::exit_now(0)
    }
    drop(writer);
    // The copy's own deadline comes first, since its handler also kills the copy's children.
    Some(Forked { copy: Pid::from_raw(forked.max(0))?, reader, deadline: Instant::now() + limit + limit / 4 })
}

impl Forked {
    /// Waits for what [`run_forked`] would return.
    pub fn result(self) -> Option<Vec<u8>> {
        children::read_until(&self.reader, self.deadline, usize::MAX).ok().filter(|bytes| !bytes.is_empty())
    }
}

impl Drop for Forked {
    fn drop(&mut self) {
        let _ = kill_process(self.copy, Signal::KILL);
        let _ = waitpid(Some(self.copy), WaitOptions::empty());
    }
}
