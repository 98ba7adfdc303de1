//! Deletes scratch, for `shutgate rm`. The gate passes that whatever its arguments are, so they are checked here.

use std::path::{Path, PathBuf};
use std::{fs, io};

use model::bytes::{from_os, lossy, to_os};
use model::{Effect, Level, Target, directories, path};
use store::files;
use world::World;

use crate::permission::Authority;
use crate::tree::look_at;

/// Returns the directory from which a delete in `world` is to be judged.
///
/// That is its project only where this is a repository. Without a session, a plain directory in scratch
/// counts as the project merely for being the current one, and nothing in it could be deleted.
pub fn vantage(world: &dyn World) -> &str {
    let project = world.places().project.as_deref();
    project.filter(|project| world.repo_of(project).is_possibly(|repo| repo.is_some())).unwrap_or("/")
}

/// Deletes all of `paths`, or none where one is not scratch or the policy objects to it.
///
/// The authority's world starts at the [`vantage`].
pub fn remove(authority: Authority, paths: &[PathBuf]) -> io::Result<()> {
    let check = |given: &PathBuf| {
        resolve(authority.world, given).map_err(|error| {
            files::at(format_args!("nothing was deleted, because of {}", given.display()), &error)
        })
    };
    let targets = paths.iter().map(check).collect::<io::Result<Vec<_>>>()?;
    // A repository in scratch may hold work, and a policy may guard a directory there.
    let deletes =
        targets.iter().map(|file| Effect::Delete { target: Target::Path(file.clone()), spared: Vec::new() });
    let decision = authority.judge("rm", deletes);
    if let Some(finding) =
        decision.own_work.iter().chain(&decision.findings).find(|it| it.level >= Level::Auth)
    {
        return Err(io::Error::other(format!("nothing was deleted: [{}] {}", finding.rule, finding.message)));
    }
    targets.iter().try_for_each(|file| {
        delete(file).map_err(|error| files::at(format_args!("{} cannot be deleted", lossy(file)), &error))
    })
}

/// Returns the path that `given` stands for, if it is scratch. A link goes itself, but must lead to scratch too.
fn resolve(world: &dyn World, given: &Path) -> io::Result<String> {
    let given = from_os(std::path::absolute(given)?);
    let given = given.trim_end_matches('/');
    let real = world::resolve(world, if given.is_empty() { "/" } else { given });
    let file = match path::parent(given).filter(|_| path::name(given) != "..") {
        Some(directory) => path::join(&world::resolve(world, directory), path::name(given)),
        None => real.clone(),
    };
    let places = world.places();
    if let Some(outside) = [&file, &real].into_iter().find(|path| !directories::is_scratch(places, path)) {
        let (outside, temp) = (lossy(outside), places.temp.join(", "));
        return Err(io::Error::other(format!("{outside} is not scratch, which lies below {temp}")));
    }
    Ok(file)
}

fn delete(file: &str) -> io::Result<()> {
    match look_at(file)? {
        Some(found) if found.is_dir() => fs::remove_dir_all(to_os(file)),
        Some(_) => files::remove_if_there(to_os(file).as_ref()),
        None => Ok(()),
    }
}
