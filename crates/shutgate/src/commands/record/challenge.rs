//! `shutgate challenge`

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Context;
use auditor::challenge::{Challenge, parse_host};
use auditor::reports::{self, Conclusion, Report};
use hosts::Host;
use judge::policies;
use store::Store;
use store::text::{local_time, name, visible, visible_lines};

use super::output::print_json;
use crate::terminal::{BAD, FAINT, GOOD, WARNING, progress};

#[derive(clap::Args)]
pub struct Args {
    /// One claim about the files here, such as "every endpoint checks the token"
    #[arg(required_unless_present = "list")]
    claim: Option<String>,
    /// Show the reports that were filed, and start nothing
    #[arg(long, conflicts_with = "claim")]
    list: bool,
    /// The claim says what an edit of the policy does [default FILE: ~/.shutgate/policy.toml]
    #[arg(long, value_name = "FILE", require_equals = true, conflicts_with = "list")]
    policy: Option<Option<PathBuf>>,
    /// claude or codex [default: the first that is installed]
    #[arg(long, value_parser = parse_host)]
    host: Option<Host>,
    /// The model to audit with [default: the host's]
    #[arg(long)]
    model: Option<String>,
    /// End the auditor after this long
    #[arg(long, value_name = "SECONDS", default_value_t = 600)]
    timeout: u32,
    /// Print each report as one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(store: &Store, args: &Args) -> anyhow::Result<ExitCode> {
    let reports = if args.list {
        reports::list(store)?
    } else {
        let file = args.policy.clone().map(|file| file.unwrap_or_else(|| policies::owner_file(store)));
        let read =
            |file: PathBuf| policies::read(&file)?.with_context(|| format!("{} is missing", file.display()));
        let policy = file.map(read).transpose()?;
        let challenge = Challenge {
            claim: args.claim.as_deref().unwrap_or_default(),
            policy: policy.as_deref(),
            directory: &std::env::current_dir()?,
            host: args.host,
            model: args.model.as_deref(),
            limit: Duration::from_secs(args.timeout.into()),
        };
        progress(&format!("An auditor is reading, for up to {} s. Ctrl-C stops it.", args.timeout));
        vec![challenge.run(store)?]
    };
    if reports.is_empty() && !args.json {
        eprintln!("No report has been filed.");
    }
    reports.iter().try_for_each(if args.json { print_json } else { print })?;
    Ok(ExitCode::SUCCESS)
}

fn print(report: &Report) -> anyhow::Result<()> {
    let style = match report.conclusion {
        Conclusion::Pass => GOOD,
        Conclusion::Fail => BAD,
        Conclusion::Unsure => WARNING,
    };
    let mut out = anstream::stdout().lock();
    writeln!(out, "{style}{}{style:#} {}", name(report.conclusion).to_uppercase(), visible(&report.claim))?;
    writeln!(
        out,
        "{FAINT}report {} by {}, {}{FAINT:#}",
        report.id(),
        visible(&report.host),
        local_time(report.time)
    )?;
    for line in visible_lines(&report.text).lines() {
        writeln!(out, "  {line}")?;
    }
    Ok(())
}
