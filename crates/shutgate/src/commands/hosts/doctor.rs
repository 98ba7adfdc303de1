//! `shutgate doctor`.

use std::io::{self, Write};
use std::process::ExitCode;

use setup::Places;
use setup::doctor::{self, CheckResult, CheckStatus};
use store::Store;
use store::text::visible;

use crate::terminal::{BAD, GOOD, STRONG, WARNING, answer, wrapped};

pub fn run(store: &Store, json: bool) -> anyhow::Result<ExitCode> {
    let lines = [doctor::examine(&Places::here(store)?), keeper::health::examine(store)].concat();
    let is_ok = lines.iter().all(|line| line.status != CheckStatus::Failure);
    let printed = if json {
        writeln!(io::stdout(), "{}", serde_json::json!({"version": 1, "ok": is_ok, "checks": lines}))
    } else {
        print(&lines)
    };
    answer(is_ok, printed)
}

pub fn broken_servers(store: &Store) -> anyhow::Result<ExitCode> {
    for line in doctor::broken_servers(&Places::here(store)?) {
        writeln!(io::stdout(), "MCP: {}", visible(&line.message))?;
    }
    Ok(ExitCode::SUCCESS)
}

fn print(lines: &[CheckResult]) -> io::Result<()> {
    let mut out = anstream::stdout().lock();
    let width = lines.iter().map(|line| line.check.len()).max().unwrap_or_default();
    for line in lines {
        let (label, style) = match line.status {
            CheckStatus::Ok => ("ok", GOOD),
            CheckStatus::Warning => ("warn", WARNING),
            CheckStatus::Failure => ("FAIL", BAD),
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
        count(CheckStatus::Ok),
        count(CheckStatus::Warning),
        count(CheckStatus::Failure)
    )
}
