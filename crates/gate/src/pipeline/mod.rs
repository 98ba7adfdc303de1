//! The one way that a call walks: judged, saved and released if it needs to be, remembered, recorded.
//!
//! Each stage is a module. Any of them may end in a `Fault`, which is a refusal. A panic window
//! (`Bypass`) is the only way around them.

mod bypass;
mod fault;
mod judging;
mod record;
mod release;
mod saving;
mod wording;

use audit::{Outcome, Record, backlog};
use machine::Machine;
use model::{Finding, Note, ToolCall, Verdict};
use session::Session;
use store::Store;
use world::Caller;

pub(crate) use self::bypass::Bypass;
pub(crate) use self::fault::{CUT_SHORT, Fault, FaultKind};
pub use self::record::Recorded;
use self::record::Ruling;
use self::release::{Authorizer, Step};
use self::saving::Saver;

#[derive(Clone, Debug)]
pub struct Call {
    pub host: String,
    /// Empty where the host names none.
    pub session: String,
    /// The absolute directory that the agent is in.
    pub cwd: String,
    pub tool: ToolCall,
    pub prompt: Prompt,
    pub caller: Caller,
    /// Which of the hook's entries in the host's settings this came through. There may be several.
    pub registration: Option<String>,
}

/// Whether the host's own prompt would reach a person.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Prompt {
    Nobody,
    /// A person is at the terminal, but has switched prompts off and may have walked away.
    Bypassed,
    /// A person is at the terminal and expects prompts.
    Usual,
}

impl Call {
    fn session(&self) -> Option<&str> {
        Some(self.session.as_str()).filter(|id| !id.is_empty())
    }

    fn machine(&self, store: &Store) -> Machine {
        Machine::new(store, self.session(), &self.cwd).called_by(self.caller)
    }
}

/// Takes one call all the way. It blocks while a person is asked, and holds up no other thread.
pub fn answer(store: &Store, call: &Call) -> Recorded {
    answer_in(store, call, Bypass::find(store).and_then(|bypass| bypass.unless_set_in(store, &call.cwd)))
}

pub(crate) fn answer_in(store: &Store, call: &Call, bypass: Option<Bypass>) -> Recorded {
    if let Some(bypass) = bypass {
        return bypass.let_through(store, call);
    }
    let machine = call.machine(store);
    let draft = draft(&call.host, None).by(&call.host, machine.seat(), &call.session);
    let draft = draft.with_call(&call.tool).redacted();
    backlog::note_if_cut_short(store, &draft);
    let ruling = rule(store, call, &machine, &draft).unwrap_or_else(Ruling::from);
    record::commit(store, draft, ruling)
}

fn rule(store: &Store, call: &Call, machine: &Machine, draft: &Record) -> Result<Ruling, Fault> {
    let mut authorizer = Authorizer::new(store, call, machine.seat(), draft);
    // The world moves on while a person thinks, and then the call is judged again.
    let mut later = None;
    loop {
        let machine = later.as_ref().unwrap_or(machine);
        let mut judged = judging::judge(store, call, machine)?;
        let saver = Saver { store, machine, session: &call.session };
        let copy = saver.before_asking(&mut judged);
        let ruling = match (authorizer.step(&judged)?, copy) {
            (Step::Ruled(ruling), Some(copy)) => ruling.detail("undo", copy),
            (Step::Ruled(ruling), None) => saver.before_running(ruling, &judged),
            (Step::JudgeAgain, _) => {
                later = Some(call.machine(store));
                continue;
            }
        };
        if let Some(session) = machine.session().filter(|_| ruling.may_run()) {
            remember(session, call, &judged.decision.notes())?;
        }
        return Ok(ruling);
    }
}

fn remember(session: &Session, call: &Call, notes: &[Note]) -> Result<(), Fault> {
    // Only the note of a secret makes later verdicts stricter, so only that one may not be lost.
    for note in notes {
        if let Note::Secret(path) = note {
            session.note_secret(path)?;
        }
    }
    let _ = undo::note_call(session, &call.tool, notes);
    Ok(())
}

/// The record of a call that nothing is known about yet, as it would stand if the hook died now.
pub(crate) fn draft(host: &str, bypass: Option<&Bypass>) -> Record {
    bypass
        .map_or_else(|| Record::decision(Verdict::Block, Outcome::FailClosed), Bypass::draft)
        .by(host, "", "")
}

/// Answers a payload that could not be read.
pub(crate) fn unjudged(store: &Store, host: &str, fault: Fault, bypass: Option<Bypass>) -> Recorded {
    settle(store, draft(host, bypass.as_ref()), fault.into(), bypass)
}

/// Answers a change of settings that would take the gate out of a running host.
pub(crate) fn unhooking(
    store: &Store,
    host: &str,
    session: &str,
    reason: String,
    bypass: Option<Bypass>,
) -> Recorded {
    let finding = Finding::block("gate.unhook", reason, "");
    let draft = Record { tool: "ConfigChange".into(), ..draft(host, bypass.as_ref()).by(host, "", session) };
    settle(store, draft, Ruling::new(Outcome::Blocked, vec![finding]), bypass)
}

fn settle(store: &Store, draft: Record, ruling: Ruling, bypass: Option<Bypass>) -> Recorded {
    match bypass {
        Some(bypass) => record::overrule(store, bypass, ruling.as_forecast(draft)),
        None => record::commit(store, draft, ruling),
    }
}
