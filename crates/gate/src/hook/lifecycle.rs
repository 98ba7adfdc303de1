//! Events that are no tool call. Their hooks never block; a failure is recorded.

use std::io;

use audit::{EventKind, Record, Severity, backlog};
use hosts::{Event, Payload, Source};
use machine::Machine;
use store::Store;

use crate::context::Context;

/// Returns what the model should be told, if anything.
pub fn observe(store: &Store, payload: &Payload, part: Option<usize>) -> String {
    let failure = |message: String| {
        let record = Record::event(EventKind::LifecycleFailed, Severity::Warning, message);
        record.by(payload.sender.name(), "", &payload.session)
    };
    backlog::note_if_cut_short(store, &failure("a lifecycle hook was cut short".into()).redacted());
    crate::switches::provoke_fault();
    let report = |done: io::Result<()>| {
        if let Err(error) = done {
            backlog::record_or_keep(store, &failure(format!("a lifecycle hook failed: {error}")));
        }
    };
    let machine =
        Machine::new(store, Some(payload.session.as_str()).filter(|id| !id.is_empty()), &payload.cwd);
    let Some(session) = machine.session() else { return String::new() };
    // Asking settles which project the session belongs to, before the agent can move elsewhere.
    machine.places();
    let context = Context { store, payload, machine: &machine, session };
    let mut said = String::new();
    let mut say = |text: io::Result<String>| report(text.map(|text| said = text));
    match (&payload.event, part) {
        (Event::Start { source: Source::Compaction }, Some(part)) => say(Ok(context.handed_back(part))),
        (_, Some(_)) => {}
        (Event::Start { source }, _) => {
            report(undo::note_start(session, &machine));
            report(session::prune(store));
            report(context.settings().map_or(Ok(()), |settings| undo::prune(store, &settings.undo)));
            say(context.start(*source));
        }
        (Event::AfterTool | Event::Prompt, _) => {
            report(payload.notice.ended.as_ref().map_or(Ok(()), |call| undo::note_end(session, call)));
            say(context.meter());
        }
        _ if payload.notice.name == "SubagentStart" => {
            say(Ok(context.settings().unwrap_or_default().brief.add.join("\n")))
        }
        // A subagent's window is its own.
        _ if payload.notice.subagent => {}
        (Event::BeforeCompaction, _) => report(context.checkpoint()),
        (Event::AfterCompaction { summary }, _) => report(context.save_summary(summary.as_deref())),
        (Event::End, _) => report(context.save_digest()),
        _ => {}
    }
    said
}
