//! `shutgate truth`

use std::io::Write;
use std::process::ExitCode;

use audit::period::parse_time;
use auditor::truth::{self, Catch, Entry, VERSION};
use jiff::Timestamp;
use store::Store;
use store::text::{local_time, name, parse_name, visible};

use super::filter::When;
use super::output::print_json;
use crate::terminal::{FAINT, STRONG};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Enter a false claim that was caught
    Add {
        /// What was claimed
        claim: String,
        /// Who caught it: peer_catch, self_correction or principal_catch
        #[arg(long, value_parser = parse_name::<Catch>)]
        kind: Catch,
        /// Where the catch can be checked, such as a commit, a record's number or a report
        #[arg(long)]
        source: String,
        /// A name for this catch that no other has, so that it is counted once
        #[arg(long)]
        key: String,
        /// When it was caught
        #[arg(long, value_name = "TIME", value_parser = parse_time, default_value = "now")]
        at: Timestamp,
        /// The seat that made the claim
        #[arg(long)]
        seat: Option<String>,
        /// What was true instead
        #[arg(long, value_name = "TEXT")]
        correction: Option<String>,
    },
    /// Show the ledger, oldest first
    List {
        /// Only this kind of catch
        #[arg(long, value_parser = parse_name::<Catch>)]
        kind: Option<Catch>,
        /// Only the claims of this seat
        #[arg(long)]
        seat: Option<String>,
        #[command(flatten)]
        when: When,
        /// Print one JSON object on each line
        #[arg(long)]
        json: bool,
    },
}

pub fn run(store: &Store, command: Command) -> anyhow::Result<ExitCode> {
    match command {
        Command::Add { claim, kind, source, key, at, seat, correction } => {
            let done = format!("Entered {}.", visible(key.trim()));
            truth::add(
                store,
                Entry { version: VERSION, key, kind, time: at, claim, source, seat, correction },
            )?;
            anstream::println!("{done}");
        }
        Command::List { kind, seat, when, json } => {
            let (period, mut entries) = (when.period()?, truth::list(store)?);
            entries.retain(|entry| period.contains(entry.time) && kind.is_none_or(|kind| entry.kind == kind));
            entries.retain(|entry| seat.is_none() || entry.seat == seat);
            if entries.is_empty() && !json {
                eprintln!("No entries.");
            }
            entries.iter().try_for_each(if json { print_json } else { print })?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn print(entry: &Entry) -> anyhow::Result<()> {
    let mut out = anstream::stdout().lock();
    let (time, key) = (local_time(entry.time), visible(&entry.key));
    writeln!(out, "{FAINT}{time}{FAINT:#} {} {STRONG}{key}{STRONG:#}", name(entry.kind))?;
    let fields = [
        ("claim", Some(&entry.claim)),
        ("truth", entry.correction.as_ref()),
        ("seat", entry.seat.as_ref()),
        ("source", Some(&entry.source)),
    ];
    for (name, text) in fields.into_iter().filter_map(|(name, text)| Some((name, text?))) {
        writeln!(out, "  {FAINT}{name:<6}{FAINT:#} {}", visible(text))?;
    }
    Ok(())
}
