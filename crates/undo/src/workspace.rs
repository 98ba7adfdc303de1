//! What undo needs of the machine.

use std::process::Command;

use model::Unknown;
use world::World;

pub trait Workspace: World {
    /// Returns a `git` that runs nothing else, whatever the repository's configuration says.
    fn git_command(&self, repo: &str, arguments: &[&str]) -> Result<Command, Unknown>;
}
