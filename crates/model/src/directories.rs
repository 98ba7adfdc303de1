//! Directories and files that tools make, known by their names.

use crate::words::listed;
use crate::{ignore, path};

/// Only a tool ever writes here, so nothing below is anyone's work, and nothing need be asked.
pub fn is_generated(name: &str) -> bool {
    matches!(
        name,
        "node_modules"
            | "__pycache__"
            | ".venv"
            | ".pytest_cache"
            | ".mypy_cache"
            | ".ruff_cache"
            | ".tox"
            | ".nox"
            | ".next"
            | ".nuxt"
            | ".svelte-kit"
            | ".turbo"
            | ".parcel-cache"
            | ".gradle"
            | ".dart_tool"
            | ".hypothesis"
            | ".DS_Store"
            | ".eggs"
            | "site-packages"
            | "DerivedData"
            | ".eslintcache"
    ) || matches!(path::extension(name), "pyc" | "pyo" | "egg-info" | "tsbuildinfo")
}

/// Only a tool gives a file or a directory one of these names, though a person may keep a clone in it.
const DISTINCT_OUTPUT: &str = "htmlcov .coverage .nyc_output .cache .output .vite .angular .astro .expo .docusaurus \
    storybook-static playwright-report Pods .build CMakeFiles CMakeCache.txt zig-out .zig-cache .terraform nohup.out \
    lcov.info coverage.xml a.out .pnpm-store bower_components Thumbs.db";
/// Builds use these names, and so do people.
const COMMON_OUTPUT: &str = "target dist build _build out obj venv coverage cache Caches test-results _site";

/// Returns whether the name alone shows that a build or a test run made it.
pub fn is_distinct_output(name: &str) -> bool {
    is_generated(name)
        || listed(DISTINCT_OUTPUT, name)
        || name.starts_with("cmake-build-")
        || listed("o class pid sock prof profraw rej", path::extension(name))
}

/// Returns whether it is a name that builds use. That makes it a candidate for output, and is no proof.
pub fn is_output(name: &str) -> bool {
    is_distinct_output(name) || listed(COMMON_OUTPUT, name) || listed("log tmp", path::extension(name))
}

/// The directories that verdicts turn on, with their links resolved.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Places {
    pub home: String,
    /// The repository that the session started in, else its start directory. It is never home or `/`.
    pub project: Option<String>,
    /// The temp directories. What lies below them is scratch.
    pub temp: Vec<String>,
}

/// Returns whether `file` lies below a temp directory. A home or a project that lies there is not scratch.
pub fn is_scratch(places: &Places, file: &str) -> bool {
    places.temp.iter().any(|temp| {
        let claimed =
            |own: &String| path::within(own, temp) && (path::within(file, own) || path::within(own, file));
        file != temp && path::within(file, temp) && !places.project.iter().chain([&places.home]).any(claimed)
    })
}

/// Returns whether one of the `--exclude` patterns of an archiver or a copy tool covers `name`.
/// Only a pattern's last part is compared, and `dist/*` stands for `dist`.
pub fn is_left_out(patterns: &[&str], name: &str) -> bool {
    patterns.iter().any(|pattern| {
        let last = pattern.rsplit('/').find(|part| !matches!(*part, "" | "." | "*" | "**")).unwrap_or("*");
        ignore::verdict([last].into_iter(), name, false) == Some(true)
    })
}

/// Returns whether git's ignore `rule` covers the relative path `file`, or a directory that holds it.
/// A rule for directories covers `file` itself only by spelling its name, as `*/` would not keep a plain file.
pub fn is_covered(rule: &str, file: &str) -> bool {
    let is_directory = |above: &str| above != file || !crate::pattern::is_pattern(rule);
    path::ancestors(file)
        .any(|above| ignore::verdict([rule].into_iter(), above, is_directory(above)) == Some(true))
}
