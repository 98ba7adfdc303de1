//! What a person is asked, and what they answer.

use std::collections::{HashMap, HashSet};

use jiff::Timestamp;
use model::{Action, Finding, ToolCall};
use rustix::process::{Pid, test_kill_process};
use serde::{Deserialize, Serialize};
use store::hash::sha256;

/// Its texts hold no known secret but are otherwise the agent's: show them through [`store::text`].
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
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Concern {
    pub code: String,
    pub message: String,
    pub target: String,
    pub losses: Vec<String>,
    /// How much the files among the losses hold, in units that only serve to notice growth.
    weight: u64,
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
            version: super::VERSION,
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

    /// Whether the agent is still waiting. If not, it has been refused and must try again once approved.
    pub fn is_held(&self) -> bool {
        let lives =
            |process: i32| Pid::from_raw(process.max(0)).is_some_and(|id| test_kill_process(id).is_ok());
        self.hold.is_some_and(|hold| Timestamp::now() < hold.until && lives(hold.process))
    }

    pub fn answered(self, answer: Answer) -> Self {
        Self { answer: Some(answer), ..self }
    }

    /// Whether a person who has read this request has been told all that `concerns` say.
    pub fn covers(&self, concerns: &[Concern]) -> bool {
        covers(&self.concerns, concerns)
    }
}

pub(super) fn covers(told: &[Concern], concerns: &[Concern]) -> bool {
    let mut shown = HashMap::<_, Vec<_>>::new();
    told.iter().for_each(|concern| shown.entry(&concern.key).or_default().push(concern));
    concerns.iter().all(|now| shown.get(&now.key).into_iter().flatten().any(|then| now.is_within(then)))
}

impl Concern {
    fn is_within(&self, earlier: &Concern) -> bool {
        let known: HashSet<_> = earlier.losses.iter().collect();
        // A message may change because there is less to list. Any other change is news.
        self.losses.iter().all(|loss| known.contains(loss))
            && self.weight <= earlier.weight
            && (self.message == earlier.message || self.losses.len() < earlier.losses.len())
    }

    pub fn new(finding: &Finding, weight: u64) -> Self {
        let shown = |text: &String| redact::secrets(text).into_owned();
        Self {
            code: finding.rule.to_string(),
            message: shown(&finding.message),
            target: shown(&finding.target),
            losses: finding.losses.iter().map(|loss| shown(&loss.to_string())).collect(),
            weight,
            key: fingerprint(&(finding.rule.as_str(), &finding.target)),
        }
    }
}

/// `Debug` quotes and escapes every text, so different values never read alike.
pub(super) fn fingerprint(value: &impl std::fmt::Debug) -> String {
    sha256(format!("{value:?}"))
}

fn describe(tool: &str, action: &Action) -> String {
    let line = match action {
        Action::Shell { command } => return redact::secrets_in_command(command).into(),
        Action::Read { path } => format!("read {path}"),
        Action::Search { path, .. } => format!("search {path}"),
        Action::List { path } => format!("list {path}"),
        Action::Write { path, content } => format!("write {path} ({} bytes)", content.len()),
        Action::Edit { path, .. } => format!("edit {path}"),
        Action::Delete { path } => format!("delete {path}"),
        Action::Move { from, to } => format!("move {from} to {to}"),
        Action::Fetch { url } => format!("fetch {url}"),
        Action::Delegate { brief } => format!("hand to another agent: {brief}"),
        Action::Other { input, .. } => {
            let mut input = input.clone();
            redact::json(&mut input);
            format!("{tool} {input}")
        }
    };
    redact::secrets(&line).into()
}
