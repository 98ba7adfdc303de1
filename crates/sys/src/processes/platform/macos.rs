//! The process table on macOS, from `libproc`. Two things that it lacks come from `sysctl`.
#![allow(unsafe_code)]

use std::process::Command;
use std::time::{Duration, SystemTime};
use std::{io, ptr};

use libproc::kinfo::KProcInfo;
use libproc::proc_pid;
use libproc::processes::{ProcFilter, pids_by_type};

use crate::processes::process::{End, Process, nul_terminated};

/// `ARG_MAX`, which bounds arguments and environment together.
const MAX_START_BLOCK: usize = 1 << 20;
const TOOL_TIMEOUT: Duration = Duration::from_secs(2);
const MAX_TOOL_OUTPUT: usize = 64 << 20;
/// The states of a TCP connection that its process may have closed already.
const CLOSING: [&str; 6] = ["TIME_WAIT", "FIN_WAIT_1", "FIN_WAIT_2", "CLOSING", "LAST_ACK", "CLOSED"];

pub fn boot_id() -> io::Result<String> {
    let mut uuid = [0_u8; 64];
    let (name, mut size) = (c"kern.bootsessionuuid".as_ptr(), uuid.len());
    // SAFETY: the name ends in a NUL, `uuid` is writable for `size` bytes, and nothing is set.
    if unsafe { libc::sysctlbyname(name, uuid.as_mut_ptr().cast(), &mut size, ptr::null_mut(), 0) } != 0 {
        return Err(io::Error::last_os_error());
    }
    Ok(String::from_utf8_lossy(&uuid).trim_end_matches('\0').into())
}

pub fn ids() -> io::Result<Vec<u32>> {
    pids_by_type(ProcFilter::All)
}

pub fn find(id: u32) -> Option<Process> {
    // Unlike `pidinfo`, this answers for zombies and for other users' processes.
    let raw = proc_pid::kproc_info_raw(id.cast_signed()).ok()?;
    let (info, started) = (KProcInfo::from(&raw), raw.kp_proc.p_un);
    Some(Process {
        id,
        parent: info.ppid.cast_unsigned(),
        group: info.pgid.cast_unsigned(),
        started: (started.tv_sec * 1_000_000 + i64::from(started.tv_usec)).cast_unsigned(),
        is_zombie: info.status.cast_unsigned() == libc::SZOMB,
        // `comm` is cut shorter, but is all that can be read of another user's process.
        name: proc_pid::name(id.cast_signed()).unwrap_or(info.comm),
    })
}

/// `started` counts microseconds from 1970.
pub fn time_since(started: u64) -> io::Result<Duration> {
    let now = SystemTime::UNIX_EPOCH.elapsed().map_err(io::Error::other)?;
    Ok(now.saturating_sub(Duration::from_micros(started)))
}

pub fn arguments(id: u32) -> Option<Vec<String>> {
    Some(start_block(id)?.0)
}

pub fn environment(id: u32) -> Option<Vec<String>> {
    Some(start_block(id)?.1)
}

/// Reads the arguments and the environment. The kernel gives the count of arguments, the program's path,
/// padding, and then both lists.
fn start_block(id: u32) -> Option<(Vec<String>, Vec<String>)> {
    let mut name = [libc::CTL_KERN, libc::KERN_PROCARGS2, id.cast_signed()];
    let mut block = vec![0_u8; MAX_START_BLOCK];
    let mut size = block.len();
    // SAFETY: `name` has three parts, `block` is writable for `size` bytes, and nothing is set.
    let status = unsafe {
        libc::sysctl(name.as_mut_ptr(), 3, block.as_mut_ptr().cast(), &mut size, ptr::null_mut(), 0)
    };
    let (count, rest) = block.get(..size).filter(|_| status == 0)?.split_first_chunk()?;
    let mut rest = nul_terminated(rest).into_iter().skip(1).skip_while(String::is_empty);
    let arguments = rest.by_ref().take(u32::from_ne_bytes(*count) as usize).collect();
    Some((arguments, rest.take_while(|variable| !variable.is_empty()).collect()))
}

/// Each end of each socket that this user can see, with its port and the process that holds it.
pub struct Sockets(Vec<(End, u16, u32)>);

impl Sockets {
    /// Asks the system's `lsof`, since `libproc` gives a socket's addresses only as C unions.
    pub fn read() -> io::Result<Self> {
        // It exits 1 where there is no socket at all.
        let listing = run("/usr/sbin/lsof", &["-nPw", "-Fpn", "-i"], &[0, 1])?;
        let (mut sockets, mut holder) = (Vec::new(), None);
        for line in listing.lines() {
            if let Some(id) = line.strip_prefix('p') {
                holder = id.parse::<u32>().ok();
            } else if let Some((addresses, holder)) = line.strip_prefix('n').zip(holder) {
                for (end, address) in [End::Local, End::Remote].into_iter().zip(addresses.split("->")) {
                    sockets.extend(port_of(address, ':').map(|port| (end, port, holder)));
                }
            }
        }
        Ok(Self(sockets))
    }

    pub fn holders(&self, end: End, port: u16) -> io::Result<Vec<u32>> {
        let on_port = self.0.iter().filter(|socket| (socket.0, socket.1) == (end, port));
        let mut holders: Vec<_> = on_port.map(|socket| socket.2).collect();
        if holders.is_empty() && is_in_use(end, port)? {
            return Err(io::Error::other(format!("a process of another user holds port {port}")));
        }
        holders.dedup();
        Ok(holders)
    }
}

/// Asks `netstat`, which unlike `lsof` also lists the sockets of other users.
fn is_in_use(end: End, port: u16) -> io::Result<bool> {
    let uses_port = |row: &str| match row.split_ascii_whitespace().collect::<Vec<_>>()[..] {
        [protocol, _, _, local, remote, ref state @ ..] => {
            (protocol.starts_with("tcp") || protocol.starts_with("udp"))
                && port_of(if end == End::Local { local } else { remote }, '.') == Some(port)
                && !state.first().is_some_and(|state| CLOSING.contains(state))
        }
        _ => false,
    };
    Ok(run("/usr/sbin/netstat", &["-an"], &[0])?.lines().any(uses_port))
}

fn port_of(address: &str, separator: char) -> Option<u16> {
    address.rsplit_once(separator)?.1.parse().ok()
}

fn run(program: &str, arguments: &[&str], successes: &[i32]) -> io::Result<String> {
    let output = crate::children::output(
        Command::new(program).args(arguments).env_clear(),
        TOOL_TIMEOUT,
        MAX_TOOL_OUTPUT,
    )?;
    if !output.status.code().is_some_and(|code| successes.contains(&code)) {
        return Err(io::Error::other(format!("{program} ended with {}", output.status)));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
