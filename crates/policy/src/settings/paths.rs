//! The paths and path patterns that a policy is written in.

use model::path;
use model::pattern::{is_literal, is_pattern, matches};

use world::World;

/// A policy's path as an absolute one without links; `None` for a relative one outside a project.
pub(crate) fn anchor(written: &str, world: &dyn World) -> Option<String> {
    let places = world.places();
    let absolute = match written.strip_prefix('~') {
        Some(rest) => [&places.home, rest].concat(),
        None if written.starts_with('/') => written.into(),
        None => path::join(places.project.as_deref()?, written),
    };
    Some(world::resolve(world, &absolute))
}

/// Stands for the paths that it matches and all below them. `**` is any number of directories.
pub(crate) struct PathPattern<'a> {
    /// Its leading parts that hold no wildcard.
    directory: String,
    rest: Vec<&'a str>,
}

impl<'a> PathPattern<'a> {
    pub fn new(pattern: &'a str, world: &dyn World) -> Option<Self> {
        let plain: usize =
            pattern.split_inclusive('/').take_while(|part| !is_pattern(part)).map(str::len).sum();
        let (directory, rest) = pattern.split_at(plain);
        let directory = if pattern.starts_with("**/") { "/".into() } else { anchor(directory, world)? };
        Some(Self { directory, rest: rest.split('/').filter(|part| !part.is_empty()).collect() })
    }

    /// A name that each path that it covers has among its parts. It may be empty.
    pub fn certain_name(&self) -> &str {
        self.rest.iter().rfind(|part| is_literal(part)).map_or(path::name(&self.directory), |part| part)
    }

    pub fn covers(&self, path: &str) -> bool {
        self.progress(path).is_some_and(|reached| reached[self.rest.len()])
    }

    /// Returns whether it names something that would go with `directory`. Below a `**` anything might, so that does not count.
    pub fn lies_in(&self, directory: &str) -> bool {
        let fixed_parts = self.rest.iter().take_while(|part| **part != "**").count();
        path::within(&self.directory, directory)
            || self.progress(directory).is_some_and(|reached| reached[..fixed_parts].contains(&true))
    }

    /// For each number of the pattern's parts, whether that many can match all of `path`.
    fn progress(&self, path: &str) -> Option<Vec<bool>> {
        let names = path::relative(path, &self.directory)?.split('/').filter(|name| !name.is_empty());
        let skip_empty_runs = |mut reached: Vec<bool>| {
            self.rest
                .iter()
                .enumerate()
                .for_each(|(at, part)| reached[at + 1] |= reached[at] && *part == "**");
            reached
        };
        let start = skip_empty_runs((0..=self.rest.len()).map(|at| at == 0).collect());
        Some(names.fold(start, |before, name| {
            let stays = |at: usize| before[at] && self.rest.get(at).is_none_or(|part| *part == "**");
            let advances = |at: usize| at > 0 && before[at - 1] && matches(self.rest[at - 1], name);
            skip_empty_runs((0..before.len()).map(|at| stays(at) || advances(at)).collect())
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_pattern_covers_what_it_matches_and_all_below() {
        let world = world::fake::example();
        let covers = |pattern, path: &str| {
            PathPattern::new(pattern, &world).unwrap().covers(&format!("/home/dev/{path}"))
        };
        assert!(covers("db/*.sql", "project/db/a.sql") && !covers("db/*.sql", "project/db/old/a.sql"));
        assert!(covers("db/**/*.sql", "project/db/a.sql") && covers("db/**/*.sql", "project/db/x/y/a.sql"));
        assert!(
            covers("db", "project/db/x/y") && covers("db/", "project/db") && !covers("db", "project/db2")
        );
        assert!(covers("**/*.pem", "keys/a.pem") && !covers("*.pem", "keys/a.pem"));
        assert!(
            covers("~/*/taxes.pdf", "Documents/taxes.pdf") && covers("shared-link/*", "Documents/taxes.pdf")
        );
    }

    #[test]
    fn a_directory_holds_a_pattern_only_as_far_as_the_pattern_names_it() {
        let world = world::fake::example();
        let lies_in = |pattern, directory: &str| {
            PathPattern::new(pattern, &world).unwrap().lies_in(&format!("/home/dev/project{directory}"))
        };
        assert!(lies_in("db/*.sql", "/db") && lies_in("db/*.sql", "") && lies_in("apps/*/db", "/apps/web"));
        assert!(!lies_in("db/*.sql", "/db/old") && !lies_in("**/*.pem", "/dist"));
    }
}
