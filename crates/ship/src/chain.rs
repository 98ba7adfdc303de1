//! Takes each step to production, and stops at the first that fails.

use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, ensure};
use audit::{EventKind, Record, Severity};
use policy::settings::Ship;
use world::CheckStatus;

use crate::check::{self, Run};
use crate::operator::Progress;
use crate::tree::Tree;
use crate::{probe, reports};

const PREVIEW_VARIABLE: &str = "SHUTGATE_PREVIEW_URL";

/// How far a chain got. Each number is the exit code of `shutgate ship run`.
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

/// How a chain has ended.
pub struct Shipment {
    pub ending: Ending,
    pub message: String,
    /// Whether that went on record. It is apart from the ending, which must say what is live whatever fails.
    pub recorded: anyhow::Result<()>,
}

/// Runs the chain, once `vet` has allowed its commands. `wait` is how long each site may take to answer.
pub fn run(
    tree: &Tree,
    wait: Duration,
    vet: impl FnOnce() -> anyhow::Result<()>,
) -> anyhow::Result<Shipment> {
    let ship = tree
        .policies
        .chain()
        .context("no policy sets a chain. That takes `promote` and `production` under [ship]")?;
    vet()?;
    let runs = check::run_all(tree)?;
    let (ending, detail) = match follow(tree, ship, &runs, wait) {
        Ok(url) => (Ending::Shipped, url.into()),
        Err(failure) => failure,
    };
    let message = format!("{}: {detail}", ending.meaning());
    let severity = if ending == Ending::Shipped { Severity::Info } else { Severity::Error };
    let event = Record::event(EventKind::ShipRun, severity, &message)
        .with_detail("ending", serde_json::json!(ending));
    Ok(Shipment { ending, message, recorded: tree.record(event) })
}

/// Takes the steps after the checks, and returns the address that is live.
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
        succeed(tree, tree.shell(command).envs(preview.iter().map(|url| (PREVIEW_VARIABLE, url)))).map(drop)
    };
    if let Some(url) = &preview {
        probe::preview(tree.operator, url, wait)
            .and_then(|()| ship.check_preview.iter().try_for_each(step))
            .map_err(Ending::CandidateFailed.because())?;
        cleared()?;
    }
    ship.promote.iter().try_for_each(step).map_err(Ending::PromotionFailed.because())?;
    let production = ship.production.as_deref().unwrap_or_default();
    probe::production(tree.operator, production, wait).map_err(Ending::LiveAndWrong.because())?;
    Ok(production)
}

/// Succeeds where the tree is still as it was checked, and has passed or had its risk accepted.
fn clear(tree: &Tree, run: &Run) -> anyhow::Result<()> {
    ensure!(
        tree.snapshot(run.check)?.hash == run.snapshot.hash,
        "the tree has changed since the check began"
    );
    let Some(failure) = &run.failure else { return Ok(()) };
    let is_accepted = reports::clearances(tree.store, run.check)?.iter().any(|clearance| {
        clearance.hash == run.snapshot.hash && matches!(clearance.status, CheckStatus::RiskAccepted(_))
    });
    ensure!(is_accepted, "{failure}");
    Ok(())
}

/// Deploys the preview, and returns the last URL that it prints.
fn deploy(tree: &Tree, command: &str) -> anyhow::Result<String> {
    let printed = succeed(tree, tree.shell(command).stdout(Stdio::piped()))?;
    let start = printed.rfind("https://").max(printed.rfind("http://")).context("it printed no URL")?;
    let url =
        printed[start..].split(|c: char| c.is_whitespace() || c.is_control() || "\"'<>".contains(c)).next();
    Ok(url.unwrap_or_default().trim_end_matches(['.', ',', ')']).into())
}

/// Runs `command`, which must succeed. Returns what it printed, where that is piped.
fn succeed(tree: &Tree, command: &mut Command) -> anyhow::Result<String> {
    let output = command.spawn()?.wait_with_output()?;
    tree.operator.report(Progress::Output(&output.stdout));
    ensure!(output.status.success(), "it ended with {}", output.status);
    Ok(String::from_utf8_lossy(&output.stdout).into())
}
