//! The live process table. A process that ends while it is being read is left out.

pub mod lasting;
#[cfg_attr(target_os = "macos", path = "macos.rs")]
#[cfg_attr(not(target_os = "macos"), path = "linux.rs")]
mod platform;

use std::io;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Process {
    pub id: u32,
    pub parent: u32,
    pub group: u32,
    /// The program's name, as `pkill` matches it.
    pub name: String,
    /// When it started, in units that only serve to compare it with another process.
    pub started: u64,
}

pub fn table() -> io::Result<Vec<Process>> {
    Ok(platform::ids()?.into_iter().filter_map(find).collect())
}

pub fn find(id: u32) -> Option<Process> {
    platform::find(id)
}

/// The process `id`, its parent, and so on up.
pub fn ancestry(id: u32) -> impl Iterator<Item = Process> {
    // A parent that is younger than its child is another process under a reused id.
    let parent = |child: &Process| {
        find(child.parent).filter(|parent| parent.id != child.id && parent.started <= child.started)
    };
    std::iter::successors(find(id), parent)
}

/// Its command line; empty where that cannot be read.
pub fn arguments(id: u32) -> Vec<String> {
    platform::arguments(id).unwrap_or_default()
}

/// The environment that it was started with; empty where that cannot be read.
pub fn environment(id: u32) -> Vec<(String, String)> {
    let pair = |variable: &String| variable.split_once('=').map(|(name, value)| (name.into(), value.into()));
    platform::environment(id).unwrap_or_default().iter().filter_map(pair).collect()
}

/// The TCP and UDP sockets at one moment. Listing them takes the kernel milliseconds, so it is done once.
pub struct Sockets(platform::Sockets);

impl Sockets {
    pub fn read() -> io::Result<Self> {
        platform::Sockets::read().map(Self)
    }

    /// The processes with a socket on this local port.
    pub fn holders(&self, port: u16) -> io::Result<Vec<u32>> {
        self.0.holders(port)
    }
}

/// The strings of a block in which each ends in a NUL.
fn strings(block: &[u8]) -> Vec<String> {
    String::from_utf8_lossy(block).split_terminator('\0').map(String::from).collect()
}

#[cfg(test)]
mod tests {
    use std::io::Read;
    use std::process::{Command, Stdio};

    use super::*;

    #[test]
    fn a_child_is_seen_with_its_ancestry_arguments_and_environment() {
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", "echo; read line"]).env_clear().env("MARK", "a=b");
        let mut child = shell.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        child.stdout.take().unwrap().read_exact(&mut [0]).unwrap();
        let id = child.id();
        assert!(table().unwrap().iter().any(|process| process.id == id));
        assert_eq!(ancestry(id).nth(1).unwrap().id, std::process::id());
        assert_eq!(arguments(id)[1..], ["-c", "echo; read line"]);
        assert!(environment(id).contains(&("MARK".into(), "a=b".into())));
        child.wait().unwrap();
        assert_eq!(find(id), None);
    }

    #[test]
    fn a_port_leads_to_its_listener() {
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        assert!(
            Sockets::read()
                .unwrap()
                .holders(listener.local_addr().unwrap().port())
                .unwrap()
                .contains(&std::process::id())
        );
    }
}
