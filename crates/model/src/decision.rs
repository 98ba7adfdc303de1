//! What judging a call yields.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::effect::{Discard, Effect, Sink, Target};
use crate::source::{EffectRecord, Span};
use crate::{path, secrets, value};

/// Ordered by strictness, so that merging is `max`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    #[default]
    Pass,
    Auth,
    Block,
}

/// How strictly a rule is enforced, mildest first. A shadow is only recorded; a warning is shown too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Off,
    Shadow,
    Warn,
    Auth,
    Block,
}

impl Level {
    pub fn verdict(self) -> Verdict {
        match self {
            Level::Off | Level::Shadow | Level::Warn => Verdict::Pass,
            Level::Auth => Verdict::Auth,
            Level::Block => Verdict::Block,
        }
    }
}

/// Names a rule.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum RuleId {
    /// Holds its code, such as `work.discard`.
    BuiltIn(&'static str),
    /// A rule from a policy file. Holds its whole code, such as `custom.no-migrations`.
    Custom(String),
}

impl RuleId {
    pub fn as_str(&self) -> &str {
        match self {
            RuleId::BuiltIn(code) => code,
            RuleId::Custom(code) => code,
        }
    }
}

impl fmt::Display for RuleId {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.as_str())
    }
}

/// One thing that a call would lose.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Loss {
    Path(String),
    /// A line of `git stash list`.
    Stash(String),
    /// A short hash and a subject.
    Commit(String),
    Process {
        id: u32,
        command: String,
    },
}

impl Loss {
    pub fn path(&self) -> Option<&str> {
        if let Loss::Path(path) = self { Some(path) } else { None }
    }
}

impl fmt::Display for Loss {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Loss::Path(text) | Loss::Stash(text) | Loss::Commit(text) => out.write_str(text),
            Loss::Process { id, command } => write!(out, "{id} ({command:.60})"),
        }
    }
}

/// One rule's objection. Its texts may hold anything that the call held.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    pub rule: RuleId,
    pub level: Level,
    pub message: String,
    /// What to do instead.
    pub advice: String,
    /// What it is about (a path, a branch, a host), stable enough to key an approval or an exception.
    pub target: String,
    /// All that would be lost. It is empty where that cannot be listed.
    pub losses: Vec<Loss>,
    /// It objects to losing local work, which a saved copy could keep.
    pub loses_work: bool,
    /// The indices, in [`Decision::effects`], of the effects that it objects to.
    pub effects: Vec<usize>,
    /// Where the first of them stands in the call's command.
    pub span: Option<Span>,
    pub release: Release,
}

impl Finding {
    /// Makes a finding that points at no effect, for a refusal that comes from no rule's check.
    pub fn block(code: &'static str, message: impl Into<String>, advice: &str) -> Self {
        Self {
            rule: RuleId::BuiltIn(code),
            level: Level::Block,
            message: message.into(),
            advice: advice.into(),
            target: String::new(),
            losses: Vec::new(),
            loses_work: false,
            effects: Vec::new(),
            span: None,
            release: Release::Person,
        }
    }

    /// Returns whether it asks a person about work that a saved copy could keep.
    pub fn asks_about_work(&self) -> bool {
        self.loses_work && self.level == Level::Auth
    }

    /// Returns whether stashes or commits are among its losses.
    pub fn loses_history(&self) -> bool {
        self.losses.iter().any(|loss| matches!(loss, Loss::Stash(_) | Loss::Commit(_)))
    }
}

/// Who can let an AUTH finding through.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Release {
    #[default]
    Person,
    /// The agent itself, with `shutgate pass`.
    Token,
    /// Nobody is asked, since the advice is a rewrite that does the same job.
    Rewrite,
}

/// What the session should remember of a call once it is let through.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Note {
    Read(String),
    Written(String),
    Secret(String),
}

/// The policy's answer to one call.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Decision {
    /// All that the call would do.
    pub effects: Vec<EffectRecord>,
    /// The objections, strictest first.
    pub findings: Vec<Finding>,
    /// The objections to losing the session's own work. They hold only if no copy of it can be saved.
    pub own_work: Vec<Finding>,
}

impl Decision {
    pub fn verdict(&self) -> Verdict {
        self.findings.iter().map(|finding| finding.level.verdict()).max().unwrap_or_default()
    }

    /// Has the call ask about the session's own work after all, because no copy could be saved.
    pub fn ask_about_own_work(&mut self) {
        self.findings.splice(..0, std::mem::take(&mut self.own_work));
    }

    /// Returns the effects that `finding` objects to.
    pub fn causes<'d>(&'d self, finding: &'d Finding) -> impl Iterator<Item = &'d Effect> {
        finding.effects.iter().filter_map(|&index| self.effects.get(index)).map(|record| &record.effect)
    }

    /// Returns the paths that the effects of `finding` delete.
    pub fn deleted_by<'d>(&'d self, finding: &'d Finding) -> impl Iterator<Item = &'d str> {
        let paths = self.causes(finding).flat_map(|effect| match effect {
            Effect::Delete { target, .. } => target.paths(),
            _ => &[],
        });
        paths.map(String::as_str)
    }

    /// Returns the paths that hold the losses of `finding`. A deleted repository's commits lie in its directory.
    pub fn at_stake<'d>(&'d self, finding: &'d Finding) -> impl Iterator<Item = &'d str> {
        let with_history = finding.loses_history();
        self.deleted_by(finding)
            .filter(move |_| with_history)
            .chain(finding.losses.iter().filter_map(Loss::path))
    }

    /// Returns what the session should remember of the call, once it is let through.
    pub fn notes(&self) -> Vec<Note> {
        let mut notes: Vec<Note> = self.effects.iter().flat_map(|record| notes_on(&record.effect)).collect();
        notes.dedup();
        notes
    }
}

fn notes_on(effect: &Effect) -> impl Iterator<Item = Note> {
    let one = std::slice::from_ref;
    let (note, files): (fn(String) -> Note, &[String]) = match effect {
        Effect::Show(file) => (Note::Read, one(file)),
        Effect::Write { target: Target::Path(file), .. } => (Note::Written, one(file)),
        Effect::Discard { what: Discard::Edits { sweeping: false, paths, .. }, .. } => (Note::Written, paths),
        Effect::Leak { to: Sink::File(file), .. } => (Note::Secret, one(file)),
        _ => (Note::Read, &[]),
    };
    let files = files.iter().filter(|file| value::is_known(file) && !path::is_device(file));
    // `git add` looks for secrets only so deep, but finds any that is noted.
    let is_secret =
        move |file: &&String| matches!(effect, Effect::Write { .. }) && secrets::is_secret_file(file);
    files.clone().cloned().map(note).chain(files.filter(is_secret).cloned().map(Note::Secret))
}
