//! Bytes that nobody can guess, straight from the kernel. In a static binary the usual crate opens
//! `/dev/random`, which a sandbox may lack.

use std::io;

#[allow(unsafe_code)]
pub fn bytes<const SIZE: usize>() -> io::Result<[u8; SIZE]> {
    const { assert!(SIZE <= 256, "`getentropy` gives no more") };
    let mut bytes = [0; SIZE];
    // SAFETY: the buffer is live and `SIZE` bytes long.
    match unsafe { libc::getentropy(bytes.as_mut_ptr().cast(), SIZE) } {
        0 => Ok(bytes),
        _ => {
            Err(io::Error::other(format!("the system gives no random bytes: {}", io::Error::last_os_error())))
        }
    }
}
