//! `spend`: the ledger of paid calls.

use std::collections::BTreeMap;
use std::io::{Write, stdout};
use std::process::ExitCode;

use audit::period::{Period, parse_end, parse_time};
use jiff::Timestamp;
use judge::Judge;
use keeper::jobs::plan;
use rust_decimal::Decimal;
use serde_json::json;
use spend::{self, Amount, Entry, Output};
use store::Store;
use store::text::visible;

use crate::terminal::table;

const MAX_LABEL_SIZE: usize = 200;

#[derive(clap::Subcommand)]
pub enum Spend {
    /// Record a paid call. Nothing takes it off again
    Add(Add),
    /// Show what was spent on what, and the cost per unit of output
    Report(Report),
}

impl Spend {
    pub fn run(self, store: &Store) -> anyhow::Result<ExitCode> {
        match self {
            Spend::Add(add) => add.run(store),
            Spend::Report(report) => report.run(store),
        }?;
        Ok(ExitCode::SUCCESS)
    }
}

#[derive(clap::Args)]
pub struct Add {
    /// What it cost, such as 0.25
    #[arg(allow_negative_numbers = true)]
    cost: Amount,
    /// What it was for
    #[arg(long, value_name = "TEXT", default_value = "other")]
    label: String,
    /// How much output it gave
    #[arg(long, value_name = "N")]
    units: Option<Amount>,
    /// What the output is counted in, such as image or token [default: unit]
    #[arg(long, value_name = "NAME", requires = "units")]
    unit: Option<String>,
}

impl Add {
    fn run(self, store: &Store) -> anyhow::Result<()> {
        let kept = |mut text: String| {
            redact::in_place(&mut text, MAX_LABEL_SIZE);
            text
        };
        let machine = plan::machine(store)?;
        let entry = Entry {
            time: Timestamp::now(),
            cost: self.cost,
            label: kept(self.label),
            output: self.units.map(|count| Output { count, unit: kept(self.unit.unwrap_or("unit".into())) }),
            project: machine.places().project.clone(),
            seat: machine.seat().into(),
        };
        let totals = spend::add(store, &entry)?;
        Ok(writeln!(stdout(), "Added {}. Spent in all: {}.", money(entry.cost.get()), money(totals.all))?)
    }
}

#[derive(clap::Args)]
pub struct Report {
    /// From this time on: 90m, 3d, today, 2026-05-01 or 2026-05-01T14:30
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    since: Option<Timestamp>,
    /// Up to this time; a day counts to its end
    #[arg(long, value_name = "TIME", value_parser = parse_end)]
    until: Option<Timestamp>,
    /// One JSON object, with amounts as strings
    #[arg(long)]
    json: bool,
}

/// The calls of one label and unit.
#[derive(Default)]
struct Sum {
    calls: u64,
    cost: Decimal,
    units: Decimal,
}

impl Sum {
    fn per_unit(&self) -> Option<String> {
        Some(money(self.cost.checked_div(self.units)?.round_sf(6)?))
    }
}

impl Report {
    fn run(self, store: &Store) -> anyhow::Result<()> {
        let period = Period::new(self.since, self.until)?;
        let mut sums = BTreeMap::<(String, Option<String>), Sum>::new();
        spend::each(store, |entry| {
            if period.contains(entry.time) {
                let (units, unit) = entry.output.map(|output| (output.count.get(), output.unit)).unzip();
                let sum = sums.entry((entry.label, unit)).or_default();
                sum.calls += 1;
                sum.cost = sum.cost.saturating_add(entry.cost.get());
                sum.units = sum.units.saturating_add(units.unwrap_or_default());
            }
        })?;
        let total = money(sums.values().map(|sum| sum.cost).fold(Decimal::ZERO, Decimal::saturating_add));
        let limit = limit_and_rest(store)?;
        if self.json {
            let (limit, left) = limit.unzip();
            let row = |((label, unit), sum): (&(String, Option<String>), &Sum)| {
                json!({"label": label, "calls": sum.calls, "cost": money(sum.cost), "unit": unit,
                       "units": sum.units.normalize(), "per_unit": sum.per_unit()})
            };
            let rows: Vec<_> = sums.iter().map(row).collect();
            return Ok(writeln!(
                stdout(),
                "{}",
                json!({"total": total, "limit": limit, "left": left, "rows": rows})
            )?);
        }
        let row = |((label, unit), sum): (&(String, Option<String>), &Sum)| {
            let output = unit.as_ref().map(|unit| format!("{} {}", sum.units.normalize(), visible(unit)));
            let (output, per_unit) = (output.unwrap_or_default(), sum.per_unit().unwrap_or_default());
            (anstyle::Style::new(), [label.clone(), sum.calls.to_string(), money(sum.cost), output, per_unit])
        };
        if !sums.is_empty() {
            table(
                Some(["LABEL", "CALLS", "COST", "OUTPUT", "PER UNIT"]),
                &sums.iter().map(row).collect::<Vec<_>>(),
            )?;
        }
        writeln!(stdout(), "Total: {total}")?;
        if let Some((limit, left)) = limit {
            writeln!(stdout(), "Left: {left} of the policy's limit of {limit}")?;
        }
        Ok(())
    }
}

/// The cap or ceiling that holds here, and how much of it is left.
fn limit_and_rest(store: &Store) -> anyhow::Result<Option<(String, String)>> {
    let machine = plan::machine(store)?;
    let judge = Judge::load(store, &machine, machine.seat())?;
    let settings = &judge.settings().spend;
    let Some(limit) = settings.limit().map(Decimal::try_from).transpose()? else { return Ok(None) };
    let totals = spend::totals(store)?;
    let project = machine.places().project.as_ref().filter(|_| settings.per_project);
    let spent = project.map_or(totals.all, |project| totals.of_project(project));
    Ok(Some((money(limit), money(limit.saturating_sub(spent).max(Decimal::ZERO)))))
}

/// Every digit, and at least two places.
fn money(amount: Decimal) -> String {
    let mut amount = amount.normalize();
    amount.rescale(amount.scale().max(2));
    amount.to_string()
}
