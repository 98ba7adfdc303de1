//! The process groups of the running children, which the failsafe kills when this process dies.

use std::sync::atomic::{AtomicI32, Ordering::SeqCst};

use rustix::process::{Pid, Signal, kill_process_group};

/// A fixed table, since a signal handler reads it. The hook has one or two children at a time.
static GROUPS: [AtomicI32; 16] = [const { AtomicI32::new(0) }; 16];

pub fn register(group: Pid) {
    GROUPS.iter().any(|slot| slot.compare_exchange(0, group.as_raw_pid(), SeqCst, SeqCst).is_ok());
}

pub fn unregister(group: Pid) {
    GROUPS.iter().any(|slot| slot.compare_exchange(group.as_raw_pid(), 0, SeqCst, SeqCst).is_ok());
}

/// Kills every registered group. It is safe to call in a signal handler.
pub fn kill_all() {
    for group in GROUPS.iter().filter_map(|slot| Pid::from_raw(slot.load(SeqCst))) {
        let _ = kill_process_group(group, Signal::KILL);
    }
}
