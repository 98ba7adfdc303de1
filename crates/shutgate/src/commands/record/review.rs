//! `shutgate audit review`

use std::io::Write;
use std::process::ExitCode;

use audit::period::{Period, parse_end, parse_time};
use auditor::review::{Review, review};
use jiff::Timestamp;
use store::Store;
use store::text::{count, local_time, name, visible};

use super::output::print_json;
use crate::terminal::{FAINT, GOOD, WARNING, answer_or, wrapped};

/// As with `check`, this says that a person is needed.
const HAS_FINDINGS: u8 = 3;

#[derive(clap::Args)]
pub struct Args {
    /// From this time on: 90m, 3d, today, 2026-05-01 or 2026-05-01T14:30
    #[arg(long, value_name = "TIME", value_parser = parse_time, default_value = "1h")]
    since: Timestamp,
    /// Up to this time; a day counts to its end
    #[arg(long, value_name = "TIME", value_parser = parse_end)]
    until: Option<Timestamp>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(store: &Store, args: &Args) -> anyhow::Result<ExitCode> {
    let review = review(store, Period::new(Some(args.since), args.until)?)?;
    let printed = if args.json { print_json(&review) } else { print(&review, args.since) };
    answer_or(HAS_FINDINGS.into(), review.findings.is_empty(), printed)
}

fn print(review: &Review, since: Timestamp) -> anyhow::Result<()> {
    let mut out = anstream::stdout().lock();
    for finding in &review.findings {
        let title = name(finding.kind).replace('_', " ");
        let seat =
            if finding.seat.is_empty() { String::new() } else { format!(" on {}", visible(&finding.seat)) };
        let line = format!("{WARNING}{title}{WARNING:#}{seat}: {}", visible(&finding.message));
        writeln!(out, "{}", wrapped("", &line))?;
        if !finding.records.is_empty() {
            let records: Vec<_> = finding.records.iter().map(|seq| format!("#{seq}")).collect();
            writeln!(out, "  {FAINT}{}: {}{FAINT:#}", count(finding.count, "time"), records.join(" "))?;
        }
    }
    let style = if review.findings.is_empty() { GOOD } else { WARNING };
    let (findings, calls) = (count(review.findings.len() as u64, "finding"), count(review.calls, "call"));
    Ok(writeln!(out, "{style}{findings}{style:#} in {calls} since {}", local_time(since))?)
}
