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

pub fn on_port(port: u16) -> io::Result<Vec<u32>> {
    let sockets = sockets_on(port)?;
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
    if !unclaimed.is_empty() && !unclaimed.is_disjoint(&sockets_on(port)?) {
        return Err(io::Error::other(format!("a process of another user holds port {port}")));
    }
    holders.dedup();
    Ok(holders)
}

/// The sockets on a local port, named as the links in `/proc/ID/fd` name them.
fn sockets_on(port: u16) -> io::Result<HashSet<PathBuf>> {
    let suffix = format!(":{port:04X}");
    let mut sockets = HashSet::new();
    for protocol in ["tcp", "udp", "tcp6", "udp6"] {
        let table = match fs::read_to_string(format!("/proc/net/{protocol}")) {
            Err(error) if error.kind() == io::ErrorKind::NotFound && protocol.ends_with('6') => continue,
            table => table?,
        };
        for row in table.lines() {
            let mut fields = row.split_ascii_whitespace();
            if let (Some(address), Some(inode)) = (fields.nth(1), fields.nth(7))
                && address.ends_with(&suffix)
                && inode != "0"
            {
                sockets.insert(format!("socket:[{inode}]").into());
            }
        }
    }
    Ok(sockets)
}
