//! What an owner, a project and an organisation may set.
//!
//! A file's text is checked against [`Settings`] and becomes a [`Layer`]. The [`Layers`] in force
//! yield one or more whole [`Policy`]s for a seat, a call is judged under each, and the strictest
//! answer wins. That is why an edit that nobody approved can tighten and cannot loosen: the approved
//! copy is still one of them. [`loosenings`] tells whether approving an edit takes a factor.
//!
//! To add a section, give [`Settings`] a field and one line in [`Settings::tighten`].

mod built_in;
mod custom;
mod guards;
mod layer;
mod layers;
mod loosening;
pub mod pattern;
mod problem;
mod sessions;
mod settings;
mod size;
mod tailor;
mod validate;

use effects::folders;
use world::path;

pub use guards::*;
pub use layer::Layer;
pub use layers::{InForce, Layers};
pub use loosening::{loosenings, loosenings_from};
pub use problem::{Problem, suggestion};
pub use sessions::{Compaction, Undo};
pub use settings::*;
pub use size::Size;
pub use tailor::Tailoring;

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
    /// `None` where all are off.
    pub guards: Option<Box<Guards>>,
    /// What `shutgate ship` would run under any policy in force, since each of them must judge all of it.
    pub ships: Vec<Ship>,
    /// What [`Policy::tailor`] does to the rules' findings.
    pub tailoring: Tailoring,
}

impl Policy {
    /// Whether `file` lies in a guarded folder, or holds one.
    pub(crate) fn is_guarded(&self, file: &str) -> bool {
        self.guarded.iter().any(|root| path::within(file, root) || path::within(root, file))
    }

    pub(crate) fn is_scratch(&self, file: &str) -> bool {
        self.scratch.iter().any(|root| path::within(file, root))
    }

    /// Whether a build makes a folder of this name again.
    pub(crate) fn is_output(&self, name: &str) -> bool {
        folders::is_output(name) || self.build_folders.iter().any(|own| own == name)
    }
}
