//! The crash handler: whatever ends this process early, it first writes its prepared [`FallbackReply`].
//!
//! Hosts run a call whose hook crashed or timed out. So a panic, an abort, a stack overflow, a failed
//! allocation, a fatal signal and the deadline all end in one handler, which writes prepared bytes,
//! ends the [children](crate::children) and exits. It allocates nothing and takes no lock.
#![allow(unsafe_code)]

use std::ffi::{CString, c_int};
use std::io::IoSlice;
use std::mem::MaybeUninit;
use std::os::fd::BorrowedFd;
use std::ptr;
use std::sync::atomic::{AtomicBool, AtomicI32, AtomicPtr, Ordering::SeqCst};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::fs::{Mode, OFlags};

/// A placeholder in prepared bytes. The handler replaces its first use with the cause, which needs no
/// escaping.
pub const CAUSE: &str = "%CAUSE%";
pub const TOO_SLOW: &str = "it ran out of time";
const PANICKED: &str = "it met an internal error";

const SIGNALS: [(c_int, &str); 15] = [
    (libc::SIGALRM, TOO_SLOW),
    (libc::SIGSEGV, "it crashed or overflowed its stack (SIGSEGV)"),
    (libc::SIGBUS, "it crashed (SIGBUS)"),
    (libc::SIGILL, "it crashed (SIGILL)"),
    (libc::SIGFPE, "it crashed (SIGFPE)"),
    (libc::SIGTRAP, "it crashed (SIGTRAP)"),
    (libc::SIGSYS, "it crashed (SIGSYS)"),
    (libc::SIGABRT, "it aborted or ran out of memory (SIGABRT)"),
    (libc::SIGXCPU, "it passed its CPU limit (SIGXCPU)"),
    (libc::SIGTERM, "it was told to stop (SIGTERM)"),
    (libc::SIGINT, "it was told to stop (SIGINT)"),
    (libc::SIGHUP, "it was told to stop (SIGHUP)"),
    (libc::SIGQUIT, "it was told to stop (SIGQUIT)"),
    (libc::SIGUSR1, "it was told to stop (SIGUSR1)"),
    (libc::SIGUSR2, "it was told to stop (SIGUSR2)"),
];

#[derive(Clone, Debug)]
pub struct FallbackReply {
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
    pub exit: i32,
}

static REPLY: AtomicPtr<FallbackReply> = AtomicPtr::new(ptr::null_mut());
static NOTE: AtomicPtr<(CString, Vec<u8>)> = AtomicPtr::new(ptr::null_mut());
static INSTALLED: AtomicBool = AtomicBool::new(false);
/// How many children are being started, and the signal that waits for that.
static STARTING: AtomicI32 = AtomicI32::new(0);
static DEFERRED: AtomicI32 = AtomicI32::new(0);

/// Catches every fault of this process from now on, and starts the clock. Until [`prepare`] is
/// called, a fault is exit 2 with its cause on stderr, which every host takes as a refusal.
pub fn install_handlers(limit: Duration) {
    const STACK_SIZE: usize = 128 * 1024;
    // Untouched until a fault, so it costs no page.
    static mut STACK: MaybeUninit<[u8; STACK_SIZE]> = MaybeUninit::uninit();

    // SAFETY: only the kernel and the handler use `STACK`, zeroes are valid for these C structs, and
    // every pointer is to a live value. `on_signal` calls only what is safe in a handler.
    unsafe {
        let stack = libc::stack_t { ss_sp: (&raw mut STACK).cast(), ss_flags: 0, ss_size: STACK_SIZE };
        libc::sigaltstack(&stack, ptr::null_mut());

        let mut action: libc::sigaction = std::mem::zeroed();
        action.sa_sigaction = on_signal as extern "C" fn(c_int) as usize;
        action.sa_flags = libc::SA_ONSTACK;
        libc::sigfillset(&mut action.sa_mask);
        for (signal, _) in SIGNALS {
            libc::sigaction(signal, &action, ptr::null_mut());
        }
        // These two become plain write errors.
        libc::signal(libc::SIGPIPE, libc::SIG_IGN);
        libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
        // Were this inherited as ignored, no child could be waited for.
        libc::signal(libc::SIGCHLD, libc::SIG_DFL);

        // A mask inherited from the host would keep the deadline from ever firing.
        libc::sigemptyset(&mut action.sa_mask);
        libc::sigprocmask(libc::SIG_SETMASK, &action.sa_mask, ptr::null_mut());
    }
    std::panic::set_hook(Box::new(|panic| {
        // The message may quote the call, so only the place is shown.
        if let Some(place) = panic.location() {
            write_with_cause(
                rustix::stdio::stderr(),
                format!("shutgate: internal error at {place}\n").as_bytes(),
                "",
            );
        }
        abort_with(PANICKED)
    }));
    INSTALLED.store(true, SeqCst);
    set_clock(limit);
}

pub fn is_installed() -> bool {
    INSTALLED.load(SeqCst)
}

/// Sets the reply to a fault. An earlier one is never freed, since a handler may be reading it.
pub fn prepare(reply: FallbackReply) {
    REPLY.store(Box::into_raw(Box::new(reply)), SeqCst);
}

/// Sets a line that a fault will append to the file at `path`.
pub fn prepare_note(path: CString, line: Vec<u8>) {
    NOTE.store(Box::into_raw(Box::new((path, line))), SeqCst);
}

/// Cancels the prepared note, once the call is on record.
pub fn drop_note() {
    NOTE.store(ptr::null_mut(), SeqCst);
}

/// Gives the process `limit` from now; zero stops the clock. Does nothing without the handlers.
pub fn set_clock(limit: Duration) {
    if !is_installed() {
        return;
    }
    let timer = libc::itimerval {
        it_interval: libc::timeval { tv_sec: 0, tv_usec: 0 },
        it_value: libc::timeval { tv_sec: limit.as_secs() as _, tv_usec: limit.subsec_micros() as _ },
    };
    // SAFETY: `timer` is a live value, and the old timer is not asked for.
    unsafe { libc::setitimer(libc::ITIMER_REAL, &timer, ptr::null_mut()) };
}

/// Writes the final answer and ends the process. An answer that cannot be delivered is a fault.
pub fn finish(stdout: &[u8], stderr: &[u8], exit: i32) -> ! {
    use std::io::Write;
    if !stderr.is_empty() {
        let _ = std::io::stderr().write_all(stderr);
    }
    if !stdout.is_empty() {
        let mut out = std::io::stdout();
        if out.write_all(stdout).and_then(|()| out.flush()).is_err() && exit == 0 {
            abort_with("it could not write its answer");
        }
    }
    exit_now(exit)
}

pub(crate) fn exit_now(exit: i32) -> ! {
    // SAFETY: `_exit` has no preconditions.
    unsafe { libc::_exit(exit) }
}

/// Defers a fatal signal until `start` has registered its child, which the handler could not kill before.
pub(crate) fn defer_signals<T>(start: impl FnOnce() -> T) -> T {
    STARTING.fetch_add(1, SeqCst);
    let started = start();
    if STARTING.fetch_sub(1, SeqCst) == 1 && DEFERRED.load(SeqCst) != 0 {
        on_signal(DEFERRED.load(SeqCst));
    }
    started
}

extern "C" fn on_signal(signal: c_int) {
    // Only the first signal is deferred: a real crash signals again at once, and an abort must not return.
    if DEFERRED.swap(signal, SeqCst) == 0 && STARTING.load(SeqCst) > 0 && signal != libc::SIGABRT {
        return;
    }
    abort_with(
        SIGNALS.iter().find(|(known, _)| *known == signal).map_or("it got a signal", |(_, cause)| cause),
    )
}

fn abort_with(cause: &str) -> ! {
    crate::child_groups::kill_all();
    // SAFETY: the pointer is null or comes from a box that is never freed or changed.
    let Some(reply) = (unsafe { REPLY.load(SeqCst).as_ref() }) else {
        write_with_cause(rustix::stdio::stderr(), b"shutgate: blocked, as the gate failed: %CAUSE%\n", cause);
        exit_now(2)
    };
    write_with_cause(rustix::stdio::stdout(), &reply.stdout, cause);
    write_with_cause(rustix::stdio::stderr(), &reply.stderr, cause);
    // SAFETY: as for the reply.
    if let Some((path, line)) = unsafe { NOTE.load(SeqCst).as_ref() } {
        let flags = OFlags::WRONLY | OFlags::APPEND | OFlags::CREATE | OFlags::NONBLOCK;
        if let Ok(file) = rustix::fs::open(path.as_c_str(), flags, Mode::RUSR | Mode::WUSR) {
            write_with_cause(std::os::fd::AsFd::as_fd(&file), line, cause);
        }
    }
    exit_now(reply.exit)
}

/// Writes `bytes` with the cause filled in. It is one write, so that lines from parallel processes do not
/// mix.
fn write_with_cause(to: BorrowedFd<'_>, bytes: &[u8], cause: &str) {
    // No signal could end a wait here, so a full pipe that nobody reads is given up on.
    let timeout = Timespec { tv_sec: 0, tv_nsec: 500_000_000 };
    if rustix::event::poll(&mut [PollFd::new(&to, PollFlags::OUT)], Some(&timeout)) == Ok(0) {
        return;
    }
    let parts = match bytes.windows(CAUSE.len()).position(|window| window == CAUSE.as_bytes()) {
        Some(at) => [&bytes[..at], cause.as_bytes(), &bytes[at + CAUSE.len()..]],
        None => [bytes, &[], &[]],
    };
    let _ = rustix::io::writev(to, &parts.map(IoSlice::new));
}
