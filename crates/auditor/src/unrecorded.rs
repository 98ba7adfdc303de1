//! Compares hosts' transcripts with the record, to find an agent that runs past the gate.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::{fs, io};

use audit::period::Period;
use audit::{self, Record};
use hosts::transcripts::{self, PastCall};
use jiff::{SignedDuration, Timestamp};
use model::Action;
use store::Store;
use store::text::count;

use super::incident::{Incident, IncidentKind};

/// A host writes a call down just before the hook records it.
const IN_FLIGHT: SignedDuration = SignedDuration::from_secs(10);
/// Some hosts write it down just after.
const LATE_ENTRY: SignedDuration = SignedDuration::from_mins(10);

/// Calls are counted rather than paired, since a host may reword one before the hook sees it.
#[derive(Default)]
struct Tally {
    calls: u64,
    commands: u64,
    seat: String,
}

impl Tally {
    fn add(&mut self, is_command: bool) {
        self.calls += 1;
        self.commands += u64::from(is_command);
    }
}

/// What is on record for each host and session.
#[derive(Default)]
pub struct Sessions(HashMap<(String, String), Tally>);

impl Sessions {
    pub fn add(&mut self, record: &Record, period: Period) {
        let is_early = period.since.is_some_and(|since| since.duration_since(record.time) > LATE_ENTRY);
        if record.outcome.is_some() && !is_early {
            let tally = self.0.entry((record.host.clone(), record.session.clone())).or_default();
            tally.add(matches!(record.call[..], [] | [audit::StoredAction::Shell(_), ..]));
            tally.seat.clone_from(&record.seat);
        }
    }

    pub fn unrecorded(mut self, store: &Store, period: Period) -> io::Result<Vec<Incident>> {
        // A call that waits for a person has no record yet.
        for request in approval::requests::pending(store)?.into_iter().filter(|request| request.is_held()) {
            self.0.entry((request.host, request.session)).or_default().add(true);
        }
        let incident = |((host, session), made): ((String, String), Tally)| {
            // Hosts turn down some calls of other tools before any hook, so only commands must add up.
            let (missing, what, seat) = match self.0.remove(&(host.clone(), session.clone())) {
                None => (made.calls, "call", made.seat),
                Some(recorded) => (made.commands.saturating_sub(recorded.commands), "command", recorded.seat),
            };
            let message = format!("{} with no record in {host} session {session}", count(missing, what));
            (missing > 0).then_some(Incident {
                kind: IncidentKind::UnrecordedCalls,
                seat,
                message,
                count: missing,
                records: vec![],
            })
        };
        Ok(in_transcripts(store, period)?.into_iter().filter_map(incident).collect())
    }
}

fn in_transcripts(store: &Store, period: Period) -> io::Result<BTreeMap<(String, String), Tally>> {
    let is_old =
        |time| Timestamp::try_from(time).is_ok_and(|time| period.since.is_some_and(|since| time < since));
    let mut files = transcripts::of_all_hosts(store.home())?;
    files.retain(|file| !fs::metadata(file).and_then(|metadata| metadata.modified()).is_ok_and(is_old));
    // A forked session begins with a copy of its parent's calls, which count for the older file.
    files.sort_by_cached_key(|file| fs::metadata(file).and_then(|metadata| metadata.created()).ok());
    let (mut sessions, mut earlier_files) = (BTreeMap::<_, Tally>::new(), HashSet::new());
    let now = Timestamp::now();
    for file in files {
        let is_due = |time: &Timestamp| period.contains(*time) && now.duration_since(*time) > IN_FLIGHT;
        let mut calls = transcripts::read(&file, "/")?;
        calls.retain(|past| past.time.as_ref().is_some_and(is_due) && !past.call.actions.is_empty());
        calls.retain(|past| !earlier_files.contains(&(past.time, past.call.tool.clone())));
        for PastCall { host, session, time, start, call } in calls {
            let tally = sessions.entry((host.name().into(), session)).or_default();
            tally.add(matches!(call.actions[..], [Action::Shell { .. }, ..]));
            tally.seat = model::path::name(&start).into();
            earlier_files.insert((time, call.tool));
        }
    }
    Ok(sessions)
}
