//! `shutgate audit verify`

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use audit::chain::Link;
use audit::verify::{self, Report};
use store::Store;
use store::text::{count, visible};

use super::output::print_json;
use crate::terminal::{BAD, FAINT, GOOD};

#[derive(clap::Args)]
pub struct Args {
    /// A pack to check in place of this machine's record
    pack: Option<PathBuf>,
    /// A record's number and hash as they were kept elsewhere; it vouches for all before it
    #[arg(long, value_name = "SEQ:HASH", value_parser = parse_anchor)]
    anchor: Vec<Link>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

fn parse_anchor(text: &str) -> Result<Link, &'static str> {
    let parts =
        text.trim().split_once(':').filter(|(_, hash)| hex::decode(hash).is_ok_and(|hash| hash.len() == 32));
    let link = parts.and_then(|(seq, hash)| Some(Link { seq: seq.parse().ok()?, hash: hash.to_lowercase() }));
    link.ok_or("write a record's number, a colon and the 64 digits of its hash")
}

pub fn run(store: &Store, args: &Args) -> anyhow::Result<ExitCode> {
    let report = match &args.pack {
        Some(pack) => auditor::pack::verify(pack, &args.anchor)?,
        None => verify::record(store, &args.anchor)?,
    };
    let printed = if args.json {
        let mut json = serde_json::to_value(&report)?;
        json["intact"] = report.is_intact().into();
        print_json(&json).map(drop)
    } else {
        print(&report).map_err(Into::into)
    };
    crate::terminal::answer(report.is_intact(), printed)
}

fn print(report: &Report) -> std::io::Result<()> {
    let mut out = anstream::stdout().lock();
    for (index, problem) in report.problems.iter().enumerate() {
        write!(
            out,
            "{BAD}{}{BAD:#} {}",
            if index == 0 { "Broken:" } else { "  also:" },
            visible(&problem.message)
        )?;
        match &problem.place {
            Some(place) => writeln!(out, " {FAINT}({}){FAINT:#}", visible(place))?,
            None => writeln!(out)?,
        }
    }
    let unshown = report.problem_count - report.problems.len() as u64;
    if unshown > 0 {
        writeln!(out, "  and {unshown} more")?;
    }
    match (&report.start, &report.end) {
        _ if !report.is_intact() => {}
        (Some(start), Some(end)) => {
            writeln!(
                out,
                "{GOOD}Intact:{GOOD:#} {}, {} to {}",
                count(report.records, "record"),
                start.seq + 1,
                end.seq
            )?;
            writeln!(out, "Anchor: {}:{}", end.seq, end.hash)?;
        }
        _ => writeln!(out, "{GOOD}Intact:{GOOD:#} there are no records")?,
    }
    if report.torn_lines > 0 {
        let torn = count(report.torn_lines, "write");
        writeln!(out, "{torn} did not finish (a crash or a full disk); the text is kept in the record")?;
    }
    Ok(())
}
