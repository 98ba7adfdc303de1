//! The numbers behind the charts. They are kept, and only new records are added to them.

use std::collections::HashMap;

use audit::period::Period;
use audit::search::{self, Filter};
use audit::stats::Stats;
use audit::{Record, Snapshot};
use jiff::Timestamp;
use model::Verdict;
use serde::Serialize;
use serde_json::{Value, json};
use store::Store;

use crate::refusal::Refusal;

/// A name, the seconds in one bar, and the number of bars.
const RANGES: [(&str, i64, usize); 3] = [("hour", 60, 60), ("day", 1800, 48), ("week", 3 * 3600, 56)];

#[derive(Default)]
pub struct Cache(HashMap<&'static str, Chart>);

struct Chart {
    since: Timestamp,
    bar_seconds: i64,
    bars: Vec<Bar>,
    stats: Stats,
    /// The newest record that has been counted.
    seen: u64,
}

#[derive(Clone, Default, Serialize)]
struct Bar {
    pass: u64,
    auth: u64,
    block: u64,
}

impl Cache {
    pub fn get(&mut self, store: &Store, range: &str) -> Result<Value, Refusal> {
        let range = RANGES.into_iter().find(|(name, ..)| *name == range);
        let (name, bar_seconds, bars) =
            range.ok_or_else(|| Refusal(400, "range: write hour, day or week".into()))?;
        let first_bar = Timestamp::now().as_second() / bar_seconds + 1 - bars as i64;
        let since = Timestamp::from_second(first_bar * bar_seconds).map_err(std::io::Error::other)?;
        let mut chart = match self.0.remove(name).filter(|chart| chart.since == since) {
            Some(chart) => chart,
            None => Chart::gather(store, since, bar_seconds, bars)?,
        };
        for found in search::after(store, chart.seen)? {
            chart.add(&found?.record);
        }
        let mut answer = chart.stats.to_json();
        (answer["since"], answer["bar_seconds"], answer["bars"]) =
            (json!(since), json!(bar_seconds), json!(chart.bars));
        self.0.insert(name, chart);
        Ok(answer)
    }
}

impl Chart {
    fn gather(store: &Store, since: Timestamp, bar_seconds: i64, bars: usize) -> std::io::Result<Self> {
        let snapshot = Snapshot::take(store)?;
        let seen = snapshot.head.as_ref().map_or(0, |head| head.seq);
        let mut chart =
            Self { since, bar_seconds, bars: vec![Bar::default(); bars], stats: Stats::default(), seen };
        for found in Filter::within(Period { since: Some(since), until: None }).oldest_first(snapshot) {
            chart.add(&found?.record);
        }
        Ok(chart)
    }

    fn add(&mut self, record: &Record) {
        self.seen = self.seen.max(record.seq);
        let index = (record.time.as_second() - self.since.as_second()).div_euclid(self.bar_seconds);
        let Some(bar) = usize::try_from(index).ok().and_then(|index| self.bars.get_mut(index)) else {
            return;
        };
        match record.verdict.filter(|_| !record.is_probe()) {
            Some(Verdict::Pass) => bar.pass += 1,
            Some(Verdict::Auth) => bar.auth += 1,
            Some(Verdict::Block) => bar.block += 1,
            None => {}
        }
        self.stats.add(record);
    }
}
