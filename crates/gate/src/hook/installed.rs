//! Finds the hook's state from where the hook lies. A project can set any variable, `HOME` included.

use std::os::unix::fs::MetadataExt;
use std::path::Path;

use store::Store;

use crate::pipeline::{Fault, FaultKind};

/// `program` is the path that the host ran. It is tried first, since `~/.shutgate` may be a link.
pub fn store(program: &Path) -> Result<Store, Fault> {
    if let Some(home) = home_of(program) {
        return Ok(Store::in_home(home));
    }
    let real = std::env::current_exe().unwrap_or_else(|_| program.into());
    let home = home_of(&real).map(Into::into).or_else(|| is_managed(&real).then(sys::account::home)?);
    home.map(Store::in_home).ok_or_else(|| {
        Fault::new(FaultKind::Store, format!("{} is not an installed hook", real.display()))
            .with_way_out("The owner can install and register it: shutgate setup")
    })
}

fn home_of(program: &Path) -> Option<&Path> {
    let directory = program
        .parent()
        .filter(|directory| directory.is_absolute() && directory.ends_with(".shutgate/bin"))?;
    directory.parent()?.parent()
}

/// Returns whether an administrator installed it for every user.
fn is_managed(program: &Path) -> bool {
    let is_roots = |directory: &Path| directory.metadata().is_ok_and(|directory| directory.uid() == 0);
    program.parent().is_some_and(|directory| directory.ends_with("shutgate") && is_roots(directory))
}
