//! What it takes to run a process apart from its caller, and to know it again much later.
#![allow(unsafe_code)]

use std::{fs, io, mem, ptr};

use rustix::process::Pid;

/// A name for this boot of the machine, which no other boot has.
#[cfg(not(target_os = "macos"))]
pub fn boot() -> io::Result<String> {
    Ok(fs::read_to_string("/proc/sys/kernel/random/boot_id")?.trim_end().into())
}

/// A name for this boot of the machine, which no other boot has.
#[cfg(target_os = "macos")]
pub fn boot() -> io::Result<String> {
    let mut uuid = [0_u8; 64];
    let (name, mut size) = (c"kern.bootsessionuuid".as_ptr(), uuid.len());
    // SAFETY: the name ends in a NUL, `uuid` is writable for `size` bytes, and nothing is set.
    if unsafe { libc::sysctlbyname(name, uuid.as_mut_ptr().cast(), &mut size, ptr::null_mut(), 0) } != 0 {
        return Err(io::Error::last_os_error());
    }
    Ok(String::from_utf8_lossy(&uuid).trim_end_matches('\0').into())
}

/// Whether a process that was in the table has ended. It may only wait for its parent to notice, which in a
/// container can last for good, or have gone a moment ago. macOS leaves those that wait out of the table.
pub fn has_ended(id: u32) -> bool {
    let is_dead =
        |stat: Vec<u8>| matches!(stat.rsplit(|&byte| byte == b')').next(), Some([b' ', b'Z' | b'X', ..]));
    let is_gone = |error: io::Error| matches!(error.raw_os_error(), Some(libc::ENOENT | libc::ESRCH));
    cfg!(not(target_os = "macos")) && fs::read(format!("/proc/{id}/stat")).map_or_else(is_gone, is_dead)
}

/// Keeps from later children every file that this process inherited beyond the standard three, since
/// whoever holds the other end of such a pipe would wait for them.
pub fn withhold_inherited_files() {
    let files = fs::read_dir("/dev/fd").into_iter().flatten().flatten();
    for file in files.filter_map(|file| file.file_name().to_str()?.parse().ok()).filter(|&file| file > 2) {
        // SAFETY: it only sets a flag, and fails harmlessly where the number is not open.
        unsafe { libc::fcntl(file, libc::F_SETFD, libc::FD_CLOEXEC) };
    }
}

/// Makes `group` the one that may read the terminal on stdin. It works from the background too.
pub fn give_terminal(group: Pid) -> io::Result<()> {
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

#[cfg(all(test, target_os = "linux"))]
mod tests {
    #[test]
    fn a_process_that_has_just_been_reaped_has_ended() {
        let mut child = std::process::Command::new("true").spawn().unwrap();
        child.wait().unwrap();
        assert!(super::has_ended(child.id()) && !super::has_ended(std::process::id()));
    }
}
