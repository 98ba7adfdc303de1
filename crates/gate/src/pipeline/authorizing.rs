//! The second stage: turns a decision into a ruling, and finds out who lets an AUTH through.

use approval::asking::{self, LossSizer, Response};
use approval::requests::{self, CallLock, Choice, Concern, Grants, Request};
use approval::tokens;
use audit::{Outcome, Record, backlog};
use jiff::Timestamp;
use model::{Finding, Level, Release, Verdict};
use store::Store;

use super::call::Call;
use super::fault::Fault;
use super::judging::Judged;
use super::record::Ruling;
use super::wording;
use crate::switches;

pub enum Step {
    Ruled(Ruling),
    JudgeAgain,
}

/// Finds out who lets one call through, and remembers what has been asked and answered so far.
pub struct Authorizer<'a> {
    store: &'a Store,
    call: &'a Call,
    seat: &'a str,
    draft: &'a Record,
    /// The latest request that a person allowed, with its answer.
    approved: Option<Request>,
    /// When all asking ends, however often it starts again.
    give_up: Option<Timestamp>,
    /// Keeps another registration of the hook from asking about the same call meanwhile.
    turn: Option<CallLock>,
}

impl<'a> Authorizer<'a> {
    pub fn new(store: &'a Store, call: &'a Call, seat: &'a str, draft: &'a Record) -> Self {
        Self { store, call, seat, draft, approved: None, give_up: None, turn: None }
    }

    pub fn step(&mut self, judged: &Judged) -> Result<Step, Fault> {
        let findings = &judged.decision.findings;
        let outcome = match judged.decision.verdict() {
            Verdict::Auth => return self.release(judged),
            Verdict::Block => Outcome::Blocked,
            Verdict::Pass => unasked(findings),
        };
        Ok(Step::Ruled(Ruling::new(outcome, findings.clone())))
    }

    fn release(&mut self, judged: &Judged) -> Result<Step, Fault> {
        let findings = &judged.decision.findings;
        let ruling = |outcome| Ruling::new(outcome, findings.clone());
        let asking = || findings.iter().filter(|finding| finding.level == Level::Auth);
        if asking().any(|finding| finding.release == Release::Rewrite) {
            return Ok(Step::Ruled(ruling(Outcome::Blocked)));
        }
        if self.had_to_wait_for_turn(&ruling(Outcome::Timeout)) {
            return Ok(Step::JudgeAgain);
        }
        let grants = Grants::of(self.store, &self.call.host, &self.call.session)?;
        let mut scale = LossSizer::default();
        let concern = |finding: &Finding| Concern::new(finding, scale.bytes(&finding.losses));
        let (open, concerns): (Vec<&Finding>, Vec<Concern>) =
            asking().zip(asking().map(concern)).filter(|(_, it)| !grants.cover(it)).unzip();
        // What the session has been granted needs nobody's answer, whatever another hook heard earlier.
        if let Some(ending) =
            self.turn.as_ref().filter(|_| !open.is_empty()).and_then(|turn| turn.take_ending(&concerns))
        {
            return Ok(Step::Ruled(Ruling::repeating(ending, findings.clone())));
        }
        let step = self.seek_release(&open, concerns.clone(), judged)?;
        if let (Step::Ruled(ruling), Some(turn)) = (&step, &self.turn)
            && let Some(ending) = ruling.ending()
        {
            // If this fails, the other hook only asks again.
            let _ = turn.leave_ending(concerns, ending);
        }
        Ok(step)
    }

    fn had_to_wait_for_turn(&mut self, unanswered: &Ruling) -> bool {
        let Call { host, session, tool, registration: Some(registration), .. } = self.call else {
            return false;
        };
        if self.turn.is_some() {
            return false;
        }
        // If this fails, the person is only asked twice.
        let Ok(turn) = CallLock::join(self.store, host, session, tool, registration) else { return false };
        let must_wait = !turn.has_come();
        if must_wait {
            self.holding(unanswered, |give_up| asking::wait_for(&turn, give_up, &switches::asking_limits()));
        }
        self.turn = Some(turn);
        must_wait
    }

    /// Holds the call while `wait` runs. `wait` is given the time at which it must give up.
    fn holding<T>(&mut self, unanswered: &Ruling, wait: impl FnOnce(Timestamp) -> T) -> T {
        let give_up = *self.give_up.get_or_insert_with(|| Timestamp::now() + switches::hold_limit());
        // If the host kills the hook while it waits, the record must say that nobody answered.
        backlog::note_if_cut_short(self.store, &unanswered.written_into(self.draft.clone()).redacted());
        let waited = wait(give_up);
        backlog::note_if_cut_short(self.store, self.draft);
        waited
    }

    /// `open` are the findings that the session has no grant for, and `concerns` say the same to a person.
    fn seek_release(
        &mut self,
        open: &[&Finding],
        concerns: Vec<Concern>,
        judged: &Judged,
    ) -> Result<Step, Fault> {
        let ruling = |outcome| Ruling::new(outcome, judged.decision.findings.clone());
        if self.approved.as_ref().map_or(open.is_empty(), |approved| approved.covers(&concerns)) {
            return Ok(Step::Ruled(self.approval(ruling(Outcome::Approved))));
        }
        if open.iter().all(|finding| finding.release == Release::Token) {
            return Ok(Step::Ruled(self.by_token(open, ruling)?));
        }
        let request = Request::new(&self.call.host, self.seat, &self.call.session, &self.call.tool, concerns);
        if let Some(approved) = requests::take_late_approval(self.store, &request)? {
            let covered = approved.covers(&request.concerns);
            self.approved = Some(approved);
            if covered {
                return Ok(Step::Ruled(self.approval(ruling(Outcome::Approved))));
            }
        }
        if judged.host_prompts {
            return Ok(Step::Ruled(ruling(Outcome::Asked)));
        }
        self.by_person(request, ruling)
    }

    /// Says who approved. Without a request, it was allowed earlier in the session.
    fn approval(&self, ruling: Ruling) -> Ruling {
        match self.approved.as_ref().and_then(|request| Some((&request.id, request.answer.as_ref()?))) {
            Some((id, answer)) => answered(ruling, id, answer),
            None => ruling.detail("choice", Choice::Session.name()),
        }
    }

    fn by_token(&self, open: &[&Finding], ruling: impl Fn(Outcome) -> Ruling) -> Result<Ruling, Fault> {
        let mut codes: Vec<_> = open.iter().map(|finding| finding.rule.as_str()).collect();
        codes.sort_unstable();
        codes.dedup();
        Ok(match tokens::spend(self.store, self.seat, &codes)? {
            Some(spent) => {
                let reasons: Vec<_> = spent.into_iter().map(|token| token.reason).collect();
                ruling(Outcome::PassOnce).detail("reason", reasons.join("; "))
            }
            None => {
                let command = |code: &&str| format!("shutgate pass {} --reason TEXT", wording::quoted(code));
                let commands: Vec<_> = codes.iter().map(command).collect();
                ruling(Outcome::Blocked).closing(format!(
                    "If you do mean it, say why in a call of its own, then try again: {}",
                    commands.join(" && ")
                ))
            }
        })
    }

    fn by_person(&mut self, request: Request, ruling: impl Fn(Outcome) -> Ruling) -> Result<Step, Fault> {
        let store = self.store;
        let (request, heard) = self.holding(&ruling(Outcome::Timeout), |give_up| {
            asking::ask(store, request, give_up, &switches::asking_limits())
        })?;
        let silence = match heard {
            Response::Answer(answer) if answer.choice == Choice::Deny => {
                let denied = ruling(Outcome::Denied).closing("The owner said no. Do not try another way.");
                return Ok(Step::Ruled(answered(denied, &request.id, &answer)));
            }
            Response::Answer(answer) => {
                self.approved = Some(request.answered(answer));
                return Ok(Step::JudgeAgain);
            }
            Response::NobodyToAsk => "Nobody could be asked.",
            Response::Nothing => "Nobody answered.",
        };
        let grown = if self.approved.is_some() { "More is now at stake than was approved. " } else { "" };
        let way = format!("The owner can allow this exact call once: shutgate approve {}", request.id);
        let timeout = ruling(Outcome::Timeout).closing(format!("{grown}{silence} {way}"));
        Ok(Step::Ruled(timeout.detail("request", request.id)))
    }
}

/// Returns the outcome of a call that none of `findings` stops.
fn unasked(findings: &[Finding]) -> Outcome {
    match findings.iter().map(|finding| finding.level).max() {
        Some(Level::Warn) => Outcome::Warned,
        Some(Level::Shadow) => Outcome::Shadow,
        _ => Outcome::Passed,
    }
}

fn answered(ruling: Ruling, id: &str, answer: &requests::Answer) -> Ruling {
    ruling
        .detail("request", id)
        .detail("channel", answer.channel.as_str())
        .detail("choice", answer.choice.name())
}
