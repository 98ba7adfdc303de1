//! Runs a command as a process group of its own, and ends such a group whole.

use std::collections::HashSet;
use std::io::{self, IsTerminal};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitStatus};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process_group, test_kill_process_group};
use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use sys::job_control::set_foreground_group;
use sys::processes::{self, Process};

use super::poller::{Poller, time_until};

/// How long a process has between SIGTERM and SIGKILL.
pub const GRACE: Duration = Duration::from_secs(10);

pub(super) const TERM: Signal = Signal::TERM;
/// The status that GNU `timeout` made usual.
pub const TIMED_OUT: u8 = 124;

/// Runs `words` for at most `limit`.
pub fn within(words: &[String], limit: Duration, grace: Duration) -> Result<Termination, SpawnError> {
    let signals = Signals::catch().map_err(|error| SpawnError::new(words, error))?;
    let running = Running::start(words, |_| {})?;
    running.wait(&signals, Instant::now().checked_add(limit), grace).map_err(|it| SpawnError::new(words, it))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Termination {
    Exited(u8),
    TimedOut,
    /// This process got a signal, and passed it on.
    Interrupted(i32),
}

impl Termination {
    pub fn status(self) -> u8 {
        match self {
            Self::Exited(status) => status,
            Self::TimedOut => TIMED_OUT,
            Self::Interrupted(signal) => as_status(128 + signal),
        }
    }

    fn of(status: ExitStatus) -> Self {
        Self::Exited(as_status(status.code().unwrap_or(128 + status.signal().unwrap_or_default())))
    }
}

fn as_status(number: i32) -> u8 {
    u8::try_from(number).unwrap_or(u8::MAX)
}

/// A command that could not be run.
#[derive(Debug)]
pub struct SpawnError {
    pub message: String,
    /// The exit status that a shell would give: 127 or 126.
    pub status: u8,
}

impl SpawnError {
    fn new(words: &[String], error: io::Error) -> Self {
        let program = words.first().map_or("", String::as_str);
        let is_missing = error.kind() == io::ErrorKind::NotFound;
        let hint = if is_missing && program.contains(' ') {
            "; for a line of shell, use -- sh -c '...'"
        } else {
            ""
        };
        Self {
            message: format!("cannot run {program}: {error}{hint}"),
            status: if is_missing { 127 } else { 126 },
        }
    }
}

/// The signals that would end this process, and the news of a child's end.
pub(super) struct Signals(mpsc::Receiver<i32>);

impl Signals {
    pub fn catch() -> io::Result<Self> {
        let mut signals = signal_hook::iterator::Signals::new([SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM])?;
        let (sender, receiver) = mpsc::channel();
        std::thread::Builder::new().spawn(move || signals.forever().try_for_each(|it| sender.send(it)))?;
        Ok(Self(receiver))
    }

    /// A signal that asks this process to end, where one has come or is next within `limit`.
    pub fn interruption(&self, limit: Duration) -> Option<i32> {
        let first = self.0.recv_timeout(limit).ok();
        first.into_iter().chain(self.0.try_iter()).find(|&signal| signal != SIGCHLD)
    }
}

pub(super) struct Running {
    child: Child,
    /// This process's group, while the command has its terminal.
    lender: Option<Pid>,
}

impl Running {
    pub fn start(words: &[String], prepare: impl FnOnce(&mut Command)) -> Result<Self, SpawnError> {
        let mut command = Command::new(words.first().map_or("", String::as_str));
        prepare(command.args(words.iter().skip(1)).process_group(0));
        let child = command.spawn().map_err(|error| SpawnError::new(words, error))?;
        // A prompt needs the terminal. In a pipeline it stays with the pager that may follow.
        let lender = own_group_in_front()
            .filter(|_| io::stdout().is_terminal() && set_foreground_group(Pid::from_child(&child)).is_ok());
        Ok(Self { child, lender })
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    /// Waits for the command. At the deadline or a signal, it ends the whole group.
    pub fn wait(
        mut self,
        signals: &Signals,
        deadline: Option<Instant>,
        grace: Duration,
    ) -> io::Result<Termination> {
        let (signal, termination) = loop {
            if self.lender.is_some() {
                // It was stopped if it read too early, or by Ctrl-Z, which would leave nobody at the
                // terminal.
                send(self.id(), Signal::CONT);
            }
            let left = time_until(deadline);
            if let Some(signal) = signals.interruption(left) {
                break (Signal::from_named_raw(signal).unwrap_or(TERM), Termination::Interrupted(signal));
            } else if let Some(status) = self.child.try_wait()? {
                return Ok(Termination::of(status));
            } else if left.is_zero() {
                break (TERM, Termination::TimedOut);
            }
        };
        end(self.id(), signal, grace)?;
        self.child.try_wait()?;
        Ok(termination)
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if let Some(lender) = self.lender {
            let _ = set_foreground_group(lender);
        }
    }
}

/// Gives this process's group if it is the terminal's foreground group. `getpgrp` is not used, since in a
/// container the group may have no id.
fn own_group_in_front() -> Option<Pid> {
    let front = rustix::termios::tcgetpgrp(io::stdin()).ok()?;
    (processes::find(std::process::id())?.group == front.as_raw_pid().cast_unsigned()).then_some(front)
}

/// Sends `signal` to a group and to the groups that its members started, and SIGKILL after `grace`.
pub(super) fn end(group: u32, signal: Signal, grace: Duration) -> io::Result<()> {
    let mut groups = HashSet::from([group]);
    for (signal, limit) in [(signal, grace), (Signal::KILL, GRACE)] {
        add_groups_below(&mut groups, &processes::table()?);
        for &group in &groups {
            send(group, signal);
            // A stopped process handles nothing until it continues.
            send(group, Signal::CONT);
        }
        let mut poller = Poller::within(limit);
        loop {
            groups.retain(|&group| has_members(group).unwrap_or(true));
            if groups.is_empty() {
                return Ok(());
            } else if !poller.pause() {
                break;
            }
        }
    }
    Err(io::Error::other(format!("process group {group} outlives SIGKILL; it may belong to another user")))
}

/// Adds the groups that members of `groups` have started. A shell with job control, `timeout` and many test
/// runners give their children a group of their own.
fn add_groups_below(groups: &mut HashSet<u32>, table: &[Process]) {
    loop {
        let members: HashSet<u32> =
            table.iter().filter(|it| groups.contains(&it.group)).map(|it| it.id).collect();
        let before = groups.len();
        groups.extend(
            table.iter().filter(|it| it.id == it.group && members.contains(&it.parent)).map(|it| it.id),
        );
        if groups.len() == before {
            return;
        }
    }
}

pub(super) fn has_members(group: u32) -> io::Result<bool> {
    let is_live_member = |process: &Process| process.group == group && !process.is_zombie;
    if as_pid(group).is_none_or(|group| test_kill_process_group(group) == Err(rustix::io::Errno::SRCH)) {
        return Ok(false);
    }
    Ok(processes::find(group).as_ref().is_some_and(is_live_member)
        || processes::table()?.iter().any(is_live_member))
}

fn send(group: u32, signal: Signal) {
    // It may have ended meanwhile, and whoever needs to know looks again.
    let _ = as_pid(group).map(|group| kill_process_group(group, signal));
}

/// Converts a group's id for `kill`. It refuses 1, which to the kernel means every process.
fn as_pid(group: u32) -> Option<Pid> {
    Pid::from_raw(i32::try_from(group).ok().filter(|&group| group > 1)?)
}
