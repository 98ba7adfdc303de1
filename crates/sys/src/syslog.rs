//! The system log: the last place to write to when the record cannot be written.
#![allow(unsafe_code)]

use std::ffi::CString;

/// Logs one line as an error. A machine with no system log drops it.
pub fn error(line: &str) {
    let Ok(line) = CString::new(line) else { return };
    // SAFETY: every string ends in NUL, the name is static, and the format takes exactly one string.
    unsafe {
        libc::openlog(c"shutgate".as_ptr(), libc::LOG_PID, libc::LOG_USER);
        libc::syslog(libc::LOG_ERR, c"%s".as_ptr(), line.as_ptr());
    }
}
