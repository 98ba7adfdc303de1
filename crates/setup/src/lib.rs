//! Registers the hook with each host, and checks that it is live.
//!
//! [`Places`] knows where each host keeps its files. A `Site` is one host's hook file in one [`Scope`]:
//! it turns the file's text into the same text with our entries, or without them, and touches no disk.
//! Which entries those are is the table in `entries`.
//!
//! An [`Installer`] copies the binaries and carries each site's new text to the disk. It returns the
//! [`FileChange`]s that it made, or in a dry run would make. [`doctor`] reads the same sites back, and runs
//! what they register. It reports [`CheckResult`](doctor::CheckResult)s, and each host's
//! [`HostStatus`](doctor::HostStatus).

mod codex;
mod disk;
pub mod doctor;
mod entries;
mod install;
mod json;
mod opencode;
mod places;
mod site;
mod switches;

pub use disk::FileChange;
pub use install::Installer;
pub use places::{Places, Scope};
pub use switches::{Switch, switches};
