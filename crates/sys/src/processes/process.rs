//! What each platform tells of a process.

/// One row of the process table.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Process {
    pub id: u32,
    pub parent: u32,
    pub group: u32,
    /// The program's name, as `pkill` matches it.
    pub name: String,
    /// When it started, in the platform's own units. Jobs store this to recognise a process later.
    pub started: u64,
    /// Whether it has exited, and only waits for its parent to collect its status.
    pub is_zombie: bool,
}

/// Which end of a socket a port belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    Local,
    Remote,
}

/// Splits a block of NUL-terminated strings, such as a command line or an environment.
pub fn nul_terminated(block: &[u8]) -> Vec<String> {
    String::from_utf8_lossy(block).split_terminator('\0').map(String::from).collect()
}
