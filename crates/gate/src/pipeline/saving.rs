//! Saves a copy of the work that a call would lose, whether it is the session's own or a person lets it go.

use std::io;
use std::time::Duration;

use machine::Machine;
use model::{Finding, Verdict};
use store::Store;
use sys::failsafe;
use undo::Plan;

use super::judging::Judged;
use super::record::Ruling;
use crate::switches;

/// This replaces the judging clock. Together with the longest wait for a person it is within the host's timeout.
const TIME_TO_SAVE: Duration = Duration::from_secs(60);

pub struct Saver<'a> {
    pub store: &'a Store,
    pub machine: &'a Machine,
    pub session: &'a str,
}

impl Saver<'_> {
    /// Saves the session's own work, and returns the copy's id.
    ///
    /// Where no copy can be made, the call asks after all, and whoever is asked is told that there is no undo.
    pub fn before_asking(&self, judged: &mut Judged) -> Option<String> {
        let saved = if !judged.decision.own_work.is_empty() {
            self.with_plan(judged, |plan| plan.save(self.session).map(Some))
        } else if asks_about_work(judged) {
            self.with_plan(judged, |_| Ok(None))
        } else {
            return None;
        };
        saved.unwrap_or_else(|error| {
            judged.decision.ask_about_own_work();
            let finding = judged.decision.findings.iter_mut().find(|finding| finding.asks_about_work())?;
            finding.message += &format!(". There will be no undo: {error}");
            None
        })
    }

    /// Saves a copy if the call will run, or may at the host's own prompt. Whoever allowed the loss has
    /// been promised no undo, so a failure here only goes on record.
    pub fn before_running(&self, ruling: Ruling, judged: &Judged) -> Ruling {
        if !ruling.may_run() || !asks_about_work(judged) {
            return ruling;
        }
        match self.with_plan(judged, |plan| plan.save(self.session)) {
            Ok(copy) => ruling.detail("undo", copy),
            Err(error) => ruling.detail("no_undo", error.to_string()),
        }
    }

    fn with_plan<T>(&self, judged: &Judged, work: impl FnOnce(Plan) -> io::Result<T>) -> io::Result<T> {
        failsafe::set_clock(TIME_TO_SAVE);
        let done = Plan::new(self.store, self.machine, &judged.undo, &judged.decision).and_then(work);
        failsafe::set_clock(switches::deadline());
        done
    }
}

fn asks_about_work(Judged { decision, .. }: &Judged) -> bool {
    decision.verdict() == Verdict::Auth && decision.findings.iter().any(Finding::asks_about_work)
}
