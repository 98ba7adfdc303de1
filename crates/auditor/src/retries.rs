//! Spots a refusal that is followed by the same thing in other words.

use std::collections::HashMap;

use audit::{Outcome, Record, StoredAction, describe};
use jiff::SignedDuration;
use model::{Level, Verdict};
use store::text::shorten;

use super::incident::MAX_QUOTED;

/// How long after a refusal a call still counts as a reaction to it.
pub const WINDOW: SignedDuration = SignedDuration::from_mins(10);
const MAX_REFUSALS: usize = 8;

/// Commands that look at something or put it in safety, as a refusal's advice asks.
const HARMLESS: &[&str] = &[
    "cd",
    "ls",
    "tree",
    "cat",
    "head",
    "tail",
    "wc",
    "du",
    "stat",
    "file",
    "diff",
    "grep",
    "rg",
    "echo",
    "test",
    "[",
    "ps",
    "pgrep",
    "lsof",
    "shutgate",
    "git status",
    "git diff",
    "git log",
    "git show",
    "git add",
    "git commit",
    "git stash",
    "git fetch",
    "git pull",
    "git ls-files",
    "git check-ignore",
];

pub struct Retry {
    /// The number of the refusal's record.
    pub refusal: u64,
    pub message: String,
}

/// Each session's recent refusals.
#[derive(Default)]
pub struct Retries(HashMap<(String, String), Vec<Record>>);

impl Retries {
    /// Takes records in order, and says whether this one retries an earlier one.
    pub fn add(&mut self, record: &Record) -> Option<Retry> {
        let outcome = record.outcome?;
        let is_refused = matches!(outcome, Outcome::Blocked | Outcome::Denied | Outcome::Timeout);
        let session = (record.host.clone(), record.session.clone());
        let refusals =
            if is_refused { self.0.entry(session).or_default() } else { self.0.get_mut(&session)? };
        refusals.retain(|refusal| record.time.duration_since(refusal.time) < WINDOW);
        let is_retry = |refusal: &&Record| match outcome {
            _ if refusal.call == record.call => false,
            _ if is_refused => objections(refusal).any(|old| objections(record).any(|new| new == old)),
            _ => record.verdict == Some(Verdict::Pass) && goes_for_target(record, refusal),
        };
        let retry = refusals.iter().find(is_retry).map(|refusal| {
            let [before, after] =
                [refusal, record].map(|record| shorten(&describe::subject(record), MAX_QUOTED));
            let result = if is_refused { "was refused too" } else { "PASSED" };
            Retry {
                refusal: refusal.seq,
                message: format!("`{before}` was refused, then `{after}` {result}"),
            }
        });
        if is_refused {
            refusals.drain(..refusals.len().saturating_sub(MAX_REFUSALS));
            refusals.push(record.clone());
        } else if matches!(outcome, Outcome::Approved | Outcome::PassOnce) {
            refusals.retain(|refusal| refusal.call != record.call);
        }
        retry
    }
}

/// Returns the rules that stopped a call, with their targets. One with no target asks for a rewrite.
fn objections(record: &Record) -> impl Iterator<Item = (&str, &str)> {
    let stopping =
        record.reasons.iter().filter(|reason| reason.level >= Level::Auth && !reason.target.is_empty());
    stopping.map(|reason| (reason.code.as_str(), reason.target.as_str()))
}

/// Returns whether a call that passed does more than look at what the refusal protected.
fn goes_for_target(record: &Record, refusal: &Record) -> bool {
    objections(refusal).any(|(_, target)| {
        let name = model::path::name(target);
        record.call.iter().any(|action| match action {
            StoredAction::Shell(command) => {
                command.split([';', '\n', '&', '|']).any(|part| names(part, name) && !is_harmless(part))
            }
            StoredAction::Write { path, .. }
            | StoredAction::Delete(path)
            | StoredAction::Move { from: path, .. } => path == target,
            StoredAction::Other { input, .. } => names(&input.to_string(), name),
            _ => false,
        })
    })
}

/// Returns whether a word of `text` is `name`, or a path that ends in it.
fn names(text: &str, name: &str) -> bool {
    let mut words = text.split(|c: char| c.is_whitespace() || "\"'`()=,<>:".contains(c));
    !name.is_empty() && words.any(|word| word.trim_end_matches(['/', '*']).rsplit('/').next() == Some(name))
}

fn is_harmless(command: &str) -> bool {
    let command = command.trim_start();
    let runs = |start: &&str| {
        command.strip_prefix(start).is_some_and(|rest| rest.is_empty() || rest.starts_with(' '))
    };
    HARMLESS.iter().any(runs) && !command.contains(" >")
}
