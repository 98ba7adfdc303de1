//! `ship run`: each step to production, stopping at the first that fails.

use std::io::{Write, stdout};
use std::process::{Command, ExitCode, Stdio};
use std::time::Duration;

use anstream::eprintln;
use anyhow::{Context, ensure};
use audit::{EventKind, Record, Severity};
use policy::settings::Ship;
use store::text::visible;
use world::CheckStatus;

use super::check::{self, Run};
use super::{Tree, probe};
use crate::terminal::{BAD, GOOD};

const PREVIEW_VARIABLE: &str = "SHUTGATE_PREVIEW_URL";

pub const EXIT_CODES: &str = "\
Exit codes:
   0  shipped
  10  the check failed
  11  the preview could not be deployed
  12  the preview failed its probe or its check
  13  the promotion failed, so production may be in either state
  14  it is live, and production answers wrongly";

#[derive(Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    Shipped = 0,
    CheckFailed = 10,
    DeployFailed = 11,
    CandidateFailed = 12,
    PromotionFailed = 13,
    LiveAndWrong = 14,
}

impl From<Ending> for ExitCode {
    fn from(ending: Ending) -> Self {
        (ending as u8).into()
    }
}

impl Ending {
    fn meaning(self) -> &'static str {
        match self {
            Ending::Shipped => "shipped",
            Ending::CheckFailed => "the check failed, and nothing went live",
            Ending::DeployFailed => "the preview's deploy failed, and nothing went live",
            Ending::CandidateFailed => "the preview failed, and nothing went live",
            Ending::PromotionFailed => "the promotion failed, so look at what is live",
            Ending::LiveAndWrong => "it is LIVE AND WRONG",
        }
    }

    fn because(self) -> impl Fn(anyhow::Error) -> (Self, String) {
        move |error| (self, format!("{error:#}"))
    }
}

pub fn run(tree: &Tree, wait: Duration) -> anyhow::Result<Ending> {
    let ship = tree
        .judge
        .in_force()
        .chain()
        .context("no policy sets a chain. That takes `promote` and `production` under [ship]")?;
    tree.vet("shutgate ship run")?;
    let runs = check::run_all(tree)?;
    let (ending, detail) = match follow(tree, ship, &runs, wait) {
        Ok(url) => (Ending::Shipped, url.into()),
        Err(failure) => failure,
    };
    let message = format!("{}: {detail}", ending.meaning());
    let (style, severity) =
        if ending == Ending::Shipped { (GOOD, Severity::Info) } else { (BAD, Severity::Error) };
    eprintln!("shutgate: {style}{}{style:#}", visible(&message));
    let event =
        Record::event(EventKind::ShipRun, severity, message).with_detail("ending", serde_json::json!(ending));
    // The exit code must say what is live, whatever else fails.
    if let Err(error) = tree.record(event) {
        eprintln!("shutgate: {error:#}");
    }
    Ok(ending)
}

/// Returns where it is live.
fn follow<'s>(
    tree: &Tree,
    ship: &'s Ship,
    runs: &[Run],
    wait: Duration,
) -> Result<&'s str, (Ending, String)> {
    let cleared = || runs.iter().try_for_each(|run| clear(tree, run)).map_err(Ending::CheckFailed.because());
    cleared()?;
    let preview = ship.preview.as_ref().map(|command| deploy(tree, command));
    let preview = preview.transpose().map_err(Ending::DeployFailed.because())?;
    let step = |command: &String| {
        succeed(tree.shell(command).envs(preview.iter().map(|url| (PREVIEW_VARIABLE, url)))).map(drop)
    };
    if let Some(url) = &preview {
        probe::preview(url, wait)
            .and_then(|()| ship.check_preview.iter().try_for_each(step))
            .map_err(Ending::CandidateFailed.because())?;
        cleared()?;
    }
    ship.promote.iter().try_for_each(step).map_err(Ending::PromotionFailed.because())?;
    let production = ship.production.as_deref().unwrap_or_default();
    probe::production(production, wait).map_err(Ending::LiveAndWrong.because())?;
    Ok(production)
}

/// Succeeds where the tree is still as it was checked, and has passed or had its risk accepted.
fn clear(tree: &Tree, run: &Run) -> anyhow::Result<()> {
    ensure!(
        tree.snapshot(run.check)?.hash == run.snapshot.hash,
        "the tree has changed since the check began"
    );
    let Some(failure) = &run.failure else { return Ok(()) };
    let is_accepted = ship::reports::clearances(tree.store, run.check)?.iter().any(|clearance| {
        clearance.hash == run.snapshot.hash && matches!(clearance.status, CheckStatus::RiskAccepted(_))
    });
    ensure!(is_accepted, "{failure}");
    Ok(())
}

/// Returns the last URL that it prints.
fn deploy(tree: &Tree, command: &str) -> anyhow::Result<String> {
    let printed = succeed(tree.shell(command).stdout(Stdio::piped()))?;
    let start = printed.rfind("https://").max(printed.rfind("http://")).context("it printed no URL")?;
    let url =
        printed[start..].split(|c: char| c.is_whitespace() || c.is_control() || "\"'<>".contains(c)).next();
    Ok(url.unwrap_or_default().trim_end_matches(['.', ',', ')']).into())
}

/// Returns what it printed, where that is piped.
fn succeed(command: &mut Command) -> anyhow::Result<String> {
    let output = command.spawn()?.wait_with_output()?;
    // A reader that has gone is no reason to stop half-way.
    let _ = stdout().write_all(&output.stdout);
    ensure!(output.status.success(), "it ended with {}", output.status);
    Ok(String::from_utf8_lossy(&output.stdout).into())
}
