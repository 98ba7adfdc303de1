//! Finds the file that defines a task.

use model::path;

use crate::analyzer::{Analyzer, Call, Script};
use crate::programs::unknown;

/// Reads the first of `names` that the working directory holds, or with `upwards` a directory above it.
/// Returns that directory too.
pub fn task_file(analyzer: &mut Analyzer, names: &[&str], upwards: bool) -> Option<(String, Script)> {
    let cwd = analyzer.site.cwd.clone();
    let directories = path::ancestors(&cwd).take(if upwards { usize::MAX } else { 1 });
    let mut files = directories
        .flat_map(|directory| names.iter().map(move |name| (directory, path::join(directory, name))));
    let (directory, file) = files.find(|(_, file)| analyzer.kind(file).is_some())?;
    Some((directory.into(), analyzer.script(&file)?))
}

/// Judges a task that cannot be found by its name.
pub fn by_name(analyzer: &mut Analyzer, runner: &str, task: &str, call: &Call) {
    unknown::by_verbs(analyzer, Some(call), task, false, &format!("{runner} {task}"));
}
