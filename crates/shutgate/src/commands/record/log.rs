//! `shutgate log`

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use audit::search::{self, Found};
use audit::{Record, Severity, Snapshot, describe};
use store::Store;
use store::text::{local_time, name, shorten, visible, visible_lines};
use textwrap::core::display_width;

use super::filter::Filters;
use super::output::FOLLOW_PAUSE;
use crate::terminal::{BAD, FAINT, STRONG, WARNING, columns, folded, label, wrapped};

const PAGE: usize = 20;
/// On a narrower terminal, the day and the seat stand above the rows that share them.
const WIDE: usize = 120;

#[derive(clap::Args)]
pub struct Args {
    /// How many of the newest to show [default: 20, or all with --since]
    #[arg(short = 'n', long, value_name = "N")]
    limit: Option<usize>,
    /// Show every record that matches
    #[arg(long, conflicts_with = "limit")]
    all: bool,
    /// Go on showing records as they are written
    #[arg(short, long)]
    follow: bool,
    /// Show the whole call, where it ran, and each reason
    #[arg(long)]
    why: bool,
    /// Print the records as they are stored, one on each line
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    filters: Filters,
}

pub fn run(store: &Store, args: Args) -> anyhow::Result<ExitCode> {
    let filter = args.filters.into_filter()?;
    let styled: Box<dyn Write> =
        if args.json { Box::new(io::stdout()) } else { Box::new(anstream::stdout()) };
    let mut out = BufWriter::with_capacity(64 << 10, styled);
    let mut group = String::new();
    let mut show = |out: &mut dyn Write, found: &Found| match (args.json, args.why) {
        (true, _) => writeln!(out, "{}", found.line),
        (false, false) => row(out, &found.record, &mut group),
        (false, true) => why(out, &found.record),
    };

    let snapshot = Snapshot::take(store)?;
    let mut seen = snapshot.head.as_ref().map_or(0, |head| head.seq);
    let limit = args.limit.or((!args.all && filter.period.since.is_none()).then_some(PAGE));
    let page: Box<dyn Iterator<Item = io::Result<Found>>> = match limit {
        Some(limit) => {
            Box::new(filter.newest_first(snapshot).take(limit).collect::<Vec<_>>().into_iter().rev())
        }
        None => Box::new(filter.oldest_first(snapshot)),
    };
    let mut is_empty = true;
    for found in page {
        let found = found?;
        (seen, is_empty) = (seen.max(found.record.seq), false);
        show(&mut out, &found)?;
    }
    out.flush()?;
    if !args.follow {
        if is_empty && !args.json {
            eprintln!("{}", if seen == 0 { "Nothing is on record yet." } else { "No record matches." });
        }
        return Ok(ExitCode::SUCCESS);
    }
    loop {
        std::thread::sleep(FOLLOW_PAUSE);
        for found in search::after(store, seen)? {
            let found = found?;
            seen = found.record.seq;
            if filter.matches(&found.record) {
                show(&mut out, &found)?;
            }
        }
        out.flush()?;
    }
}

/// Its number, `time`, and its verdict or weight.
fn heading(record: &Record, time: &str) -> String {
    let (word, style) = match (record.verdict, describe::severity(record)) {
        (verdict, Severity::Error) => (verdict.map_or("ERROR", |verdict| label(verdict).0), BAD),
        (Some(verdict), _) => label(verdict),
        (None, Severity::Warning) => ("WARN", WARNING),
        (None, Severity::Info) => ("INFO", FAINT),
    };
    format!("{FAINT}{:>6} {time}{FAINT:#} {style}{word:<5}{style:#}", record.seq)
}

/// On a terminal it is cut to one line; `--why` shows all of it. `group` is the day and seat last named.
fn row(out: &mut dyn Write, record: &Record, group: &mut String) -> io::Result<()> {
    let (time, kind, seat) = (local_time(record.time), describe::kind(record), visible(&record.seat));
    // A new user's first rows are these, and no agent's.
    let tag = if record.is_probe() {
        Some("doctor's test".into())
    } else {
        record.reasons.first().map(|reason| visible(&reason.code))
    };
    let lead = match (columns(), time.split_once(' ')) {
        (Some(..WIDE), Some((day, time))) => {
            // Most events belong to no seat, and stay in the group at hand.
            let own = if seat.is_empty() { day.into() } else { format!("{day}, seat {seat}") };
            if own != *group && !(seat.is_empty() && group.starts_with(day)) {
                writeln!(out, "{STRONG}{own}{STRONG:#}")?;
                *group = own;
            }
            let outcome = if record.event.is_some() { "" } else { &kind };
            format!("{} {outcome:<12} ", heading(record, time))
        }
        (Some(_), _) => format!("{} {kind:<16} {:<12} ", heading(record, &time), shorten(&seat, 12)),
        (None, _) => format!("{} {kind:<16} {seat:<12} ", heading(record, &time)),
    };
    let tag = tag.map(|tag| format!("  {STRONG}[{tag}]{STRONG:#}")).unwrap_or_default();
    let room =
        columns().map_or(usize::MAX, |all| all.saturating_sub(display_width(&lead) + display_width(&tag)));
    writeln!(out, "{lead}{}{tag}", shorten(&visible(&describe::subject(record)), room.max(12)))
}

fn why(out: &mut dyn Write, record: &Record) -> io::Result<()> {
    let who =
        [("seat", &record.seat), ("host", &record.host), ("session", &record.session), ("in", &record.cwd)];
    let mut line = format!("{} {:<16}", heading(record, &local_time(record.time)), describe::kind(record));
    for (name, value) in who.into_iter().filter(|(_, value)| !value.is_empty()) {
        let fact = format!(" {FAINT}{name}{FAINT:#} {}", visible(value));
        if columns().is_some_and(|all| display_width(&line) + display_width(&fact) > all) {
            writeln!(out, "{}", std::mem::replace(&mut line, " ".repeat(6)))?;
        }
        line += &fact;
    }
    writeln!(out, "{}", line.trim_end())?;
    // The bar keeps a line of the call from passing for a reason or another record.
    let [bar, further] = ['│', '┆'].map(|bar| format!("       {FAINT}{bar}{FAINT:#} "));
    for line in visible_lines(&describe::subject(record)).lines() {
        writeln!(out, "{}", folded(&bar, &further, line))?;
    }
    for reason in &record.reasons {
        let lead = format!("       {STRONG}[{}]{STRONG:#} ", visible(&reason.code));
        writeln!(out, "{}", wrapped(&lead, &visible(&reason.message)))?;
        if !reason.advice.is_empty() {
            writeln!(out, "{}", wrapped("       Instead: ", &visible(&reason.advice)))?;
        }
    }
    if let Some(fault) = &record.fault {
        writeln!(out, "       Fault: {}", visible(fault))?;
    }
    if let Some(verdict) = record.would_be {
        writeln!(out, "       Without the panic window: {}", name(verdict).to_uppercase())?;
    }
    for (name, value) in &record.details {
        let value = value.as_str().map_or_else(|| value.to_string(), Into::into);
        writeln!(
            out,
            "{}",
            wrapped(&format!("       {FAINT}{}:{FAINT:#} ", visible(name)), &visible(&value))
        )?;
    }
    writeln!(out)
}
