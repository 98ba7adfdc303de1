//! Folders and files that tools make, known by their names.

use world::{Places, path};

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

/// A build or a test run makes this again, unless somebody has committed or edited it.
pub fn is_output(name: &str) -> bool {
    is_generated(name)
        || matches!(
            name,
            "target"
                | "dist"
                | "build"
                | "_build"
                | "out"
                | "obj"
                | "venv"
                | "coverage"
                | "htmlcov"
                | ".coverage"
                | ".nyc_output"
                | ".cache"
                | "cache"
                | "Caches"
                | ".output"
                | ".vite"
                | ".angular"
                | ".astro"
                | ".expo"
                | ".docusaurus"
                | "storybook-static"
                | "test-results"
                | "playwright-report"
                | "Pods"
                | ".build"
                | "CMakeFiles"
                | "CMakeCache.txt"
                | "zig-out"
                | ".zig-cache"
                | ".terraform"
                | "_site"
                | "nohup.out"
                | "lcov.info"
                | "coverage.xml"
                | "a.out"
                | ".pnpm-store"
                | "bower_components"
                | "Thumbs.db"
        )
        || name.starts_with("cmake-build-")
        || matches!(
            path::extension(name),
            "o" | "class" | "log" | "tmp" | "pid" | "sock" | "prof" | "profraw" | "rej" | "orig"
        )
}

/// Whether `file` lies below a temp folder. A home or a project that lies there is not scratch.
pub fn is_scratch(places: &Places, file: &str) -> bool {
    places.temp.iter().any(|temp| {
        let claimed =
            |own: &String| path::within(own, temp) && (path::within(file, own) || path::within(own, file));
        file != temp && path::within(file, temp) && !places.project.iter().chain([&places.home]).any(claimed)
    })
}

/// Whether one of the `--exclude` patterns of an archiver or a copy tool covers `name`.
pub(crate) fn is_left_out(patterns: &[&str], name: &str) -> bool {
    patterns.iter().any(|pattern| shell::pattern::matches(path::name(pattern.trim_end_matches('/')), name))
}

/// Whether git's `glob` for what to leave out covers the relative path `file`, or a folder that holds it.
pub fn is_covered(glob: &str, file: &str) -> bool {
    path::ancestors(file)
        .any(|above| [above, path::name(above)].iter().any(|it| shell::pattern::matches(glob, it)))
}
