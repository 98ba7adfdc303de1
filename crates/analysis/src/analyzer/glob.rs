//! Expands globs, and paths with holes in them, against the disk.

use model::Fact::{self, Known};
use model::value::{NAME, UNKNOWN, is_open};
use model::{Unknown, directories, path, pattern};
use world::{Follow, Kind};

use super::state::Analyzer;

/// A glob or a search looks at this many names, and yields this many. Past either, its result is unlisted.
pub const MAX_NAMES: usize = 200_000;
pub const MAX_MATCHES: usize = 50_000;

/// The names that make a call worse than a question. They are looked up one by one in a directory that
/// cannot be listed, so that a huge or unreadable directory does not lower a verdict.
const NOTABLE: &str = ".shutgate .claude .codex .gemini .copilot .cursor .github .opencode .config settings.json \
    settings.local.json hooks hooks.json config.toml policy.toml .env .ssh .aws bin boot etc home lib usr var";

/// What a glob matches.
#[derive(Default)]
struct Matches {
    /// Relative to the directory that the glob starts in.
    paths: Vec<String>,
    /// The directories that could not be listed, each with the parts of the glob that were left there.
    unlisted: Vec<(String, String, Unknown)>,
}

impl Analyzer<'_> {
    /// Returns what a shell makes of `glob`. As in bash, one that matches nothing stays as it is.
    pub fn glob(&mut self, glob: &str) -> Vec<String> {
        let parts: Vec<&str> = glob.split('/').collect();
        let (fixed, parts) =
            parts.split_at(parts.iter().take_while(|part| !pattern::is_pattern(part)).count());
        let prefix: String = fixed.iter().map(|part| pattern::unescape(part) + "/").collect();
        let start = if prefix.is_empty() { "." } else { &prefix };
        let mut words = Vec::new();
        match self.local(start, Follow::Link).filter(|_| !glob.contains(is_open)) {
            None => words.push(prefix.clone() + &with_holes(parts)),
            Some(directory) => {
                let Matches { paths, unlisted } = self.matches(&directory, parts, false);
                words.extend(paths.iter().map(|name| [&prefix, &**name].concat()));
                for (directory, rest, cause) in unlisted {
                    let hole = rest.find(is_open).unwrap_or(0);
                    words.push(
                        [&prefix, &directory, &rest[..hole], &self.unlisted(cause), &rest[hole..]].concat(),
                    );
                }
            }
        }
        words.extend(words.is_empty().then(|| pattern::unescape(glob)));
        let words: Vec<String> = words.into_iter().map(|word| trimmed(word, glob)).collect();
        if matches!(parts, ["*" | ".*"]) {
            self.globbed
                .extend(words.iter().filter(|word| word.starts_with('.') || word.contains("/.")).cloned());
        }
        if parts == ["*"] {
            self.note_sweep(start, &words);
        }
        words
    }

    /// Returns the existing paths that `rest`, which has holes, may name under `directory`.
    pub(super) fn candidates(&self, directory: &str, rest: &str) -> Fact<Vec<String>> {
        let escaped = pattern::escape(rest);
        let parts: Vec<&str> = escaped.split('/').filter(|part| !part.is_empty()).collect();
        let Matches { paths, mut unlisted } = self.matches(directory, &parts, true);
        match unlisted.pop() {
            Some((.., cause)) => Fact::Unknown(cause),
            None => Known(paths.iter().map(|name| path::join(directory, name)).collect()),
        }
    }

    /// Returns those of the [`NOTABLE`] names that the directory `word` holds.
    pub(super) fn notable_children(&self, word: &str) -> Vec<(String, Kind)> {
        NOTABLE
            .split(' ')
            .filter_map(|name| Some((name.into(), self.kind(&path::join(word, name))?)))
            .collect()
    }

    /// Matches `parts`, one for each level, under `directory`. With `hidden`, a wildcard matches a leading dot.
    fn matches(&self, directory: &str, parts: &[&str], hidden: bool) -> Matches {
        match self.matches_within(MAX_NAMES, directory, parts, hidden) {
            Known(matches) => matches,
            Fact::Unknown(cause) => {
                // With no names to spend, only the notable ones are looked up.
                let notable = self.matches_within(0, directory, parts, hidden);
                let paths = self.known(notable).map(|notable| notable.paths).unwrap_or_default();
                Matches { paths, unlisted: vec![(String::new(), with_holes(parts), cause)] }
            }
        }
    }

    fn matches_within(
        &self,
        max_names: usize,
        directory: &str,
        parts: &[&str],
        hidden: bool,
    ) -> Fact<Matches> {
        let (mut found, mut seen) = (Matches::default(), 0);
        let mut pending = vec![(String::new(), parts)];
        while let Some((so_far, parts)) = pending.pop() {
            let here = path::join(directory, &so_far);
            let Some((part, rest)) = parts.split_first() else {
                let fits = |entry: world::Entry| !so_far.ends_with('/') || entry.kind == Kind::Directory;
                let entry = self.disk().entry(&self.resolve(&here, Follow::No));
                found.paths.extend(entry.is_possibly(|entry| entry.is_some_and(fits)).then_some(so_far));
                continue;
            };
            let deeper =
                |name: &str| [so_far.as_str(), name, if rest.is_empty() { "" } else { "/" }].concat();
            if !pattern::is_pattern(part) && !part.contains(is_open) {
                pending.push((deeper(&pattern::unescape(part)), rest));
                continue;
            }
            let listing = (max_names > 0).then(|| self.disk().children(&self.resolve(&here, Follow::Link)));
            let children = match listing {
                Some(Known(children)) => {
                    seen += children.len();
                    children
                }
                Some(Fact::Unknown(cause)) => {
                    found.unlisted.push((so_far.clone(), with_holes(parts), cause));
                    self.notable_children(&here)
                }
                None => self.notable_children(&here),
            };
            // zsh's `**/` is any number of directories. To bash it is one, which this includes.
            let any_depth = *part == "**" && !rest.is_empty();
            pending.extend(any_depth.then(|| (so_far.clone(), rest)));
            for (name, kind) in children.iter().rev() {
                let visible = hidden || !name.starts_with('.') || part.starts_with('.');
                if !visible || !pattern::matches(part, name) || (!rest.is_empty() && *kind == Kind::File) {
                    continue;
                }
                let recurse = any_depth && *kind == Kind::Directory && !directories::is_generated(name);
                if rest.is_empty() {
                    found.paths.push(deeper(name));
                } else {
                    pending.push((deeper(name), if recurse { parts } else { rest }));
                }
            }
            if seen > max_names || found.paths.len() > MAX_MATCHES {
                return Fact::unknown("the pattern covers too many files");
            }
        }
        found.paths.sort_unstable();
        found.paths.dedup();
        Known(found)
    }
}

/// Returns the parts of a glob that cannot be expanded, as a value.
fn with_holes(parts: &[&str]) -> String {
    let as_value = |part: &&str| match *part {
        "**" => UNKNOWN.into(),
        _ if part.contains(['[', '(']) && pattern::is_pattern(part) => NAME.into(),
        _ => pattern::unescape(&part.replace(['*', '?'], &NAME.to_string())),
    };
    parts.iter().map(as_value).collect::<Vec<String>>().join("/")
}

/// Returns `word` with a trailing slash only where its glob has one.
fn trimmed(mut word: String, glob: &str) -> String {
    word.truncate(word.trim_end_matches('/').len().max(1));
    word.extend(glob.ends_with('/').then_some('/'));
    word
}
