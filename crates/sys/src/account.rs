//! The home directory that the user database gives this user, whatever `HOME` says.
#![allow(unsafe_code)]

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

#[cfg(target_os = "macos")]
pub fn home() -> Option<PathBuf> {
    // SAFETY: the entry is checked for null, and copied before anything else can look a user up.
    let home = unsafe { std::ffi::CStr::from_ptr(libc::getpwuid(libc::getuid()).as_ref()?.pw_dir) };
    Some(OsStr::from_bytes(home.to_bytes()).into())
}

/// A static binary cannot load the C library's name services, so `getent` answers for a user that
/// only a directory server knows.
#[cfg(not(target_os = "macos"))]
pub fn home() -> Option<PathBuf> {
    let user = rustix::process::getuid().as_raw().to_string();
    let find = |table: Vec<u8>| {
        table.split(|&byte| byte == b'\n').find_map(|line| {
            let mut fields = line.split(|&byte| byte == b':');
            (fields.nth(2)? == user.as_bytes()).then_some(PathBuf::from(OsStr::from_bytes(fields.nth(2)?)))
        })
    };
    std::fs::read("/etc/passwd").ok().and_then(find).or_else(|| {
        let mut getent = std::process::Command::new("/usr/bin/getent");
        getent.args(["passwd", &user]).env_clear();
        find(crate::children::output(&mut getent, std::time::Duration::from_secs(2), 1 << 16).ok()?.stdout)
    })
}
