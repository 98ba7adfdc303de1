//! The process table, from `libproc` and `sysctl`.
#![allow(unsafe_code)]

use std::ffi::c_int;
use std::process::Command;
use std::time::Duration;
use std::{io, mem, ptr};

use super::{Process, strings};

/// Above the highest process id, so a list of them all always fits.
const MAX_PROCESSES: usize = 100_000;
/// `ARG_MAX`, which bounds arguments and environment together.
const LARGEST_BLOCK: usize = 1 << 20;

pub fn ids() -> io::Result<Vec<u32>> {
    let mut ids = vec![0_u32; MAX_PROCESSES];
    // SAFETY: the buffer is writable for the number of bytes given.
    let count = unsafe { libc::proc_listallpids(ids.as_mut_ptr().cast(), size_of_val(&*ids) as c_int) };
    if count <= 0 {
        return Err(io::Error::last_os_error());
    }
    ids.truncate(count as usize);
    Ok(ids)
}

pub fn find(id: u32) -> Option<Process> {
    // SAFETY: both are C structures of integers, for which all zeroes is a value.
    let (mut short, mut full): (libc::proc_bsdshortinfo, libc::proc_bsdinfo) = unsafe { mem::zeroed() };
    // Only the short form can be read of another user's process, whose start then counts as boot.
    if !fill(id, libc::PROC_PIDT_SHORTBSDINFO, &mut short) {
        return None;
    }
    let name: &[libc::c_char] = if fill(id, libc::PROC_PIDTBSDINFO, &mut full) && full.pbi_name[0] != 0 {
        &full.pbi_name
    } else {
        &short.pbsi_comm
    };
    let name: Vec<u8> = name.iter().map(|&byte| byte as u8).take_while(|&byte| byte != 0).collect();
    Some(Process {
        id,
        parent: short.pbsi_ppid,
        group: short.pbsi_pgid,
        name: String::from_utf8_lossy(&name).into_owned(),
        started: full.pbi_start_tvsec * 1_000_000 + full.pbi_start_tvusec,
    })
}

/// `Info` must be the structure of integers that `flavor` names.
fn fill<Info>(id: u32, flavor: c_int, info: &mut Info) -> bool {
    let size = size_of::<Info>() as c_int;
    // SAFETY: `info` is writable for `size` bytes, and any bytes are a value of it.
    unsafe { libc::proc_pidinfo(id.cast_signed(), flavor, 0, ptr::from_mut(info).cast(), size) == size }
}

pub fn arguments(id: u32) -> Option<Vec<String>> {
    Some(start_block(id)?.0)
}

pub fn environment(id: u32) -> Option<Vec<String>> {
    Some(start_block(id)?.1)
}

/// The arguments and the environment. The kernel gives their count, the program's path, padding,
/// and then both lists.
fn start_block(id: u32) -> Option<(Vec<String>, Vec<String>)> {
    let mut name = [libc::CTL_KERN, libc::KERN_PROCARGS2, id.cast_signed()];
    let mut block = vec![0_u8; LARGEST_BLOCK];
    let mut size = block.len();
    // SAFETY: `name` has three parts, `block` is writable for `size` bytes, and nothing is set.
    let status = unsafe {
        libc::sysctl(name.as_mut_ptr(), 3, block.as_mut_ptr().cast(), &mut size, ptr::null_mut(), 0)
    };
    let (count, rest) = block.get(..size).filter(|_| status == 0)?.split_first_chunk()?;
    let mut rest = strings(rest).into_iter().skip(1).skip_while(String::is_empty);
    let arguments = rest.by_ref().take(u32::from_ne_bytes(*count) as usize).collect();
    Some((arguments, rest.take_while(|variable| !variable.is_empty()).collect()))
}

/// Each socket's local port, and the process that holds it.
pub struct Sockets(Vec<(u16, u32)>);

impl Sockets {
    /// Asks the system's `lsof`, since `libc` does not describe the kernel's socket structures.
    pub fn read() -> io::Result<Self> {
        let mut lsof = Command::new("/usr/sbin/lsof");
        lsof.args(["-nPw", "-Fpn", "-i"]).env_clear();
        let output = crate::children::output(&mut lsof, Duration::from_secs(2), 64 << 20)?;
        // It exits 1 where there is no socket at all.
        if !matches!(output.status.code(), Some(0 | 1)) {
            return Err(io::Error::other(format!("lsof ended with {}", output.status)));
        }
        let (mut sockets, mut holder) = (Vec::new(), None);
        for line in String::from_utf8_lossy(&output.stdout).lines() {
            if let Some(id) = line.strip_prefix('p') {
                holder = id.parse::<u32>().ok();
            } else if let Some(local) = line.strip_prefix('n').and_then(|ends| ends.split("->").next()) {
                sockets.extend(
                    local.rsplit_once(':').and_then(|(_, port)| port.parse::<u16>().ok()).zip(holder),
                );
            }
        }
        sockets.sort_unstable();
        sockets.dedup();
        Ok(Self(sockets))
    }

    pub fn holders(&self, port: u16) -> io::Result<Vec<u32>> {
        Ok(self.0.iter().filter(|socket| socket.0 == port).map(|socket| socket.1).collect())
    }
}
