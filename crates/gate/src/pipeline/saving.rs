//! Between judging and releasing: lets the session's own work go once a copy is saved, and saves a copy
//! of what a person lets go.

use std::io;
use std::time::Duration;

use policy::{Decision, Level, Verdict};
use store::Store;
use sys::net;

use super::record::Ruling;
use super::{Call, Fault};
use crate::judge::Judge;
use crate::machine::Machine;
use crate::switches;
use crate::undo::Plan;

/// In place of the judging clock. Together with the longest wait for a person it is within the host's timeout.
const TIME_TO_SAVE: Duration = Duration::from_secs(60);
const NO_UNDO: &str = "There will be no undo";

/// A call that asks about lost work.
pub struct Saving<'a> {
    store: &'a Store,
    call: &'a Call,
    machine: &'a Machine,
    judge: Judge,
}

impl<'a> Saving<'a> {
    /// `None` for every other call, at no cost.
    pub fn of(
        store: &'a Store,
        call: &'a Call,
        machine: &'a Machine,
        decision: &Decision,
    ) -> Result<Option<Self>, Fault> {
        if decision.verdict() != Verdict::Auth || !decision.findings.iter().any(Plan::concerns) {
            return Ok(None);
        }
        Ok(Some(Self { store, call, machine, judge: Judge::load(store, machine, machine.seat())? }))
    }

    /// The ruling where nobody need be asked. Where no copy can be made, the findings are told so.
    pub fn release_own_work(&self, decision: &mut Decision) -> Option<Ruling> {
        let mut asking = decision.findings.iter().filter(|finding| finding.level == Level::Auth);
        let session = self.machine.session().filter(|_| asking.all(Plan::concerns));
        let saved = self.with_plan(decision, |plan| match session {
            Some(session) if plan.is_own_work(session, &self.judge) => {
                plan.save(&self.call.session).map(Some)
            }
            _ => Ok(None),
        });
        match saved {
            Ok(copy) => {
                let (copy, mut rest) = (copy?, std::mem::take(&mut decision.findings));
                rest.retain(|finding| !Plan::concerns(finding));
                Some(Ruling::new(super::release::unasked(&rest), rest).detail("undo", copy))
            }
            Err(error) => {
                let finding = decision.findings.iter_mut().find(|finding| Plan::concerns(finding))?;
                finding.message += &format!(". {NO_UNDO}: {error}");
                None
            }
        }
    }

    /// Saves a copy if the call will run, or may at the host's own prompt. Whoever allowed the loss has
    /// been promised no undo, so a failure here only goes on record.
    pub fn before(&self, ruling: Ruling, decision: &Decision) -> Ruling {
        if !ruling.may_run() {
            return ruling;
        }
        match self.with_plan(decision, |plan| plan.save(&self.call.session)) {
            Ok(copy) => ruling.detail("undo", copy),
            Err(error) => ruling.detail("no_undo", error.to_string()),
        }
    }

    fn with_plan<T>(&self, decision: &Decision, work: impl FnOnce(Plan) -> io::Result<T>) -> io::Result<T> {
        net::set_clock(TIME_TO_SAVE);
        let plan = Plan::new(self.store, self.machine, &self.judge, &self.call.tool, &decision.findings);
        let done = plan.and_then(work);
        net::set_clock(switches::deadline());
        done
    }
}
