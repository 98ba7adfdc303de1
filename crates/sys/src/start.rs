//! A `main` without Rust's start-up code, which reads the process's memory map to guard the stack.
//! The [failsafe](crate::failsafe) does that job, and the hook starts once for every tool call.
#![allow(unsafe_code)]

use std::ffi::{CStr, OsStr, c_char, c_int};
use std::os::fd::IntoRawFd;
use std::os::unix::ffi::OsStrExt;

/// Makes `fn(&[&OsStr]) -> !` the entry point of a `#![no_main]` binary.
#[macro_export]
macro_rules! start_at {
    ($run:path) => {
        #[allow(unsafe_code)]
        // SAFETY: the binary is `no_main`, so nothing else has this name.
        #[cfg_attr(not(test), unsafe(no_mangle))]
        #[cfg_attr(test, allow(dead_code))]
        extern "C" fn main(
            count: std::ffi::c_int,
            values: *const *const std::ffi::c_char,
        ) -> std::ffi::c_int {
            // SAFETY: these are the arguments that the C runtime gave to `main`.
            $run(&unsafe { $crate::start::begin(count, values) })
        }

        // A position-independent program starts by writing to each page of its data, and faults on each. This
        // entry point asks for all of them at once, with `madvise(MADV_POPULATE_WRITE)`, which takes half the time.
        // It is assembly because nothing is relocated yet. The binary's build script makes it the entry point.
        //
        // SAFETY: the advice changes no memory's contents, and a kernel that refuses it changes nothing at all.
        // `_start` reads only `rsp` and `rdx`, and gets both as the kernel set them.
        #[cfg(all(target_os = "linux", target_env = "gnu", target_arch = "x86_64"))]
        #[allow(unsafe_code)]
        mod prefault {
            std::arch::global_asm!(
                ".pushsection .text.prefault_and_start, \"ax\"",
                ".globl prefault_and_start",
                "prefault_and_start:",
                "mov r8, rdx",
                "lea rdi, [rip + __init_array_start]",
                "and rdi, -4096",
                "lea rsi, [rip + _edata]",
                "sub rsi, rdi",
                "mov edx, 23",
                "mov eax, 28",
                "syscall",
                // Every call also uses the top 40 KiB of the stack.
                "mov esi, 40960",
                "mov rdi, rsp",
                "and rdi, -4096",
                "sub rdi, rsi",
                "mov eax, 28",
                "syscall",
                "mov rdx, r8",
                "jmp _start",
                ".popsection",
            );
        }
    };
}

/// Returns the program's arguments, its own name first.
///
/// # Safety
/// `values` must point to `count` C strings that live as long as the process.
pub unsafe fn begin(count: c_int, values: *const *const c_char) -> Vec<&'static OsStr> {
    // Were one of these closed, a file opened later would take its number and be given the answer.
    for stream in [rustix::stdio::stdout(), rustix::stdio::stderr()] {
        while rustix::io::fcntl_getfd(stream).is_err() {
            let Ok(null) = std::fs::File::options().read(true).write(true).open("/dev/null") else { break };
            let _ = null.into_raw_fd();
        }
    }
    // SAFETY: the caller promises it.
    let argument = |index| unsafe { CStr::from_ptr(*values.add(index)) };
    (0..usize::try_from(count).unwrap_or(0))
        .map(|index| OsStr::from_bytes(argument(index).to_bytes()))
        .collect()
}
