//! `shutgate stats`

use std::io::Write;
use std::process::ExitCode;

use audit::Outcome::{Approved, Asked, Blocked, Denied, FailClosed, PassOnce, Shadow, Timeout, Warned};
use audit::stats::Stats;
use store::Store;
use store::text::{count, local_time, visible};

use super::filter::Filters;
use super::output::print_json;
use crate::terminal::{FAINT, STRONG, WARNING};

#[derive(clap::Args)]
pub struct Args {
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    filters: Filters,
}

pub fn run(store: &Store, args: Args) -> anyhow::Result<ExitCode> {
    let stats = Stats::gather(store, &args.filters.into_filter()?)?;
    if args.json {
        print_json(&stats.to_json())?
    } else {
        print(&stats)?
    }
    Ok(ExitCode::SUCCESS)
}

fn print(stats: &Stats) -> std::io::Result<()> {
    let mut out = anstream::stdout().lock();
    let Some((first, last)) = stats.first.zip(stats.last) else { return writeln!(out, "No calls to count.") };
    writeln!(
        out,
        "{} from {} to {}",
        count(stats.outcomes.total(), "call"),
        local_time(first),
        local_time(last)
    )?;
    let (interruptions, rate) = (stats.outcomes.interruptions(), stats.interruptions_per_thousand());
    writeln!(out, "{STRONG}{rate:.1} interruptions per 1,000 calls{STRONG:#} ({interruptions} in all)")?;
    writeln!(out, "{FAINT}{}{FAINT:#}", stats.outcomes)?;

    let rules = stats.rules();
    let Some(width) = rules.iter().map(|(code, _)| code.len().max(4)).max() else { return Ok(()) };
    let columns = [
        ("approved", &[Approved, PassOnce][..]),
        ("denied", &[Denied]),
        ("timed out", &[Timeout]),
        ("host asked", &[Asked]),
        ("blocked", &[Blocked, FailClosed]),
        ("let pass", &[Warned, Shadow]),
    ];
    let titles: String = columns.iter().map(|(title, _)| format!("  {title}")).collect();
    writeln!(out, "\n{STRONG}{:<width$}{titles}{STRONG:#}", "rule")?;
    for (code, rule) in &rules {
        let cell =
            |(title, outcomes): &(&str, &[_])| format!("  {:>1$}", rule.outcomes.of(outcomes), title.len());
        let cells: String = columns.iter().map(cell).collect();
        writeln!(out, "{:<width$}{cells}", visible(code))?;
    }
    for (code, exception) in rules.iter().filter_map(|(code, _)| Some((code, stats.exception(code)?))) {
        writeln!(out, "\n{WARNING}{} keeps asking about what is always allowed.{WARNING:#}", visible(code))?;
        writeln!(
            out,
            "To quiet it, add this to ~/.shutgate/policy.toml and run `shutgate policy apply`:\n\n{exception}"
        )?;
    }
    Ok(())
}
