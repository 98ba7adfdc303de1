//! Picks records out: the newest that match, all that match, or those that came after one.

use std::io;

use model::Verdict;
use store::Store;

use crate::describe;
use crate::period::Period;
use crate::read::{Line, Snapshot};
use crate::record::{Outcome, Record};

/// Up to this far behind, reading from the end beats reading a whole file.
const NEAR: u64 = 500;

/// A record, with the line that its hash covers.
pub struct Found {
    pub record: Record,
    pub line: String,
}

/// A record matches when it has one of the values of every list that is not empty.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    pub verdicts: Vec<Verdict>,
    pub outcomes: Vec<Outcome>,
    /// A rule's code, or its family, as `work` is that of `work.discard`.
    pub rules: Vec<String>,
    pub seats: Vec<String>,
    /// The start of an id will do.
    pub sessions: Vec<String>,
    pub hosts: Vec<String>,
    /// An outcome, a kind of fault or a kind of event.
    pub kinds: Vec<String>,
    /// Leaves out plain passes.
    pub notable: bool,
    /// Text in the call or its reasons, in either case.
    pub text: Option<String>,
    pub period: Period,
    /// Only records with a lower number.
    pub before: Option<u64>,
}

impl Filter {
    pub fn within(period: Period) -> Self {
        Self { period, ..Self::default() }
    }

    pub fn matches(&self, record: &Record) -> bool {
        fn any<T>(wanted: &[T], fits: impl Fn(&T) -> bool) -> bool {
            wanted.is_empty() || wanted.iter().any(fits)
        }
        let is_of = |code: &str, rule: &str| {
            code.strip_prefix(rule).is_some_and(|it| it.is_empty() || it.starts_with('.'))
        };
        self.period.contains(record.time)
            && self.before.is_none_or(|before| record.seq < before)
            && !(self.notable && record.outcome == Some(Outcome::Passed))
            && any(&self.verdicts, |verdict| record.verdict == Some(*verdict))
            && any(&self.outcomes, |outcome| record.outcome == Some(*outcome))
            && any(&self.rules, |rule| record.reasons.iter().any(|reason| is_of(&reason.code, rule)))
            && any(&self.seats, |seat| record.seat == *seat)
            && any(&self.sessions, |session| record.session.starts_with(session))
            && any(&self.hosts, |host| record.host == *host)
            && any(&self.kinds, |kind| record.fault.as_ref() == Some(kind) || describe::kind(record) == *kind)
            && self.text.as_ref().is_none_or(|text| mentions(record, &text.to_lowercase()))
    }

    fn narrow(&self, snapshot: Snapshot) -> Snapshot {
        let snapshot = snapshot.up_to(self.before.unwrap_or(u64::MAX));
        match self.period.since {
            Some(since) => snapshot.since(since),
            None => snapshot,
        }
    }

    fn pick(&self, lines: impl Iterator<Item = io::Result<Line>>) -> impl Iterator<Item = io::Result<Found>> {
        parsed(lines).filter(|found| found.as_ref().map_or(true, |found| self.matches(&found.record)))
    }

    pub fn oldest_first(&self, snapshot: Snapshot) -> impl Iterator<Item = io::Result<Found>> {
        self.pick(self.narrow(snapshot).forwards())
    }

    pub fn newest_first(&self, snapshot: Snapshot) -> impl Iterator<Item = io::Result<Found>> {
        self.pick(self.narrow(snapshot).backwards())
    }
}

fn mentions(record: &Record, text: &str) -> bool {
    let subject = describe::subject(record);
    let reasons = record.reasons.iter().flat_map(|reason| [&reason.code, &reason.message]);
    [&subject, &record.seat].into_iter().chain(reasons).any(|field| field.to_lowercase().contains(text))
}

/// Lines that are no record are left to `verify`.
fn parsed(lines: impl Iterator<Item = io::Result<Line>>) -> impl Iterator<Item = io::Result<Found>> {
    let parse = |line: Line| {
        let line = String::from_utf8(line.bytes).ok()?;
        Some(Found { record: serde_json::from_str(&line).ok()?, line })
    };
    lines.filter_map(move |line| line.map(parse).transpose())
}

/// Returns the records after number `seq`, oldest first. It is cheap to ask often.
pub fn after(store: &Store, seq: u64) -> io::Result<Box<dyn Iterator<Item = io::Result<Found>>>> {
    let snapshot = Snapshot::take(store)?;
    let is_new = move |found: &io::Result<Found>| found.as_ref().map_or(true, |found| found.record.seq > seq);
    if snapshot.head.as_ref().is_some_and(|head| head.seq.saturating_sub(seq) <= NEAR) {
        let new: Vec<_> = parsed(snapshot.backwards()).take_while(is_new).collect();
        return Ok(Box::new(new.into_iter().rev()));
    }
    Ok(Box::new(parsed(snapshot.after(seq).forwards()).filter(is_new)))
}

/// Returns the newest `limit` records that match and come after number `seq`, newest first.
pub fn page(snapshot: Snapshot, filter: &Filter, seq: u64, limit: usize) -> io::Result<Vec<Record>> {
    let records = parsed(filter.narrow(snapshot).backwards()).map(|found| Ok(found?.record));
    let new = records.take_while(|record| record.as_ref().map_or(true, |record| record.seq > seq));
    new.filter(|record| record.as_ref().map_or(true, |record| filter.matches(record))).take(limit).collect()
}
