//! Globs, and paths with holes in them, against the disk.

use shell::pattern;
use shell::value::{NAME, UNKNOWN};
use world::{Fact, Kind, Unknown, path};

use super::disk::is_open;
use super::{Analyzer, Follow};

/// A glob that has to look at more names than this is unknown.
const MOST_NAMES: usize = 20_000;

impl Analyzer<'_> {
    /// What a shell makes of `glob`. As in bash, one that matches nothing stays as it is.
    pub fn glob(&mut self, glob: &str) -> Vec<String> {
        let parts: Vec<&str> = glob.split('/').collect();
        let fixed = parts.iter().take_while(|part| !pattern::is_pattern(part)).count();
        let prefix: String = parts[..fixed].iter().map(|part| pattern::unescape(part) + "/").collect();
        let folder = self.local(if prefix.is_empty() { "." } else { &prefix }, Follow::Link);
        let found = folder
            .filter(|_| !glob.contains(is_open))
            .map(|folder| self.matches(&folder, &parts[fixed..], false));
        let words = match found {
            Some(Ok(found)) if found.is_empty() => vec![pattern::unescape(glob)],
            Some(Ok(found)) => found.iter().map(|name| [&prefix, &**name].concat()).collect(),
            _ => vec![
                parts[fixed..]
                    .iter()
                    .map(|part| with_holes(part))
                    .fold(prefix.clone(), |word, part| word + &part + "/"),
            ],
        };
        let words: Vec<String> = words.into_iter().map(|word| trimmed(word, glob)).collect();
        if matches!(parts[fixed..], ["*" | ".*"]) {
            self.globbed
                .extend(words.iter().filter(|word| word.starts_with('.') || word.contains("/.")).cloned());
        }
        if parts[fixed..] == ["*"] {
            self.note_sweep(if prefix.is_empty() { "." } else { &prefix }, &words);
        }
        words
    }

    /// The existing paths that `rest`, which has holes, may name under `folder`.
    pub(super) fn candidates(&self, folder: &str, rest: &str) -> Vec<String> {
        let escaped = pattern::escape(rest);
        let parts: Vec<&str> = escaped.split('/').filter(|part| !part.is_empty()).collect();
        match self.matches(folder, &parts, true) {
            Ok(found) => found.iter().map(|name| path::join(folder, name)).collect(),
            Err(_) => vec![folder.into()],
        }
    }

    /// The relative paths under `folder` that match `parts`, one part for each level.
    fn matches(&self, folder: &str, parts: &[&str], hidden: bool) -> Fact<Vec<String>> {
        let (mut found, mut seen) = (Vec::new(), 0);
        let mut pending = vec![(String::new(), parts)];
        while let Some((so_far, parts)) = pending.pop() {
            let here = path::join(folder, &so_far);
            let Some((part, rest)) = parts.split_first() else {
                let exists = self.entry(&self.resolve(&here, Follow::No))?;
                found.extend(
                    exists
                        .filter(|entry| !so_far.ends_with('/') || entry.kind == Kind::Folder)
                        .map(|_| so_far),
                );
                continue;
            };
            let deeper =
                |name: &str| [so_far.as_str(), name, if rest.is_empty() { "" } else { "/" }].concat();
            if !pattern::is_pattern(part) && !part.contains(is_open) {
                pending.push((deeper(&pattern::unescape(part)), rest));
                continue;
            }
            let children = self.children(&self.resolve(&here, Follow::Link))?;
            seen += children.len();
            if seen > MOST_NAMES {
                return Err(Unknown("the pattern covers too many files".into()));
            }
            // zsh's `**/` is any number of folders. To bash it is one, which this includes.
            let any_depth = *part == "**" && !rest.is_empty();
            pending.extend(any_depth.then(|| (so_far.clone(), rest)));
            for (name, kind) in children.iter().rev() {
                let visible = hidden || !name.starts_with('.') || part.starts_with('.');
                if !visible || !pattern::matches(part, name) || (!rest.is_empty() && *kind == Kind::File) {
                    continue;
                }
                let recurse = any_depth && *kind == Kind::Folder && !crate::folders::is_generated(name);
                if rest.is_empty() {
                    found.push(deeper(name));
                } else {
                    pending.push((deeper(name), if recurse { parts } else { rest }));
                }
            }
        }
        found.sort_unstable();
        found.dedup();
        Ok(found)
    }
}

/// One level of a glob that cannot be expanded, as a value.
fn with_holes(part: &str) -> String {
    match part {
        "**" => UNKNOWN.into(),
        _ if part.contains(['[', '(']) && pattern::is_pattern(part) => NAME.into(),
        _ => pattern::unescape(&part.replace(['*', '?'], &NAME.to_string())),
    }
}

/// `word` with a trailing slash only where its glob has one.
fn trimmed(mut word: String, glob: &str) -> String {
    word.truncate(word.trim_end_matches('/').len().max(1));
    word.extend(glob.ends_with('/').then_some('/'));
    word
}
