//! `shutgate audit pack`

use std::path::PathBuf;
use std::process::ExitCode;

use store::Store;
use store::text::{count, visible};

use super::filter::When;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    when: When,
    /// The archive to write [default: shutgate-pack-TIME.tar.gz]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub fn run(store: &Store, args: Args) -> anyhow::Result<ExitCode> {
    let by_time =
        || jiff::ZonedDateTime::now().strftime("shutgate-pack-%Y%m%d-%H%M%S.tar.gz").to_string().into();
    let path = args.output.unwrap_or_else(by_time);
    let packed = auditor::pack::write(store, args.when.period()?, &path)?;
    anstream::println!(
        "Packed {} into {}",
        count(packed.records, "record"),
        visible(&path.to_string_lossy())
    );
    if let Some(end) = packed.end {
        anstream::println!("Anchor: {}:{}", end.seq, end.hash);
    }
    if let Some(problem) = packed.source.problems.first() {
        eprintln!("shutgate: the record is broken, as the pack's summary says: {}", problem.message);
    }
    Ok(ExitCode::SUCCESS)
}
