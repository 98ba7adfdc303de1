//! What only the file system can do: outlast a power cut, and free the middle of a file.

use std::fs::File;
use std::io;
use std::ops::Range;
use std::path::PathBuf;

/// Writes out files and directories that lie on one file system.
///
/// On macOS this reaches the drive's cache, which the next [`File::sync_data`] empties for all of them.
pub fn write_out(paths: &[PathBuf]) -> io::Result<()> {
    // Each call waits for the drive here, so past a few files one call for the whole file system is quicker.
    #[cfg(target_os = "linux")]
    if let Some(any) = paths.get(64) {
        return Ok(rustix::fs::syncfs(File::open(any)?)?);
    }
    paths.iter().try_for_each(|path| Ok(rustix::fs::fsync(File::open(path)?)?))
}

/// Gives back the blocks of `range`, which then reads as zeroes. Its ends are multiples of the block size.
#[cfg(target_os = "linux")]
pub fn punch_hole(file: &File, range: Range<u64>) -> io::Result<()> {
    use rustix::fs::FallocateFlags as Flags;
    let length = range.end.saturating_sub(range.start);
    Ok(rustix::fs::fallocate(file, Flags::PUNCH_HOLE | Flags::KEEP_SIZE, range.start, length)?)
}

#[cfg(target_os = "macos")]
#[allow(unsafe_code)]
pub fn punch_hole(file: &File, range: Range<u64>) -> io::Result<()> {
    use std::os::fd::AsRawFd;
    let (fp_offset, fp_length) =
        (range.start.cast_signed(), range.end.saturating_sub(range.start).cast_signed());
    let hole = libc::fpunchhole_t { fp_flags: 0, reserved: 0, fp_offset, fp_length };
    // SAFETY: the descriptor is open, and `hole` is a live value of the type that this command reads.
    let result = unsafe { libc::fcntl(file.as_raw_fd(), libc::F_PUNCHHOLE, &raw const hole) };
    if result == -1 { Err(io::Error::last_os_error()) } else { Ok(()) }
}
