//! Notes each call in the session's trail, from which `provenance` later reads whose work a file is.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::path::Path;

use model::{Action, Fact, Note, ToolCall, bytes, directories, path};
use session::Session;
use session::trail::{self, Began, Stamp, Start, Trail};

use crate::commits;
use crate::tree::{self, Reach};
use crate::workspace::Workspace;

/// The start note names at most this many of the files in directories that git does not track.
const MAX_LISTED: usize = 2000;

/// Notes what the project holds that is not the session's.
pub fn note_start(session: &Session, machine: &dyn Workspace) -> io::Result<()> {
    Trail::of(session).start(|| {
        let time = trail::now();
        let project = machine.places().project.as_deref();
        let repo =
            project.filter(|project| machine.repo_of(project).is_certainly(|repo| repo == Some(project)));
        let rows = match repo.map(|repo| machine.status(repo, repo)) {
            Some(Fact::Known(rows)) => rows.iter().map(|row| row.path.clone()).collect(),
            // Nothing that lies in the project is then taken for the session's.
            Some(Fact::Unknown(_)) | None => Vec::from_iter(project.map(String::from)),
        };
        let head = repo.and_then(|repo| commits::resolve(machine, repo, "HEAD").ok());
        Start { time, dirty: file_by_file(rows), head }
    })
}

/// Replaces each directory by the files in it, up to [`MAX_LISTED`]. A file that appears there later is then
/// known to be new.
fn file_by_file(rows: Vec<String>) -> Vec<String> {
    let (mut room, mut paths) = (MAX_LISTED, Vec::new());
    for row in rows {
        let is_worth_it =
            room > 0 && !directories::is_output(path::name(&row)) && Path::new(&bytes::to_os(&row)).is_dir();
        match is_worth_it.then(|| tree::survey([&*row], Reach::Work, u64::MAX, room)) {
            Some(Ok(found)) => {
                room -= found.len();
                paths.extend(found.into_iter().filter(|it| !it.metadata.is_dir()).map(|it| it.path));
            }
            tried => {
                // A directory that was too large has taken time too, so less is tried after it.
                room /= if tried.is_some() { 2 } else { 1 };
                paths.push(row);
            }
        }
    }
    paths
}

/// Notes that a call has been let through, and how it finds the files that it will write.
pub fn note_call(session: &Session, call: &ToolCall, notes: &[Note]) -> io::Result<()> {
    let runs =
        call.actions.iter().any(|action| matches!(action, Action::Shell { .. } | Action::Other { .. }));
    if notes.is_empty() && !runs {
        return Ok(());
    }
    let mut began =
        Began { mark: mark(call), time: trail::now(), runs, reads: Vec::new(), writes: Vec::new() };
    for note in notes {
        match note {
            // A search shows a few lines, which is not to have read the file.
            Note::Read(_) if matches!(call.actions[..], [Action::Search { .. }]) => {}
            Note::Read(path) => began.reads.push(path.clone()),
            Note::Written(path) => began.writes.push((path.clone(), Stamp::at(path))),
            Note::Secret(_) => {}
        }
    }
    Trail::of(session).begin(began)
}

/// Notes that a call has ended, and how it has left the files that it named.
pub fn note_end(session: &Session, call: &ToolCall) -> io::Result<()> {
    Trail::of(session).end(mark(call))
}

/// Returns a hash that pairs a call with its end. It covers what hosts report both times, but no contents.
fn mark(call: &ToolCall) -> u64 {
    let mut mark = DefaultHasher::new();
    call.tool.hash(&mut mark);
    for action in &call.actions {
        match action {
            Action::Shell { command: text }
            | Action::Read { path: text }
            | Action::Write { path: text, .. }
            | Action::Edit { path: text, .. }
            | Action::Delete { path: text }
            | Action::Move { to: text, .. } => text.hash(&mut mark),
            _ => {}
        }
    }
    mark.finish()
}
