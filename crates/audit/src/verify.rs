//! Checks the chain, in one pass and constant memory.

use std::io;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use store::Store;

use crate::chain::{self, Link};
use crate::read::Snapshot;
use crate::record::{Event, EventKind, VERSION};

/// After this many, problems are only counted.
const MAX_PROBLEMS: usize = 20;

#[derive(Clone, Debug, Default, Serialize)]
pub struct Report {
    pub records: u64,
    /// What the oldest record follows. Its number is above 0 once retention has removed files.
    pub start: Option<Link>,
    pub end: Option<Link>,
    /// In the order of the record.
    pub problems: Vec<Problem>,
    pub problem_count: u64,
    /// Writes that a crash or a full disk left unfinished. They are on record, and no problem.
    pub torn_lines: u64,
}

#[derive(Clone, Debug, Serialize)]
pub struct Problem {
    /// The first record that it concerns.
    pub seq: u64,
    /// A file and a line, where there is one to point at.
    pub place: Option<String>,
    pub message: String,
}

impl Report {
    pub fn is_intact(&self) -> bool {
        self.problem_count == 0
    }

    pub fn add(&mut self, seq: u64, place: Option<String>, message: String) {
        self.problem_count += 1;
        self.problems
            .insert(self.problems.partition_point(|it| it.seq <= seq), Problem { seq, place, message });
        self.problems.truncate(MAX_PROBLEMS);
    }
}

/// Checks this machine's record. `anchors` are links that were kept elsewhere, such as by a collector.
pub fn record(store: &Store, anchors: &[Link]) -> io::Result<Report> {
    let snapshot = Snapshot::take(store)?;
    let head = snapshot.head.clone();
    let mut check = Verifier::new(anchors);
    let mut lines = snapshot.forwards().peekable();
    let mut number = 0;
    while let Some(line) = lines.next() {
        let line = line?;
        number = if line.offset == 0 { 1 } else { number + 1 };
        let is_past_head = |head: &Link| check.report.end.as_ref().map_or(0, |end| end.seq) >= head.seq;
        if !line.is_ended
            && lines.peek().is_none()
            && head.as_ref().is_some_and(is_past_head)
            && !chain::is_intact(&line.bytes)
        {
            // The next call will quote it in a record.
            check.report.torn_lines += 1;
        } else {
            check.line(&line.bytes, || format!("{}:{number}", line.file.display()));
        }
    }
    match (&head, check.report.end.clone()) {
        (Some(head), _) => check.must_reach(head),
        (None, Some(end)) => {
            let message = "the file `head` is missing, so records may have been cut off the end";
            check.report.add(end.seq.saturating_add(1), None, message.into());
        }
        (None, None) => {}
    }
    let pruned = check.pruned_through;
    if let Some(start) = check.report.start.clone().filter(|start| start.seq > pruned) {
        check.report.add(pruned + 1, None, format!("{} missing from the start", span(pruned + 1, start.seq)));
    }
    Ok(check.finish())
}

/// All that checking needs of a line. The rest is covered by its hash.
#[derive(Deserialize)]
struct Chained {
    v: u32,
    seq: u64,
    prev: String,
    hash: String,
    event: Option<Event>,
    #[serde(default)]
    details: Value,
}

/// Takes the lines of a record or a pack in order.
pub struct Verifier<'a> {
    pub report: Report,
    anchors: &'a [Link],
    anchors_seen: Vec<u64>,
    /// The newest record that retention says it removed.
    pruned_through: u64,
    /// The line before was damaged, so the next one's link to it tells nothing new.
    after_damage: bool,
}

impl<'a> Verifier<'a> {
    pub fn new(anchors: &'a [Link]) -> Self {
        Self {
            report: Report::default(),
            anchors,
            anchors_seen: Vec::new(),
            pruned_through: 0,
            after_damage: false,
        }
    }

    pub fn line(&mut self, bytes: &[u8], place: impl Fn() -> String) {
        let expected = self.report.end.as_ref().map_or(1, |end| end.seq.saturating_add(1));
        let parsed = serde_json::from_slice::<Chained>(bytes).ok();
        let Some(line) = parsed.filter(|line| line.v == VERSION && chain::is_intact(bytes)) else {
            let problem = match store::versioned::check(bytes, VERSION) {
                Err(newer) if chain::is_intact(bytes) => {
                    format!("record {expected} cannot be checked: {newer}")
                }
                _ => format!("record {expected} was edited, or a line was put there"),
            };
            self.report.add(expected, Some(place()), problem);
            self.after_damage = true;
            return;
        };
        let (seq, after_damage) = (line.seq, std::mem::take(&mut self.after_damage));
        let problem = match &self.report.end {
            None => {
                let start =
                    Link { seq: seq.saturating_sub(1 + u64::from(after_damage)), hash: line.prev.clone() };
                self.report.start = Some(start);
                None
            }
            Some(_) if seq < expected => Some((seq, format!("record {seq} is out of order or repeated"))),
            Some(_) if after_damage && seq == expected.saturating_add(1) => None,
            Some(_) if seq > expected => {
                Some((expected, format!("{} missing or moved", span(expected, seq - 1))))
            }
            Some(end) if end.hash != line.prev => {
                Some((end.seq, format!("record {} was replaced: record {seq} followed another", end.seq)))
            }
            Some(_) => None,
        };
        if let Some((seq, message)) = problem {
            self.report.add(seq, Some(place()), message);
        }
        match line.event.map(|event| event.kind) {
            Some(EventKind::TornLine) => self.report.torn_lines += 1,
            Some(EventKind::Pruned) => {
                self.pruned_through = line.details["through"].as_u64().unwrap_or_default()
            }
            Some(EventKind::HeadLost) => {
                let message = format!(
                    "the file `head` was lost before record {seq}, so records may have been cut there"
                );
                self.report.add(seq, Some(place()), message);
            }
            _ => {}
        }
        for anchor in self.anchors.iter().filter(|anchor| anchor.seq == seq) {
            self.anchors_seen.push(seq);
            if anchor.hash != line.hash {
                self.report.add(
                    seq,
                    Some(place()),
                    format!("record {seq}, or one before it, differs from the anchor"),
                );
            }
        }
        self.report.records += 1;
        if seq >= expected {
            self.report.end = Some(Link { seq, hash: line.hash });
        }
    }

    /// Reports a problem unless the lines reach `last`, which is known to have been written.
    pub fn must_reach(&mut self, last: &Link) {
        let end = self.report.end.clone().unwrap_or_else(Link::origin);
        let first_missing = end.seq.saturating_add(1 + u64::from(self.after_damage));
        if first_missing <= last.seq {
            self.report.add(
                first_missing,
                None,
                format!("{} cut off the end", span(first_missing, last.seq)),
            );
        } else if end.seq == last.seq && end.hash != last.hash {
            self.report.add(end.seq, None, format!("record {} was replaced", end.seq));
        }
    }

    pub fn finish(mut self) -> Report {
        for anchor in self.anchors.iter().filter(|anchor| !self.anchors_seen.contains(&anchor.seq)) {
            self.report.add(
                anchor.seq,
                None,
                format!("record {}, which the anchor names, is not here", anchor.seq),
            );
        }
        self.report
    }
}

fn span(first: u64, last: u64) -> String {
    if first == last { format!("record {first} is") } else { format!("records {first} to {last} are") }
}
