//! The process table, from `/proc`.

use std::collections::HashSet;
use std::path::PathBuf;
use std::{fs, io};

use super::{Process, strings};

pub fn ids() -> io::Result<Vec<u32>> {
    Ok(fs::read_dir("/proc")?
        .flatten()
        .filter_map(|entry| entry.file_name().to_str()?.parse().ok())
        .collect())
}

pub fn find(id: u32) -> Option<Process> {
    let stat = fs::read(format!("/proc/{id}/stat")).ok()?;
    let stat = String::from_utf8_lossy(&stat);
    // The name may itself hold spaces and brackets.
    let (name, fields) = stat.split_once('(')?.1.rsplit_once(") ")?;
    let fields: Vec<&str> = fields.split(' ').collect();
    Some(Process {
        id,
        parent: fields.get(1)?.parse().ok()?,
        group: fields.get(2)?.parse().ok()?,
        name: name.into(),
        started: fields.get(19)?.parse().ok()?,
    })
}

pub fn arguments(id: u32) -> Option<Vec<String>> {
    Some(strings(&fs::read(format!("/proc/{id}/cmdline")).ok()?))
}

pub fn environment(id: u32) -> Option<Vec<String>> {
    Some(strings(&fs::read(format!("/proc/{id}/environ")).ok()?))
}

/// Each socket's local port, and its name as the links in `/proc/ID/fd` have it.
pub struct Sockets(Vec<(u16, PathBuf)>);

impl Sockets {
    pub fn read() -> io::Result<Self> {
        let socket = |row: &str| {
            let mut fields = row.split_ascii_whitespace();
            let port = u16::from_str_radix(fields.nth(1)?.rsplit_once(':')?.1, 16).ok()?;
            let inode = fields.nth(7).filter(|inode| *inode != "0")?;
            Some((port, format!("socket:[{inode}]").into()))
        };
        let mut sockets = Vec::new();
        for protocol in ["tcp", "udp", "tcp6", "udp6"] {
            match fs::read_to_string(format!("/proc/net/{protocol}")) {
                Err(error) if error.kind() == io::ErrorKind::NotFound && protocol.ends_with('6') => {}
                table => sockets.extend(table?.lines().filter_map(socket)),
            }
        }
        Ok(Self(sockets))
    }

    fn on(&self, port: u16) -> HashSet<&PathBuf> {
        self.0.iter().filter(|socket| socket.0 == port).map(|socket| &socket.1).collect()
    }

    pub fn holders(&self, port: u16) -> io::Result<Vec<u32>> {
        let sockets = self.on(port);
        if sockets.is_empty() {
            return Ok(Vec::new());
        }
        let mut unclaimed = sockets.clone();
        let mut holders = Vec::new();
        for id in ids()? {
            let descriptors = fs::read_dir(format!("/proc/{id}/fd")).into_iter().flatten().flatten();
            for target in descriptors.filter_map(|descriptor| fs::read_link(descriptor.path()).ok()) {
                if sockets.contains(&target) {
                    unclaimed.remove(&target);
                    holders.push(id);
                }
            }
        }
        // A socket that is still open and has no visible holder is another user's.
        if !unclaimed.is_empty() && !unclaimed.is_disjoint(&Self::read()?.on(port)) {
            return Err(io::Error::other(format!("a process of another user holds port {port}")));
        }
        holders.dedup();
        Ok(holders)
    }
}
