//! Child processes that never outlive their use: each has a process group of its own, which is ended
//! when the child is dropped, or by the [`failsafe`] when this process dies.

use std::collections::VecDeque;
use std::convert::Infallible;
use std::io::{self, Read};
use std::ops::ControlFlow;
use std::os::fd::AsFd;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus, Output, Stdio};

use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::process::{Pid, Signal, kill_process_group};

use crate::{child_groups, failsafe};

const CHUNK_SIZE: usize = 16 << 10;
const MIN_POLL: Duration = Duration::from_millis(1);
const MAX_POLL: Duration = Duration::from_millis(100);

/// A running child. Dropping it kills its process group.
pub struct Watched {
    child: Child,
    reaped: bool,
}

impl Watched {
    pub fn spawn(command: &mut Command) -> io::Result<Self> {
        let start = || {
            command.process_group(0).spawn().inspect(|child| child_groups::register(Pid::from_child(child)))
        };
        let child = failsafe::defer_signals(start)?;
        Ok(Self { child, reaped: false })
    }

    /// Returns its exit status if it has ended, without waiting.
    pub fn status(&mut self) -> io::Result<Option<ExitStatus>> {
        let status = self.child.try_wait()?;
        if status.is_some() {
            self.reaped = true;
            child_groups::unregister(Pid::from_child(&self.child));
        }
        Ok(status)
    }

    /// Reads its piped stdout to the end.
    pub fn stdout(&mut self, deadline: Instant, max_bytes: usize) -> io::Result<Vec<u8>> {
        self.child.stdout.take().map_or(Ok(Vec::new()), |pipe| read_until(pipe, deadline, max_bytes))
    }

    /// Hands `consume` what arrives on `pipe`, until `consume` breaks or the child has exited. It does not
    /// wait for the end of the pipe, which a process that the child left running may hold open. A child that
    /// is still running at `deadline` gives `TimedOut`.
    pub fn stream<T>(
        &mut self,
        mut pipe: impl Read + AsFd,
        deadline: Instant,
        mut consume: impl FnMut(&[u8]) -> ControlFlow<T>,
    ) -> io::Result<ControlFlow<T, ExitStatus>> {
        let (mut chunk, mut pause) = ([0; CHUNK_SIZE], MIN_POLL);
        loop {
            // The status comes first, so that nothing written before the exit is missed.
            let status = self.status()?;
            let wait = if status.is_some() { Duration::ZERO } else { pause };
            let count = match read_within(&mut pipe, wait, &mut chunk)? {
                // A closed pipe is always ready, so it has not waited.
                Some(0) => {
                    std::thread::sleep(wait);
                    0
                }
                count => count.unwrap_or(0),
            };
            if count > 0
                && let ControlFlow::Break(found) = consume(&chunk[..count])
            {
                return Ok(ControlFlow::Break(found));
            }
            let is_late = Instant::now() > deadline;
            match status {
                Some(status) if count == 0 || is_late => return Ok(ControlFlow::Continue(status)),
                None if is_late => return Err(io::ErrorKind::TimedOut.into()),
                _ => pause = if count > 0 { MIN_POLL } else { MAX_POLL.min(pause * 2) },
            }
        }
    }
}

impl Drop for Watched {
    fn drop(&mut self) {
        // Once reaped, its id may be another process's.
        if !self.reaped {
            let group = Pid::from_child(&self.child);
            let _ = kill_process_group(group, Signal::KILL);
            child_groups::unregister(group);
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

/// Runs `command` with no stdin, and returns the last `max_bytes` of its stdout and stderr together as the
/// `stdout`. It is killed, with `TimedOut`, where it takes longer than `limit`.
pub fn output_tail(command: &mut Command, limit: Duration, max_bytes: usize) -> io::Result<Output> {
    let (pipe, writer) = io::pipe()?;
    let mut child = Watched::spawn(command.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer))?;
    let mut tail = VecDeque::new();
    let ControlFlow::Continue(status) =
        child.stream::<Infallible>(pipe, Instant::now() + limit, |chunk| {
            tail.extend(chunk);
            tail.drain(..tail.len().saturating_sub(max_bytes));
            ControlFlow::Continue(())
        })?;
    Ok(Output { status, stdout: tail.into(), stderr: Vec::new() })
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

/// Has the kernel kill `command` when the thread that starts it dies, even by SIGKILL. macOS has no such
/// thing.
#[allow(unsafe_code)]
pub fn dying_with_this_thread(command: &mut Command) -> &mut Command {
    #[cfg(target_os = "linux")]
    // SAFETY: between fork and exec it makes one system call, which neither allocates nor locks.
    unsafe {
        command.pre_exec(|| Ok(rustix::process::set_parent_process_death_signal(Some(Signal::KILL))?));
    }
    command
}

/// Returns the id of this session's leader, or 0 where that is outside this container. `rustix` does not
/// allow for that case.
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
    let mut chunk = [0; CHUNK_SIZE];
    loop {
        match read_within(&mut pipe, time_left(deadline)?, &mut chunk)? {
            None => {}
            Some(0) => return Ok(bytes),
            Some(count) if bytes.len() + count > max_bytes => return Err(io::ErrorKind::FileTooLarge.into()),
            Some(count) => bytes.extend_from_slice(&chunk[..count]),
        }
    }
}

/// Reads from `pipe` once, or returns `None` if nothing arrives within `wait`.
fn read_within(pipe: &mut (impl Read + AsFd), wait: Duration, chunk: &mut [u8]) -> io::Result<Option<usize>> {
    let wait = Timespec::try_from(wait).map_err(io::Error::other)?;
    match rustix::event::poll(&mut [PollFd::new(pipe, PollFlags::IN)], Some(&wait)) {
        Ok(0) | Err(rustix::io::Errno::INTR) => Ok(None),
        Ok(_) => pipe.read(chunk).map(Some),
        Err(error) => Err(error.into()),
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
    fn the_tail_has_the_end_of_both_streams_and_waits_for_no_process_that_is_left() {
        // The `cat` that is left holds the pipe until this test writes to its input.
        let directory = tempfile::tempdir().unwrap();
        let mut shell = Command::new("sh");
        let script = "mkfifo input; cat input & seq 9999; echo end >&2";
        shell.args(["-c", script]).current_dir(&directory);
        let output = output_tail(&mut shell, Duration::from_secs(60), 9).unwrap();
        std::fs::write(directory.path().join("input"), "").unwrap();
        assert_eq!(output.stdout, b"9999\nend\n");
    }

    #[test]
    fn a_child_that_passes_a_limit_is_ended() {
        let short = Duration::from_millis(30);
        assert_eq!(run("sleep 600", short).unwrap_err().kind(), io::ErrorKind::TimedOut);
        assert_eq!(run("exec >&-; sleep 600", short).unwrap_err().kind(), io::ErrorKind::TimedOut);
        assert_eq!(run("yes", Duration::from_secs(60)).unwrap_err().kind(), io::ErrorKind::FileTooLarge);
    }
}
