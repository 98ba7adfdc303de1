//! Git's patterns for files to leave out: the rules of a `.gitignore`, and pathspecs.
//!
//! Nothing is compiled ahead, so they cost only the calls that match one. A hole matches nothing.

use gix_glob::Pattern;
use gix_glob::pattern::Case;
use gix_glob::wildmatch::Mode;

use crate::{bytes, path};

/// Returns whether the last of `rules` that matches `file` ignores it, or `None` where none matches.
/// `file` is relative to the directory of the rules. The directories above it are not looked at.
pub fn verdict<'r>(
    rules: impl DoubleEndedIterator<Item = &'r str>,
    file: &str,
    is_directory: bool,
) -> Option<bool> {
    let file = bytes::decode(file);
    let name_start = memchr::memrchr(b'/', &file).map(|slash| slash + 1);
    let matches = |pattern: &Pattern| {
        let (case, mode) = (Case::Sensitive, Mode::NO_MATCH_SLASH_LITERAL);
        pattern.matches_repo_relative_path((*file).into(), name_start, Some(is_directory), case, mode)
    };
    let mut patterns = rules.filter_map(|rule| Pattern::from_bytes(&bytes::decode(rule)));
    (!file.starts_with(b"/")).then(|| patterns.rfind(matches))?.map(|pattern| !pattern.is_negative())
}

/// Returns the rules in the text of a `.gitignore`.
pub fn rules(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    let lines = text.trim_start_matches('\u{feff}').lines().filter(|line| !line.starts_with('#'));
    lines.map(|line| if line.ends_with("\\ ") { line } else { line.trim_end_matches(' ') })
}

/// Returns whether `pathspec` covers the relative path `file`, or a directory that holds it.
pub fn pathspec_covers(pathspec: &str, file: &str) -> bool {
    let pathspec = pathspec.trim_start_matches("./");
    let is_literal_match = !pathspec.is_empty() && path::within(file, pathspec);
    is_literal_match
        || gix_glob::wildmatch(
            (*bytes::decode(pathspec)).into(),
            (*bytes::decode(file)).into(),
            Mode::empty(),
        )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rules_are_read_as_git_reads_them() {
        let text = "#a\n/top  \nsrc/*.key\n**/deep/*.pem\nout/\n*.env\n!keep.env\n lead\n";
        for file in ["top", "src/a.key", "a/b/deep/c.pem", "a/b.env"] {
            assert_eq!(verdict(rules(text), file, false), Some(true), "{file}");
        }
        for file in ["#a", "a/top", "src/a/b.key", "out", "lead"] {
            assert_eq!(verdict(rules(text), file, false), None, "{file}");
        }
        assert_eq!(verdict(rules(text), "a/out", true), Some(true));
        assert_eq!(verdict(rules(text), "a/keep.env", false), Some(false));
    }

    #[test]
    fn a_pathspec_is_a_leading_directory_or_a_pattern_for_the_whole_path() {
        assert!(["src", "./src/", "*.rs", "s*"].iter().all(|spec| pathspec_covers(spec, "src/a/b.rs")));
        assert!(!["", "a", "b.rs", "s?c", "@(src)"].iter().any(|spec| pathspec_covers(spec, "src/a/b.rs")));
    }
}
