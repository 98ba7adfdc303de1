//! Child processes that never outlive their use: each has a process group of its own, which is ended
//! when the child is dropped, or by the [fault net](crate::net) when this process dies.

use std::io::{self, Read};
use std::os::fd::AsFd;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus, Output, Stdio};
use std::sync::atomic::{AtomicI32, Ordering::SeqCst};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::process::{Pid, Signal, kill_process_group};

/// A fixed table, since a signal handler reads it. The hook has one or two children at a time.
static GROUPS: [AtomicI32; 16] = [const { AtomicI32::new(0) }; 16];

pub(crate) fn enrol(group: Pid) {
    GROUPS.iter().any(|slot| slot.compare_exchange(0, group.as_raw_pid(), SeqCst, SeqCst).is_ok());
}

pub(crate) fn forget(group: Pid) {
    GROUPS.iter().any(|slot| slot.compare_exchange(group.as_raw_pid(), 0, SeqCst, SeqCst).is_ok());
}

/// Safe to call in a signal handler.
pub(crate) fn end_all() {
    for group in GROUPS.iter().filter_map(|slot| Pid::from_raw(slot.load(SeqCst))) {
        let _ = kill_process_group(group, Signal::KILL);
    }
}

/// A running child.
pub struct Watched {
    child: Child,
    reaped: bool,
}

impl Watched {
    pub fn spawn(command: &mut Command) -> io::Result<Self> {
        let start = || command.process_group(0).spawn().inspect(|child| enrol(Pid::from_child(child)));
        let child = crate::failsafe::starting_child(start)?;
        Ok(Self { child, reaped: false })
    }

    /// How it ended, once it has.
    pub fn status(&mut self) -> io::Result<Option<ExitStatus>> {
        let status = self.child.try_wait()?;
        if status.is_some() {
            self.reaped = true;
            forget(Pid::from_child(&self.child));
        }
        Ok(status)
    }

    /// All that it writes to a piped stdout.
    pub fn stdout(&mut self, deadline: Instant, max_bytes: usize) -> io::Result<Vec<u8>> {
        self.child.stdout.take().map_or(Ok(Vec::new()), |pipe| read_until(pipe, deadline, max_bytes))
    }
}

impl Drop for Watched {
    fn drop(&mut self) {
        // Once reaped, its id may be another process's.
        if !self.reaped {
            let group = Pid::from_child(&self.child);
            let _ = kill_process_group(group, Signal::KILL);
            forget(group);
            let _ = self.child.wait();
        }
    }
}

/// Runs `command` with no stdin and no stderr. It is ended, with `TimedOut` or `FileTooLarge`, where it
/// takes longer than `limit` or prints more than `max_bytes`.
pub fn output(command: &mut Command, limit: Duration, max_bytes: usize) -> io::Result<Output> {
    output_from(command, Stdio::null(), limit, max_bytes)
}

/// Like [`output`], with `input` for its stdin.
pub fn output_from(
    command: &mut Command,
    input: Stdio,
    limit: Duration,
    max_bytes: usize,
) -> io::Result<Output> {
    let deadline = Instant::now() + limit;
    let mut child = Watched::spawn(command.stdin(input).stdout(Stdio::piped()).stderr(Stdio::null()))?;
    let stdout = child.stdout(deadline, max_bytes)?;
    // A program that has closed its stdout is nearly always a moment from its exit.
    let mut pause = Duration::from_micros(20);
    loop {
        if let Some(status) = child.status()? {
            return Ok(Output { status, stdout, stderr: Vec::new() });
        }
        std::thread::sleep(pause.min(time_left(deadline)?));
        pause *= 2;
    }
}

/// Has `command` start a session of its own, whose terminal is its stdin if that is one.
#[allow(unsafe_code)]
pub fn in_own_session(command: &mut Command) -> &mut Command {
    let start_session = || {
        rustix::process::setsid()?;
        let _ = rustix::process::ioctl_tiocsctty(rustix::stdio::stdin());
        Ok(())
    };
    // SAFETY: between fork and exec it makes two system calls, and neither allocates nor locks.
    unsafe { command.pre_exec(start_session) }
}

/// Has the kernel kill `command` when the thread that starts it dies, even by SIGKILL. macOS has no such thing.
#[allow(unsafe_code)]
pub fn dying_with_this_thread(command: &mut Command) -> &mut Command {
    #[cfg(target_os = "linux")]
    // SAFETY: between fork and exec it makes one system call, which neither allocates nor locks.
    unsafe {
        command.pre_exec(|| Ok(rustix::process::set_parent_process_death_signal(Some(Signal::KILL))?));
    }
    command
}

/// The first process of this one's session; 0 where that lies outside this container, which `rustix` does
/// not allow for.
#[allow(unsafe_code)]
pub fn session_leader() -> u32 {
    // SAFETY: `getsid` has no preconditions.
    unsafe { libc::getsid(0) }.try_into().unwrap_or(0)
}

fn time_left(deadline: Instant) -> io::Result<Duration> {
    deadline.checked_duration_since(Instant::now()).ok_or_else(|| io::ErrorKind::TimedOut.into())
}

pub(crate) fn read_until(
    mut pipe: impl Read + AsFd,
    deadline: Instant,
    max_bytes: usize,
) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut chunk = [0; 16 * 1024];
    loop {
        let wait = Timespec::try_from(time_left(deadline)?).map_err(io::Error::other)?;
        match rustix::event::poll(&mut [PollFd::new(&pipe, PollFlags::IN)], Some(&wait)) {
            Ok(0) | Err(rustix::io::Errno::INTR) => continue,
            ready => ready?,
        };
        match pipe.read(&mut chunk)? {
            0 => return Ok(bytes),
            count if bytes.len() + count > max_bytes => return Err(io::ErrorKind::FileTooLarge.into()),
            count => bytes.extend_from_slice(&chunk[..count]),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn run(script: &str, limit: Duration) -> io::Result<Output> {
        output(Command::new("sh").args(["-c", script]), limit, 1000)
    }

    #[test]
    fn a_child_gives_its_output_and_status() {
        let output = run("echo hi; exit 3", Duration::from_secs(60)).unwrap();
        assert_eq!((output.stdout.as_slice(), output.status.code()), (&b"hi\n"[..], Some(3)));
    }

    #[test]
    fn a_child_that_passes_a_limit_is_ended() {
        let short = Duration::from_millis(30);
        assert_eq!(run("sleep 600", short).unwrap_err().kind(), io::ErrorKind::TimedOut);
        assert_eq!(run("exec >&-; sleep 600", short).unwrap_err().kind(), io::ErrorKind::TimedOut);
        assert_eq!(run("yes", Duration::from_secs(60)).unwrap_err().kind(), io::ErrorKind::FileTooLarge);
    }
}
