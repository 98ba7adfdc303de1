//! Runs `git status` and reads what it prints.

use std::fs;
use std::io::ErrorKind;

use model::bytes::to_os;
use model::{Unknown, path};
use world::{Change, State};

use crate::index::Index;
use crate::repo::Repo;
use crate::run::{Printed, Running};

/// Git is kept out of submodules, where it would obey their configuration. They are asked separately.
const STATUS: [&str; 8] = [
    "status",
    "--porcelain=v1",
    "-z",
    "--untracked-files=normal",
    "--ignored=matching",
    "--no-renames",
    "--ignore-submodules=dirty",
    "--",
];

/// Starts `git status` on `scope` but for the files `left_out`, all of them relative to the root.
pub fn start(repo: &Repo, options: &[String], scope: &str, left_out: &[&str]) -> Result<Running, Unknown> {
    let scope = (scope != ".").then(|| format!(":(literal){scope}"));
    let pathspecs = scope.into_iter().chain(left_out.iter().map(|name| format!(":(literal,exclude){name}")));
    let mut status = repo.git()?.with(options).with(STATUS).with(pathspecs);
    status.git.env_remove("GIT_LITERAL_PATHSPECS");
    status.start()
}

pub fn changes(printed: &Printed, index: &Index) -> Result<Vec<Change>, Unknown> {
    let mut changes = Vec::new();
    for row in printed.output.split_terminator('\0') {
        let Some((&[staged, unstaged, _], name)) =
            row.split_at_checked(3).map(|(code, name)| (code.as_bytes(), name))
        else {
            return Err(Unknown::new(format!("git status printed {row}")));
        };
        changes.push(Change { path: index.absolute(name), state: state(staged, unstaged) });
    }
    let unreadable =
        printed.warnings.lines().filter_map(unreadable).map(|name| nearest_existing(&index.absolute(name)));
    changes.extend(unreadable.map(|path| Change { path, state: State::Unreadable }));
    Ok(changes)
}

fn state(staged: u8, unstaged: u8) -> State {
    match (staged, unstaged) {
        (b'?', _) => State::Untracked,
        (b'!', _) => State::Ignored,
        (b' ' | b'D', b'D') | (b'D', b' ') => State::Deleted,
        _ => State::Edited { staged: staged != b' ', unstaged: !b" D".contains(&unstaged) },
    }
}

/// Returns the directory or tracked file that a warning says git could not look at. Git carries on without
/// it, and succeeds. It has no locale here, so it warns in English.
fn unreadable(warning: &str) -> Option<&str> {
    match warning.strip_prefix("warning: could not open directory '") {
        Some(rest) => match rest.rsplit_once("': ") {
            Some((_, "No such file or directory")) => None,
            Some((".", _)) => Some(""),
            Some((name, _)) => Some(name),
            // The name holds a line break, or was cut short.
            None => Some(path::parent(rest).unwrap_or_default()),
        },
        None if warning.starts_with("warning: ") || warning.starts_with("error: ") => None,
        None => warning.strip_suffix(": Permission denied"),
    }
}

/// Returns `file`, or the directory that holds it where git has printed `?` for a character of its name.
fn nearest_existing(file: &str) -> String {
    let is_missing =
        |above: &&str| fs::symlink_metadata(to_os(above)).is_err_and(|it| it.kind() == ErrorKind::NotFound);
    path::ancestors(file).find(|above| !is_missing(above)).unwrap_or(file).into()
}
