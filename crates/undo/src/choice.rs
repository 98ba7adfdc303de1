//! Chooses the copy to restore.

use std::collections::HashSet;
use std::io;

use store::Store;

use crate::attempts::Attempts;
use crate::copies;
use crate::manifest::Manifest;
use crate::missing::Missing;
use crate::workspace::Workspace;

/// Returns the one copy whose id starts with `id`.
pub fn by_id(store: &Store, id: &str) -> io::Result<Manifest> {
    let matching: Vec<_> = copies::list(store)?.into_iter().filter(|copy| copy.id.starts_with(id)).collect();
    let problem = match &matching[..] {
        [copy] => return copy.read(),
        [] => format!("no copy has the id {id}"),
        _ => format!("several copies have an id that starts with {id}"),
    };
    Err(io::Error::other(format!("{problem}: see shutgate undo --list")))
}

/// Returns the copy that `shutgate undo` takes when it is given no id.
///
/// That is the one whose restore failed or was killed, and otherwise the newest that has not been restored.
/// It passes over other projects' copies, since their agents may be at work, and any whose call never ran.
pub fn latest(store: &Store, machine: &dyn Workspace) -> io::Result<Option<Manifest>> {
    let project = &machine.places().project;
    let is_here = |copy: &Manifest| project.is_none() || copy.project.is_none() || copy.project == *project;
    if let Some(copy) = unfinished(store)?.into_iter().find(is_here) {
        return Ok(Some(copy));
    }
    let (attempts, mut restored) = (Attempts::new(store), HashSet::new());
    for listed in copies::list(store)? {
        if restored.contains(&listed.id) || attempts.is_done(&listed.id)? {
            continue;
        }
        let copy = listed.read()?;
        restored.extend(copy.marks_as_restored().map(String::from));
        if copy.restores.is_none() && is_here(&copy) && !Missing::of(machine, &copy).is_empty() {
            return Ok(Some(copy));
        }
    }
    Ok(None)
}

/// Returns the copies whose restore failed or was killed, newest first.
pub fn unfinished(store: &Store) -> io::Result<Vec<Manifest>> {
    let (attempts, mut unfinished) = (Attempts::new(store), Vec::new());
    for listed in copies::list(store)? {
        if attempts.is_unfinished(&listed.id)? {
            unfinished.push(listed.read()?);
        }
    }
    Ok(unfinished)
}
