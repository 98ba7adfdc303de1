//! Deletes scratch. The gate lets this pass whatever its arguments are, so it checks them itself.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use judge::Judge;
use machine::Machine;
use model::{Action, Level, ToolCall, directories, path};
use store::Store;
use world::Files;

/// Nothing is deleted unless all may be.
pub fn run(store: &Store, machine: &Machine, paths: &[PathBuf]) -> Result<()> {
    let judge =
        Judge::load(store, machine, machine.seat()).map_err(|fault| anyhow::anyhow!(fault.problem))?;
    let check = |given: &PathBuf| {
        scratch(machine, &judge, given)
            .with_context(|| format!("nothing was deleted, because of {}", given.display()))
    };
    for file in paths.iter().map(check).collect::<Result<Vec<_>>>()? {
        let is_directory = Path::new(&file).symlink_metadata().is_ok_and(|found| found.is_dir());
        match if is_directory { fs::remove_dir_all(&file) } else { fs::remove_file(&file) } {
            Err(error) if error.kind() != ErrorKind::NotFound => bail!("{file} cannot be deleted: {error}"),
            _ => {}
        }
    }
    Ok(())
}

/// The path that `given` stands for, if it is scratch. A link goes itself, but must lead to scratch too.
fn scratch(machine: &Machine, judge: &Judge, given: &Path) -> Result<String> {
    let given = std::path::absolute(given)?;
    let given = given.to_str().context("its name is not UTF-8")?.trim_end_matches('/');
    let real = world::resolve(machine, if given.is_empty() { "/" } else { given });
    let file = match path::parent(given).filter(|_| path::name(given) != "..") {
        Some(directory) => path::join(&world::resolve(machine, directory), path::name(given)),
        None => real.clone(),
    };
    // Without a session, a plain directory in scratch would count as the project merely for being the current one.
    let mut places = machine.places().clone();
    places.project.take_if(|project| machine.repo_of(project).is_certainly(|repo| repo.is_none()));
    for path in [&file, &real] {
        ensure!(
            directories::is_scratch(&places, path),
            "{path} is not scratch, which lies below {}",
            places.temp.join(", ")
        );
    }
    // A repository in scratch may hold work, and a policy may guard a directory there.
    let call =
        ToolCall { tool: "rm".into(), cwd: "/".into(), actions: vec![Action::Delete { path: file.clone() }] };
    let findings =
        judge.decide(&call, &machine.starting_in(places.project.as_deref().unwrap_or("/"))).findings;
    match findings.into_iter().find(|finding| finding.level >= Level::Auth) {
        Some(finding) => bail!("{}", finding.message),
        None => Ok(file),
    }
}
