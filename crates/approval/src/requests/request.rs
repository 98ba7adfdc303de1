//! What a person is asked, and what they answer.

use std::collections::{HashMap, HashSet};

use jiff::Timestamp;
use model::{Action, Finding, ToolCall};
use rustix::process::{Pid, test_kill_process};
use serde::{Deserialize, Serialize};
use store::hash::sha256;

use super::storage::VERSION;

/// A call that needs a person. Its texts hold no known secret, but the agent wrote them: show
/// them through [`store::text`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Request {
    #[serde(rename = "v")]
    pub(super) version: u32,
    /// A few hex digits, short enough to type.
    pub id: String,
    pub time: Timestamp,
    pub host: String,
    pub seat: String,
    pub session: String,
    pub cwd: String,
    /// The whole command, or a line for each thing that another tool would do.
    pub call: String,
    pub concerns: Vec<Concern>,
    pub answer: Option<Answer>,
    /// Names the exact call: its host, session, directory and text, secrets and file contents included.
    pub(super) key: String,
    pub(super) hold: Option<Hold>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Hold {
    process: i32,
    until: Timestamp,
}

/// One reason to ask.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Concern {
    pub code: String,
    pub message: String,
    pub target: String,
    pub losses: Vec<String>,
    /// How much the files among the losses hold, in units that only serve to notice growth.
    #[serde(rename = "weight")]
    size: u64,
    /// Names the rule and the target. Two targets may read alike once they are redacted.
    pub(super) key: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Answer {
    pub choice: Choice,
    pub channel: String,
    pub time: Timestamp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Choice {
    /// This exact call.
    Once,
    /// These rules on these targets, for the rest of the agent's session.
    Session,
    Deny,
}

impl Choice {
    pub fn name(self) -> &'static str {
        match self {
            Choice::Once => "once",
            Choice::Session => "session",
            Choice::Deny => "deny",
        }
    }

    pub fn in_words(self) -> &'static str {
        match self {
            Choice::Once => "allowed once",
            Choice::Session => "allowed for the session",
            Choice::Deny => "denied",
        }
    }
}

impl Request {
    pub fn new(host: &str, seat: &str, session: &str, call: &ToolCall, concerns: Vec<Concern>) -> Self {
        let lines: Vec<_> = call.actions.iter().map(|action| describe(&call.tool, action)).collect();
        Self {
            version: VERSION,
            id: String::new(),
            time: Timestamp::now(),
            host: host.into(),
            seat: seat.into(),
            session: session.into(),
            cwd: call.cwd.clone(),
            call: if lines.is_empty() { call.tool.clone() } else { lines.join("\n") },
            concerns,
            answer: None,
            key: fingerprint(&(host, session, call)),
            hold: None,
        }
    }

    /// Says that this process waits for the answer.
    pub fn held_until(self, until: Timestamp) -> Self {
        Self { hold: Some(Hold { process: std::process::id().cast_signed(), until }), ..self }
    }

    /// Returns whether the agent is still waiting. If not, it has been refused and must try again once approved.
    pub fn is_held(&self) -> bool {
        let lives =
            |process: i32| Pid::from_raw(process.max(0)).is_some_and(|id| test_kill_process(id).is_ok());
        self.hold.is_some_and(|hold| Timestamp::now() < hold.until && lives(hold.process))
    }

    pub fn answered(self, answer: Answer) -> Self {
        Self { answer: Some(answer), ..self }
    }

    /// Returns whether a person who has read this request has been told all that `concerns` say.
    pub fn covers(&self, concerns: &[Concern]) -> bool {
        covers(&self.concerns, concerns)
    }
}

/// Returns whether each of `concerns` is within one of `told`. It takes linear time, since a call may have tens of
/// thousands of concerns or losses.
pub(super) fn covers(told: &[Concern], concerns: &[Concern]) -> bool {
    let unchanged: HashSet<_> = told.iter().collect();
    let losses: Vec<HashSet<_>> = told.iter().map(|concern| concern.losses.iter().collect()).collect();
    // Each told concern is listed under its key alone, and under its key with each of its losses.
    let mut index = HashMap::<_, Vec<_>>::new();
    for (concern, losses) in told.iter().zip(&losses) {
        for loss in losses.iter().copied().map(Some).chain([None]) {
            index.entry((&concern.key, loss)).or_default().push((concern, losses));
        }
    }
    concerns.iter().all(|now| {
        let mut candidates = index.get(&(&now.key, now.losses.first())).into_iter().flatten();
        unchanged.contains(now) || candidates.any(|(earlier, losses)| now.is_within(earlier, losses))
    })
}

impl Concern {
    fn is_within(&self, earlier: &Concern, earlier_losses: &HashSet<&String>) -> bool {
        // A message may change because there is less to list. After any other change the person is asked again.
        self.losses.iter().all(|loss| earlier_losses.contains(loss))
            && self.size <= earlier.size
            && (self.message == earlier.message || self.losses.len() < earlier.losses.len())
    }

    pub fn new(finding: &Finding, size: u64) -> Self {
        let shown = |text: &String| redact::secrets(text).into_owned();
        Self {
            code: finding.rule.to_string(),
            message: shown(&finding.message),
            target: shown(&finding.target),
            losses: finding.losses.iter().map(|loss| shown(&loss.to_string())).collect(),
            size,
            key: fingerprint(&(finding.rule.as_str(), &finding.target)),
        }
    }
}

/// Hashes a value. `Debug` quotes and escapes every text, so different values never read alike.
pub(super) fn fingerprint(value: &impl std::fmt::Debug) -> String {
    sha256(format!("{value:?}"))
}

/// Words an action for a person, without secrets. Where the record's wording will not do, it has its own.
fn describe(tool: &str, action: &Action) -> String {
    let line = match action {
        Action::Shell { command } => return redact::secrets_in_command(command).into(),
        Action::Search { path, .. } => format!("search {path}"),
        Action::Delegate { brief } => format!("hand to another agent: {brief}"),
        Action::Other { input, .. } => {
            let mut input = input.clone();
            redact::json(&mut input);
            format!("{tool} {input}")
        }
        _ => audit::StoredAction::from(action).to_string(),
    };
    redact::secrets(&line).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn concern(key: &str, size: u64, losses: impl IntoIterator<Item = usize>) -> Concern {
        let losses = losses.into_iter().map(|number| format!("/p/{number}")).collect();
        let (code, message, target) = Default::default();
        Concern { code, message, target, losses, size, key: key.into() }
    }

    #[test]
    fn an_approval_of_many_losses_covers_fewer_and_no_more() {
        let told = [concern("a", 9, 0..20_000)];
        let each: Vec<_> = (0..20_000).map(|number| concern("a", 1, [number])).collect();
        assert!(covers(&told, &told) && covers(&told, &each));
        for more in [concern("a", 9, 0..20_001), concern("a", 10, [0]), concern("b", 1, [0])] {
            assert!(!covers(&told, &[more]));
        }
    }

    #[test]
    fn an_approval_of_many_concerns_covers_each_of_them_only() {
        let all = |size| (0..20_000).map(|number| concern("a", size, [number])).collect::<Vec<_>>();
        assert!(covers(&all(2), &all(1)));
        assert!(!covers(&all(2), &all(3)) && !covers(&all(2), &[concern("a", 1, [0, 1])]));
    }
}
