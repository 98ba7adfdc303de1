//! `shutgate doctor`.

use std::io::{self, Write};
use std::process::ExitCode;

use setup::Places;
use setup::doctor::{self, Line, Status};
use store::Store;
use store::text::visible;

use crate::terminal::{BAD, GOOD, STRONG, WARNING, answer, wrapped};

pub fn run(store: &Store, json: bool) -> anyhow::Result<ExitCode> {
    let lines = [doctor::examine(&Places::here(store)?), keeper::health::examine(store)].concat();
    let is_well = lines.iter().all(|line| line.status != Status::Failure);
    let printed = if json {
        writeln!(io::stdout(), "{}", serde_json::json!({"version": 1, "ok": is_well, "checks": lines}))
    } else {
        print(&lines)
    };
    answer(is_well, printed)
}

pub fn broken_servers(store: &Store) -> anyhow::Result<ExitCode> {
    for line in doctor::broken_servers(&Places::here(store)?) {
        writeln!(io::stdout(), "MCP: {}", visible(&line.message))?;
    }
    Ok(ExitCode::SUCCESS)
}

fn print(lines: &[Line]) -> io::Result<()> {
    let mut out = anstream::stdout().lock();
    let width = lines.iter().map(|line| line.check.len()).max().unwrap_or_default();
    for line in lines {
        let (label, style) = match line.status {
            Status::Ok => ("ok", GOOD),
            Status::Warning => ("warn", WARNING),
            Status::Failure => ("FAIL", BAD),
        };
        let lead = format!("{style}{label:<4}{style:#}  {:<width$}  ", line.check);
        writeln!(out, "{}", wrapped(&lead, &visible(&line.message)))?;
        if let Some(fix) = &line.fix {
            let lead = format!("{:<4}  {:<width$}  {STRONG}Fix:{STRONG:#} ", "", "");
            writeln!(out, "{}", wrapped(&lead, &visible(fix)))?;
        }
    }
    let count = |status| lines.iter().filter(|line| line.status == status).count();
    writeln!(
        out,
        "\n{} ok, {} to look at, {} failed",
        count(Status::Ok),
        count(Status::Warning),
        count(Status::Failure)
    )
}
