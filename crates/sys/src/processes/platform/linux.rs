//! The process table on Linux, from `/proc`.

use std::collections::HashSet;
use std::time::Duration;
use std::{fs, io};

use procfs::process::{FDTarget, Stat};
use procfs::{Current, FromRead, ProcError, ProcResult, Uptime, net};

use crate::processes::process::{End, Process, nul_terminated};

pub fn boot_id() -> io::Result<String> {
    procfs::sys::kernel::random::boot_id().map_err(io::Error::other)
}

pub fn ids() -> io::Result<Vec<u32>> {
    Ok(visible()?.map(|process| process.pid.cast_unsigned()).collect())
}

fn visible() -> io::Result<impl Iterator<Item = procfs::process::Process>> {
    Ok(procfs::process::all_processes().map_err(io::Error::other)?.flatten())
}

pub fn find(id: u32) -> Option<Process> {
    let stat = Stat::from_file(format!("/proc/{id}/stat")).ok()?;
    Some(Process {
        id,
        parent: stat.ppid.cast_unsigned(),
        group: stat.pgrp.cast_unsigned(),
        started: stat.starttime,
        // A process whose first thread has exited is shown as a zombie while its other threads run.
        is_zombie: matches!(stat.state, 'Z' | 'X') && stat.num_threads <= 1,
        name: stat.comm,
    })
}

/// `started` counts clock ticks from the boot.
pub fn time_since(started: u64) -> io::Result<Duration> {
    let uptime = Uptime::current().map_err(io::Error::other)?.uptime_duration();
    let started = Duration::from_millis(started.saturating_mul(1000) / procfs::ticks_per_second().max(1));
    Ok(uptime.saturating_sub(started))
}

pub fn arguments(id: u32) -> Option<Vec<String>> {
    strings(id, "cmdline")
}

pub fn environment(id: u32) -> Option<Vec<String>> {
    strings(id, "environ")
}

/// Reads the file directly, since `procfs` drops empty arguments and refuses those that are not UTF-8.
fn strings(id: u32, file: &str) -> Option<Vec<String>> {
    Some(nul_terminated(&fs::read(format!("/proc/{id}/{file}")).ok()?))
}

struct Socket {
    local: u16,
    remote: u16,
    inode: u64,
}

/// The sockets of this network namespace that some process has open.
pub struct Sockets(Vec<Socket>);

impl Sockets {
    pub fn read() -> io::Result<Self> {
        let tcp =
            both_versions(net::tcp(), net::tcp6())?.map(|it| (it.local_address, it.remote_address, it.inode));
        let udp =
            both_versions(net::udp(), net::udp6())?.map(|it| (it.local_address, it.remote_address, it.inode));
        let all = tcp.chain(udp).map(|(local, remote, inode)| Socket {
            local: local.port(),
            remote: remote.port(),
            inode,
        });
        // A socket without an inode is the kernel's alone, as in TIME_WAIT.
        Ok(Self(all.filter(|socket| socket.inode != 0).collect()))
    }

    fn inodes(&self, end: End, port: u16) -> HashSet<u64> {
        let port_of = |socket: &Socket| if end == End::Local { socket.local } else { socket.remote };
        self.0.iter().filter(|socket| port_of(socket) == port).map(|socket| socket.inode).collect()
    }

    pub fn holders(&self, end: End, port: u16) -> io::Result<Vec<u32>> {
        let inodes = self.inodes(end, port);
        if inodes.is_empty() {
            return Ok(Vec::new());
        }
        let (mut unclaimed, mut holders) = (inodes.clone(), Vec::new());
        for process in visible()? {
            for descriptor in process.fd().into_iter().flatten().flatten() {
                if let FDTarget::Socket(inode) = descriptor.target
                    && inodes.contains(&inode)
                {
                    unclaimed.remove(&inode);
                    holders.push(process.pid.cast_unsigned());
                }
            }
        }
        // A socket that is still open and has no visible holder is another user's, or a container's.
        if !unclaimed.is_empty() && !unclaimed.is_disjoint(&Self::read()?.inodes(end, port)) {
            return Err(io::Error::other(format!("a process of another user holds port {port}")));
        }
        holders.dedup();
        Ok(holders)
    }
}

/// Joins a protocol's IPv4 and IPv6 tables. A kernel without IPv6 lacks the second.
fn both_versions<T>(v4: ProcResult<Vec<T>>, v6: ProcResult<Vec<T>>) -> io::Result<impl Iterator<Item = T>> {
    let v6 = match v6 {
        Err(ProcError::NotFound(_)) => Vec::new(),
        table => table.map_err(io::Error::other)?,
    };
    Ok(v4.map_err(io::Error::other)?.into_iter().chain(v6))
}
