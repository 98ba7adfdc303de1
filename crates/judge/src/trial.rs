//! How the rules on trial (at `shadow` or `warn`) have done, and whether they can be promoted.

use std::collections::{BTreeMap, HashMap, HashSet};

use anyhow::{Context, ensure};
use audit::{EventKind, Record, Severity};
use jiff::{SignedDuration, Timestamp};
use machine::Machine;
use model::Level;
use policy::config::Layers;
use store::Store;

use crate::judge::Judge;
use crate::text::PolicyText;
use crate::{policies, sources};

const QUIET_ENOUGH: SignedDuration = SignedDuration::from_hours(48);

/// What the record says of one seat.
#[derive(Default)]
struct Seat {
    /// The directory of its latest call, which says what project it works in.
    cwd: String,
    calls: Vec<Timestamp>,
    /// By rule: the number and the time of each record that it flagged while on trial.
    hits: HashMap<String, Vec<(u64, Timestamp)>>,
}

/// How one rule has done on one seat.
#[derive(serde::Serialize)]
pub struct Row {
    pub rule: String,
    pub seat: String,
    pub level: Level,
    pub hits: usize,
    pub false_alarms: usize,
    /// How long the rule has been watching this seat's calls without a hit.
    pub quiet_hours: i64,
    pub can_be_promoted: bool,
}

fn is_on_trial(level: Level) -> bool {
    matches!(level, Level::Shadow | Level::Warn)
}

/// Reads the whole record, and gives a row for each rule on trial and each seat, sorted by rule.
pub fn readout(store: &Store) -> anyhow::Result<Vec<Row>> {
    let (mut seats, mut false_alarms) = (BTreeMap::<String, Seat>::new(), HashSet::new());
    for record in audit::forwards(store)? {
        let record = record?;
        if record.is_event(EventKind::FalseAlarm) {
            false_alarms.extend(record.details.get("record").and_then(serde_json::Value::as_u64));
        } else if record.verdict.is_some() && !record.cwd.is_empty() {
            let seat = seats.entry(record.seat).or_default();
            seat.cwd = record.cwd;
            seat.calls.push(record.time);
            let codes: HashSet<_> = record
                .reasons
                .into_iter()
                .filter(|reason| is_on_trial(reason.level))
                .map(|reason| reason.code)
                .collect();
            codes
                .into_iter()
                .for_each(|code| seat.hits.entry(code).or_default().push((record.seq, record.time)));
        }
    }
    let mut rows = Vec::new();
    for (name, seat) in &seats {
        rows.extend(seat.rows(store, name, &false_alarms)?);
    }
    rows.sort_by(|a, b| a.rule.cmp(&b.rule));
    Ok(rows)
}

impl Seat {
    fn rows(&self, store: &Store, name: &str, false_alarms: &HashSet<u64>) -> anyhow::Result<Vec<Row>> {
        let machine = Machine::new(store, None, &self.cwd);
        let layers = sources::load(store, machine.places().project.as_deref())?;
        let judge = Judge::under(&layers, &machine, name);
        let past = past_policies(store, &machine, &layers, name)?;
        let row = |rule: String| {
            let level = judge
                .in_force()
                .level_of(&rule)
                .map(|(level, _)| level)
                .filter(|&level| is_on_trial(level))?;
            let hits = self.hits.get(&rule).map_or(&[][..], Vec::as_slice);
            let had_it = |(_, judge): &&(Timestamp, Judge)| {
                judge.in_force().level_of(&rule).is_some_and(|(level, _)| is_on_trial(level))
            };
            let on_trial_since = past.iter().take_while(had_it).map(|(since, _)| *since).min()?;
            let quiet_since = hits
                .iter()
                .map(|hit| hit.1)
                .chain([on_trial_since])
                .chain(self.calls.first().copied())
                .max()?;
            let quiet = Timestamp::now().duration_since(quiet_since);
            Some(Row {
                seat: name.into(),
                level,
                hits: hits.len(),
                false_alarms: hits.iter().filter(|hit| false_alarms.contains(&hit.0)).count(),
                quiet_hours: quiet.as_hours().max(0),
                // A seat that made no call has shown nothing.
                can_be_promoted: quiet >= QUIET_ENOUGH
                    && self.calls.last().is_some_and(|last| *last > quiet_since),
                rule,
            })
        };
        Ok(sources::rule_codes(&layers).into_iter().filter_map(row).collect())
    }
}

/// The policy as it is and as it was, newest first, each with a time since when it is known to have held.
fn past_policies(
    store: &Store,
    machine: &Machine,
    layers: &Layers,
    seat: &str,
) -> anyhow::Result<Vec<(Timestamp, Judge)>> {
    let changed = |file: &std::path::Path| Timestamp::try_from(file.metadata().ok()?.modified().ok()?).ok();
    let projects_file = machine.places().project.as_deref().map(policies::project_file);
    let others = changed(sources::FLOOR.as_ref())
        .max(projects_file.and_then(|file| changed(&file)))
        .unwrap_or_default();
    let history = policies::history(store)?;
    let owners = changed(&policies::owner_file(store)).max(history.last().map(|change| change.time));
    let mut past = vec![(others.max(owners.unwrap_or_default()), Judge::under(layers, machine, seat))];
    for change in history.iter().rev() {
        let Ok(PolicyText { layer, .. }) = PolicyText::copy(store, Some(&change.hash)) else { break };
        let layers = Layers { approved: layer.clone(), edited: layer, ..layers.clone() };
        past.push((others.max(change.time), Judge::under(&layers, machine, seat)));
    }
    Ok(past)
}

/// Puts on record that the call in record `number` should not have been flagged.
pub fn mark_false_alarm(store: &Store, number: u64, reason: Option<String>) -> anyhow::Result<()> {
    let record = audit::backwards(store)?
        .flatten()
        .find(|record| record.seq <= number)
        .filter(|record| record.seq == number);
    let record =
        record.with_context(|| format!("there is no record {number}. `shutgate log` shows their numbers"))?;
    ensure!(!record.reasons.is_empty(), "no rule flagged record {number}");
    let message = reason.unwrap_or_else(|| format!("record {number} was a false alarm"));
    audit::append(
        store,
        &Record::event(EventKind::FalseAlarm, Severity::Info, message).with_detail("record", number),
    )?;
    Ok(())
}
