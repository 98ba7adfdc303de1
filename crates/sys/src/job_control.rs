//! What it takes to detach a child from its caller, or to hand it the terminal.
#![allow(unsafe_code)]

use std::{fs, io, mem, ptr};

use rustix::process::Pid;

/// Sets close-on-exec on every open file but the standard three. A detached child must not inherit a pipe,
/// since whoever holds its other end would wait for that child.
pub fn close_files_on_exec() {
    let files = fs::read_dir("/dev/fd").into_iter().flatten().flatten();
    for file in files.filter_map(|file| file.file_name().to_str()?.parse().ok()).filter(|&file| file > 2) {
        // SAFETY: it only sets a flag, and fails harmlessly where the number is not open.
        unsafe { libc::fcntl(file, libc::F_SETFD, libc::FD_CLOEXEC) };
    }
}

/// Makes `group` the foreground group of the terminal on stdin. It works from the background too.
pub fn set_foreground_group(group: Pid) -> io::Result<()> {
    // SAFETY: all zeroes is a value of a signal set, and each call gets pointers to live ones or null.
    unsafe {
        let (mut stopping, mut before): (libc::sigset_t, libc::sigset_t) = mem::zeroed();
        libc::sigemptyset(&mut stopping);
        libc::sigaddset(&mut stopping, libc::SIGTTOU);
        libc::pthread_sigmask(libc::SIG_BLOCK, &stopping, &mut before);
        let given = rustix::termios::tcsetpgrp(rustix::stdio::stdin(), group);
        libc::pthread_sigmask(libc::SIG_SETMASK, &before, ptr::null_mut());
        Ok(given?)
    }
}
