//! Tells from the text of git's configuration files which variables they may set.
//!
//! Git alone reads their values. This only saves starting it to learn that a variable is not set.

use std::collections::HashSet;
use std::path::Path;

use model::bytes::{self, to_os};
use model::path;

const MAX_FILES: usize = 32;
const MAX_FILE_SIZE: u64 = 1 << 20;

/// The names of variables without their sections, in lower case. `None` where any may be set.
pub struct Variables(Option<HashSet<String>>);

impl Variables {
    /// Reads `files` and all that they include, whatever the condition.
    pub fn read(files: Vec<String>, home: &str) -> Self {
        Self(names_in(files, home))
    }

    pub fn may_include(&self, name: &str) -> bool {
        self.0.as_ref().is_none_or(|names| names.contains(&name.to_ascii_lowercase()))
    }
}

fn names_in(mut pending: Vec<String>, home: &str) -> Option<HashSet<String>> {
    let mut names = HashSet::new();
    for _ in 0..MAX_FILES {
        let Some(file) = pending.pop() else { return Some(names) };
        if file == "/dev/null" {
            continue;
        }
        let text = store::files::read(Path::new(&to_os(&file)), MAX_FILE_SIZE).ok()?.unwrap_or_default();
        for (name, rest) in bytes::encode(&text).lines().flat_map(assignments) {
            if name.eq_ignore_ascii_case("path") {
                pending.push(included(rest, path::parent(&file)?, home)?);
            }
            names.insert(name.to_ascii_lowercase());
        }
    }
    None
}

/// Returns each name in `line` that may be a variable's, with the text after it. A variable stands at the
/// start of a line or after a section's header.
fn assignments(line: &str) -> impl Iterator<Item = (&str, &str)> {
    let starts = std::iter::once(0).chain(line.match_indices(']').map(|(at, _)| at + 1));
    starts.map(|start| {
        let text = line[start..].trim_start();
        text.split_at(text.find(|c: char| !c.is_ascii_alphanumeric() && c != '-').unwrap_or(text.len()))
    })
}

/// Returns the file that `= VALUE` names, where the value is plain enough to be sure of.
fn included(assignment: &str, directory: &str, home: &str) -> Option<String> {
    let value = assignment.trim_ascii().strip_prefix('=')?.trim_ascii_start();
    if value.contains(|c: char| c.is_control() || "\"\\#;%:".contains(c)) {
        return None;
    }
    match value.strip_prefix('~') {
        Some(rest) => Some(path::join(home, rest.strip_prefix('/')?)),
        None if value.starts_with('/') => Some(value.into()),
        None => Some(path::join(directory, value)),
    }
}
