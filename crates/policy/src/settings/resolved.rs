//! One policy, as its rules see it.

use model::path;

use super::guards::Guards;
use super::keys::Mode;

/// The settings that rules consult, for one seat. Paths are absolute.
#[derive(Clone, Debug, Default)]
pub struct Policy {
    pub mode: Mode,
    /// Directories whose contents always count as work.
    pub guarded: Vec<String>,
    /// Directories whose contents never do.
    pub scratch: Vec<String>,
    /// Names of directories that a build makes again.
    pub build_folders: Vec<String>,
    /// Glob patterns.
    pub protected_branches: Vec<String>,
    /// Network hosts that `strict` does not ask about, as glob patterns.
    pub known_hosts: Vec<String>,
    /// `None` where all are off.
    pub guards: Option<Box<Guards>>,
    /// Some policy in force has a `[ship]` section.
    pub has_ship_gate: bool,
}

impl Policy {
    /// Returns whether `file` lies in a guarded directory, or holds one.
    pub(crate) fn is_guarded(&self, file: &str) -> bool {
        self.guarded.iter().any(|root| path::within(file, root) || path::within(root, file))
    }

    pub(crate) fn is_scratch(&self, file: &str) -> bool {
        self.scratch.iter().any(|root| path::within(file, root))
    }
}
