//! What an owner, a project and an organisation may set.

pub mod pattern;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mode {
    Light,
    #[default]
    Balanced,
    Strict,
    Paranoid,
}

/// The settings that rules consult, for one seat. Paths are absolute.
#[derive(Clone, Debug, Default)]
pub struct Policy {
    pub mode: Mode,
    /// Folders whose contents always count as work.
    pub guarded: Vec<String>,
    /// Folders whose contents never do.
    pub scratch: Vec<String>,
    /// Names of folders that a build makes again.
    pub build_folders: Vec<String>,
    /// Glob patterns.
    pub protected_branches: Vec<String>,
    /// Network hosts that `strict` does not ask about, as glob patterns.
    pub known_hosts: Vec<String>,
}
