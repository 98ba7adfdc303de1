//! Events that are no tool call. Their hooks never block; a failure is recorded.

use std::io;

use store::Store;
use store::audit::{EventKind, Record, Severity};
use store::panic::backlog;
use world::World;

use crate::host::{Event, Host};
use crate::machine::Machine;

pub fn observe(store: &Store, host: Host, session: &str, cwd: &str, event: &Event) {
    let failure = |message: String| {
        Record::event(EventKind::LifecycleFailed, Severity::Warning, message).by(host.name(), "", session)
    };
    backlog::note_if_cut_short(store, &failure("a lifecycle hook was cut short".into()).redacted());
    crate::switches::provoke_fault();
    let done = match event {
        Event::Start { .. } => start(store, session, cwd),
        _ => Ok(()),
    };
    if let Err(error) = done {
        backlog::record_or_keep(store, &failure(format!("a lifecycle hook failed: {error}")));
    }
}

fn start(store: &Store, session: &str, cwd: &str) -> io::Result<()> {
    // Asking settles which project the session belongs to, before the agent can move elsewhere.
    Machine::new(store, Some(session).filter(|id| !id.is_empty()), cwd).places();
    store::session::prune(store)
}
