//! Which files the pathspecs of a git command stand for.

use model::{Target, ignore, path, value};

use super::command::Git;
use crate::analyzer::{Follow, Origin};
use crate::options::Options;

/// Returns a command's pathspecs, which start at operand `first`. Those that it reads from a file may be any.
pub(super) fn pathspecs_from<'o, 'w>(options: &'o Options<'w>, first: usize) -> &'o [&'w str] {
    if options.has("--pathspec-from-file") { &[":/"] } else { options.operands_from(first) }
}

/// Returns the pattern of a pathspec that leaves files out.
pub(super) fn excluded(pathspec: &str) -> Option<&str> {
    // With other magic the pattern means something else, so none is taken.
    let is_other = pathspec.starts_with(":(") && pathspec.contains("exclude");
    [":!", ":^", ":(exclude)"].iter().find_map(|sign| pathspec.strip_prefix(sign)).or(is_other.then_some(""))
}

/// Returns whether one of the `excluded` pathspecs, which are given in `cwd`, covers `file`.
pub(super) fn is_left_out(excluded: &[&str], file: &str, cwd: &str) -> bool {
    path::relative(file, cwd)
        .is_some_and(|file| excluded.iter().any(|spec| ignore::pathspec_covers(spec, file)))
}

impl Git<'_, '_> {
    /// Returns the paths that `pathspecs` cover. One that is not understood covers the whole repository.
    pub(super) fn paths(&mut self, pathspecs: &[&str]) -> Vec<String> {
        let root = self.repo().unwrap_or("/").to_owned();
        let specs: Vec<String> = pathspecs.iter().flat_map(|spec| self.analyzer.spread(spec)).collect();
        let mut paths = Vec::new();
        for spec in specs.iter().filter(|spec| excluded(spec).is_none()) {
            self.analyzer.name(spec);
            let listed = if spec.contains(['*', '?']) { self.tracked(&[spec]) } else { spec.clone() };
            for spec in self.analyzer.spread(&listed) {
                let target = self.analyzer.target(&spec, Follow::No);
                paths.push(target.anchor().filter(|_| !spec.starts_with(':')).unwrap_or(&root).to_owned());
            }
        }
        paths
    }

    /// Returns whether `pathspecs` may expand to no word at all, because they come from a listing that failed.
    pub(super) fn may_be_empty(&mut self, pathspecs: &[&str]) -> bool {
        let specs: Vec<String> = pathspecs.iter().flat_map(|spec| self.analyzer.spread(spec)).collect();
        specs.iter().all(|spec| matches!(self.analyzer.target(spec, Follow::No), Target::Unlisted { .. }))
    }

    pub(super) fn tracked(&mut self, patterns: &[&str]) -> String {
        let patterns = patterns.iter().map(|pattern| pattern.trim_end_matches('/').to_owned()).collect();
        match self.analyzer.local(".", Follow::Link) {
            Some(directory) => self.analyzer.tag(Origin::Tracked { directory, patterns }),
            None => value::unknown(),
        }
    }
}
