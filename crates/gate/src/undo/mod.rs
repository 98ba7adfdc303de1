//! Copies of what a call would lose, and the proof that it is the session's own.
//!
//! Each call that is let through leaves a line in the session's trail, and so does its end. When a call
//! would lose work, a [`Plan`] lists what to save, and [`own`] reads from the trail whether anyone else
//! had a hand in it.

pub mod commits;
mod own;
mod plan;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;

use effects::{Action, ToolCall};
use policy::Note;
use store::session::Session;
use store::undo::trail::{self, Began, Stamp, Start, Trail};
use world::World;

pub(crate) use self::plan::Plan;
use crate::machine::Machine;

/// Notes what the project holds that is not the session's.
pub(crate) fn note_start(session: &Session, machine: &Machine) -> io::Result<()> {
    Trail::of(session).start(|| {
        let time = trail::now();
        let project = machine.places().project.as_deref();
        let Some(repo) = project.and_then(|project| machine.repo_of(project)) else {
            return Start { time, dirty: Vec::new(), head: None };
        };
        let dirty = match machine.status(repo, repo) {
            Ok(rows) => rows.iter().map(|row| row.path.clone()).collect(),
            Err(_) => vec![repo.into()],
        };
        Start { time, dirty, head: commits::resolve(machine, repo, "HEAD").ok() }
    })
}

pub(crate) fn note_call(session: &Session, call: &ToolCall, notes: &[Note]) -> io::Result<()> {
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

pub(crate) fn note_end(session: &Session, call: &ToolCall) -> io::Result<()> {
    Trail::of(session).end(mark(call))
}

/// What a host says of a call both before and after it, less the contents, which may be long.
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
