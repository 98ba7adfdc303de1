//! Paid calls: `spend/ledger.jsonl`, one line each, in exact decimals of the owner's one currency.
//!
//! Lines are only ever appended, each in one write, and no cost is negative, so a total can only rise.
//! `spend/totals.json` sums the ledger up to a byte. It only saves reading: whichever of several parallel
//! writers replaces it last, a reader adds the lines that lie beyond it.

use jiff::Timestamp;
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Seek, SeekFrom, Write};
use store::versioned::{self, Versioned};
use store::{Store, files};

use crate::amount::Amount;

const LEDGER: &str = "spend/ledger.jsonl";
const TOTALS: &str = "spend/totals.json";
const VERSION: u32 = 1;
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    pub time: Timestamp,
    pub cost: Amount,
    /// What was paid for.
    pub label: String,
    pub output: Option<Output>,
    pub project: Option<String>,
    pub seat: String,
}

/// What a call gave for its cost, such as 40 images.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Output {
    pub count: Amount,
    pub unit: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Totals {
    /// How much of the ledger is summed.
    bytes: u64,
    pub all: Decimal,
    projects: BTreeMap<String, Decimal>,
}

impl Totals {
    pub fn of_project(&self, project: &str) -> Decimal {
        self.projects.get(project).copied().unwrap_or_default()
    }
}

/// Records a paid call durably, and returns the totals with it.
pub fn add(store: &Store, entry: &Entry) -> io::Result<Totals> {
    let line = serde_json::to_string(&Versioned { v: VERSION, content: entry })?;
    let mut ledger = files::open_to_append(&store.path(LEDGER))?;
    // The leading break keeps a line that a full disk tore from taking this one with it.
    ledger.write_all(format!("\n{line}\n").as_bytes())?;
    ledger.sync_data()?;
    let totals = totals(store)?;
    // The call is on record, and reporting a failure here would get it added twice.
    let _ = versioned::write(&store.path(TOTALS), VERSION, &totals);
    Ok(totals)
}

/// Sums all that was ever spent. It reads only the lines beyond the saved totals.
pub fn totals(store: &Store) -> io::Result<Totals> {
    let saved: Totals = versioned::read_or_default(&store.path(TOTALS), VERSION, 16 << 20)?;
    let Some(ledger) = open(store)? else { return Ok(Totals::default()) };
    let size = ledger.metadata()?.len();
    let mut totals = if saved.bytes <= size { saved } else { Totals::default() };
    totals.bytes = scan(ledger, totals.bytes, |entry| {
        totals.all = totals.all.saturating_add(entry.cost.get());
        if let Some(project) = entry.project {
            let sum = totals.projects.entry(project).or_default();
            *sum = sum.saturating_add(entry.cost.get());
        }
    })?;
    Ok(totals)
}

/// Visits every entry, oldest first.
pub fn each(store: &Store, visit: impl FnMut(Entry)) -> io::Result<()> {
    open(store)?.map_or(Ok(()), |ledger| scan(ledger, 0, visit).map(drop))
}

fn open(store: &Store) -> io::Result<Option<File>> {
    match File::open(store.path(LEDGER)) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        opened => opened.map(Some),
    }
}

/// Visits the whole lines from `offset` on, and returns where they end.
fn scan(mut ledger: File, mut offset: u64, mut visit: impl FnMut(Entry)) -> io::Result<u64> {
    ledger.seek(SeekFrom::Start(offset))?;
    let (mut ledger, mut line) = (BufReader::new(ledger), Vec::new());
    while ledger.read_until(b'\n', &mut line)? > 0 && line.ends_with(b"\n") {
        match serde_json::from_slice(&line) {
            Ok(Versioned { v: VERSION, content }) => visit(content),
            // Blank, or torn, which its writer was told. Anything else must not read as nothing spent.
            Err(_)
                if serde_json::from_slice::<serde::de::IgnoredAny>(line.trim_ascii())
                    .is_err_and(|error| error.is_eof()) => {}
            _ => {
                versioned::check(&line, VERSION)
                    .map_err(|error| files::at(format!("~/.shutgate/{LEDGER}"), &error))?;
                return Err(io::Error::other(format!(
                    "~/.shutgate/{LEDGER} is damaged at byte {offset}: mend or remove that line"
                )));
            }
        }
        offset += line.len() as u64;
        line.clear();
    }
    Ok(offset)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn entry(cost: &str) -> Entry {
        let (time, cost, project) = (Timestamp::now(), cost.parse().unwrap(), Some("/p".into()));
        Entry { time, cost, label: "api".into(), output: None, project, seat: "s".into() }
    }

    #[test]
    fn parallel_writers_sum_exactly_with_or_without_the_saved_totals() {
        let home = tempfile::tempdir().unwrap();
        let store = &Store::in_home(home.path());
        std::thread::scope(|scope| {
            for _ in 0..6 {
                scope.spawn(|| (0..5).for_each(|_| drop(add(store, &entry("0.1")).unwrap())));
            }
        });
        let summed = totals(store).unwrap();
        assert_eq!(
            (summed.all, summed.of_project("/p"), summed.of_project("/q")),
            (3.into(), 3.into(), 0.into())
        );
        std::fs::write(store.path(TOTALS), "garbage").unwrap();
        assert_eq!(totals(store).unwrap(), summed);
    }

    #[test]
    fn a_torn_line_costs_only_itself_and_a_damaged_one_is_an_error() {
        let home = tempfile::tempdir().unwrap();
        let store = &Store::in_home(home.path());
        let mut ledger = files::open_to_append(&store.path(LEDGER)).unwrap();
        ledger.write_all(b"{\"v\":1,\"time\":\"20").unwrap();
        assert_eq!(add(store, &entry("2")).unwrap().all, 2.into());
        ledger.write_all(b"{\"v\":1,\"cost\":\"-2\"}\n").unwrap();
        assert!(totals(store).unwrap_err().to_string().contains("damaged"));
    }
}
