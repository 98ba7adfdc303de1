//! Task runners, whose tasks are read from the project's files and judged like any other script.

pub mod just;
pub mod make;
pub mod packages;

use world::path;

use crate::analyzer::{Analyzer, Script};

/// The first of `names` that the working folder holds, or with `upwards` a folder above it.
/// Returns that folder too.
fn task_file(analyzer: &mut Analyzer, names: &[&str], upwards: bool) -> Option<(String, Script)> {
    let cwd = analyzer.site.cwd.clone();
    let folders = path::ancestors(&cwd).take(if upwards { usize::MAX } else { 1 });
    let mut files =
        folders.flat_map(|folder| names.iter().map(move |name| (folder, path::join(folder, name))));
    let (folder, file) = files.find(|(_, file)| analyzer.kind(file).is_some())?;
    Some((folder.into(), analyzer.script(&file)?))
}

/// A task that cannot be found is judged by its name.
fn by_name(analyzer: &mut Analyzer, runner: &str, task: &str) {
    super::unknown::by_verbs(analyzer, task, false, &format!("{runner} {task}"));
}
