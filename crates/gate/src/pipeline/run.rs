//! Takes one call through the stages.

use audit::{Outcome, Record, backlog};
use machine::Machine;
use model::{Finding, Note, Verdict};
use session::Session;
use store::Store;

use super::authorizing::{Authorizer, Step};
use super::bypass::Bypass;
use super::call::Call;
use super::fault::{Fault, FaultKind};
use super::judging;
use super::record::{self, Recorded, Ruling};
use super::saving::Saver;
use crate::switches;

/// Takes one call all the way. It blocks while a person is asked, and holds up no other thread.
pub fn answer(store: &Store, call: &Call) -> Recorded {
    answer_in(store, call, Bypass::find(store).and_then(|bypass| bypass.unless_set_in(store, &call.cwd)))
}

pub(crate) fn answer_in(store: &Store, call: &Call, bypass: Option<Bypass>) -> Recorded {
    if let Some(bypass) = bypass {
        return let_through(store, call, bypass);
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
    // Files may change while a person is asked, so after an answer the call is judged again on a new look.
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
    // Losing the note of a secret would loosen later verdicts, so that is a fault. Losing another only makes them ask.
    for note in notes {
        if let Note::Secret(path) = note {
            session.note_secret(path)?;
        }
    }
    let _ = undo::note_call(session, &call.tool, notes);
    Ok(())
}

/// Returns the record of a call that nothing is known about yet, as it would stand if the hook died now.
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

/// Passes a call in a panic window. Its would-be verdict comes from a child process, so that a crash cannot block it.
fn let_through(store: &Store, call: &Call, bypass: Bypass) -> Recorded {
    let draft = bypass.draft().by(&call.host, "", &call.session).with_call(&call.tool).redacted();
    backlog::note_if_cut_short(store, &draft);
    let forecast = sys::forked::run_forked(switches::forecast_limit(), || {
        let machine = call.machine(store);
        let judged = judging::judge(store, call, &machine);
        let ruling =
            judged.map_or_else(Ruling::from, |it| Ruling::new(Outcome::Passed, it.decision.findings));
        let record = Record { seat: machine.seat().into(), ..ruling.as_forecast(draft.clone()) };
        serde_json::to_vec(&record).unwrap_or_default()
    });
    let record = forecast.and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_else(|| {
        Ruling::from(Fault::new(FaultKind::Crash, "judging this call crashed or hung")).as_forecast(draft)
    });
    record::overrule(store, bypass, record)
}
