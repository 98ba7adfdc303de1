//! How much swap is in use. What is free says little, since macOS grows its swap as it fills.

use std::io;

/// Returns the bytes of swap in use.
#[cfg(target_os = "linux")]
pub fn used() -> io::Result<u64> {
    let figures = rustix::system::sysinfo();
    let units = u128::from(figures.totalswap.saturating_sub(figures.freeswap));
    u64::try_from(units * u128::from(figures.mem_unit)).map_err(io::Error::other)
}

/// Returns the bytes of swap in use.
#[cfg(target_os = "macos")]
#[allow(unsafe_code)]
pub fn used() -> io::Result<u64> {
    let mut usage =
        libc::xsw_usage { xsu_total: 0, xsu_avail: 0, xsu_used: 0, xsu_pagesize: 0, xsu_encrypted: 0 };
    let (name, mut size) = (c"vm.swapusage".as_ptr(), size_of::<libc::xsw_usage>());
    // SAFETY: the name ends in a NUL, `usage` is writable for `size` bytes, and nothing is set.
    if unsafe { libc::sysctlbyname(name, (&raw mut usage).cast(), &mut size, std::ptr::null_mut(), 0) } != 0 {
        return Err(io::Error::last_os_error());
    }
    Ok(usage.xsu_used)
}
