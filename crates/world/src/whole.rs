//! All of the questions together.

use model::{Fact, known, path};

use crate::files::Files;
use crate::git::Git;
use crate::guards::{Resources, ShipChecks};
use crate::links::resolve;
use crate::processes::Processes;
use crate::session::Session;

/// The machine, as one session sees it.
pub trait World: Files + Git + Processes + Session + Resources + ShipChecks {}

impl<T: Files + Git + Processes + Session + Resources + ShipChecks> World for T {}

/// Returns the root of the tree that `directory` belongs to: its repository, else the project if that holds it.
pub fn tree_of(directory: &str, world: &dyn World) -> Fact<Option<String>> {
    let (directory, places) = (resolve(world, directory), world.places());
    let repo = known!(world.repo_of(&directory)).filter(|repo| !path::within(&places.home, repo));
    let project = places.project.as_deref().filter(|project| path::within(&directory, project));
    Fact::Known(repo.or(project).map(String::from))
}
