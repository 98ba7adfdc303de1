//! Runs a check and keeps its true verdict, or has a person accept the risk.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use audit::{EventKind, Record, Severity};
use world::{Check, TreeState};

use crate::operator::Progress;
use crate::reports::{Report, Status};
use crate::tree::Tree;

const MAX_REPORT_BYTES: u64 = 64 << 20;

/// One run of one check.
pub struct Run<'t> {
    pub check: &'t Check,
    /// The tree as the check found it.
    pub snapshot: TreeState,
    pub failure: Option<String>,
}

/// Runs each check, and keeps its verdict for this exact tree.
pub fn run_all<'t>(tree: &'t Tree) -> anyhow::Result<Vec<Run<'t>>> {
    tree.checks.iter().map(|check| run(tree, check)).collect()
}

fn run<'t>(tree: &Tree, check: &'t Check) -> anyhow::Result<Run<'t>> {
    let snapshot = tree.snapshot(check)?;
    let failure = attempt(tree, check, &snapshot).err().map(|error| format!("{error:#}"));
    let (status, severity, verdict) = match &failure {
        None => (Status::Pass, Severity::Info, "passed".into()),
        Some(why) => (Status::Fail, Severity::Warning, format!("failed: {why}")),
    };
    let event = Record::event(EventKind::ShipChecked, severity, format!("the ship check {verdict}"));
    tree.record(about(event, check, &snapshot).with_detail("passed", failure.is_none()))?;
    Report::new(check, &snapshot, status, failure.as_deref().unwrap_or_default()).save(tree.store)?;
    tree.operator.report(Progress::Checked { tree: &snapshot.hash, failure: failure.as_deref() });
    Ok(Run { check, snapshot, failure })
}

fn attempt(tree: &Tree, check: &Check, before: &TreeState) -> anyhow::Result<()> {
    let report = check.report_file().map(PathBuf::from);
    let written =
        |file: &Path| file.metadata().ok().map(|file| (file.ino(), file.ctime(), file.ctime_nsec()));
    let earlier = report.as_deref().and_then(written);
    let status = tree.shell(&check.command).status()?;
    ensure!(status.success(), "it ended with {status}");
    let after = tree.snapshot(check)?;
    ensure!(
        (&after.hash, &after.commit) == (&before.hash, &before.commit),
        "the tree changed while it ran. If the check itself writes files, have git ignore them"
    );
    let Some((file, name)) = report.zip(check.report.as_ref()) else { return Ok(()) };
    let bytes =
        store::files::read(&file, MAX_REPORT_BYTES).with_context(|| format!("{name} cannot be read"))?;
    let bytes =
        bytes.filter(|_| written(&file) != earlier).with_context(|| format!("it did not write {name}"))?;
    let json = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
    let json: serde_json::Value =
        serde_json::from_slice(json).with_context(|| format!("{name} is not JSON"))?;
    ensure!(json["status"] == "pass", "the status in {name} is {:.80}", json["status"].to_string());
    Ok(())
}

/// Lets this exact tree ship without a pass, once `prove` has shown that a person wants it.
pub fn accept_risk(
    tree: &Tree,
    reason: &str,
    prove: impl FnOnce() -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    ensure!(!reason.trim().is_empty(), "--reason is empty: say why this may ship");
    // Taken first, so that what changes while the person types is not accepted too.
    let snapshots = tree.checks.iter().map(|check| tree.snapshot(check)).collect::<Result<Vec<_>, _>>()?;
    prove()?;
    for (check, snapshot) in tree.checks.iter().zip(&snapshots) {
        let event =
            Record::event(EventKind::RiskAccepted, Severity::Warning, format!("accepted a risk: {reason}"));
        tree.record(about(event, check, snapshot).with_detail("reason", reason))?;
        Report::new(check, snapshot, Status::RiskAccepted, reason).save(tree.store)?;
    }
    Ok(())
}

fn about(event: Record, check: &Check, snapshot: &TreeState) -> Record {
    event
        .with_detail("check", &*check.command)
        .with_detail("tree", &*snapshot.hash)
        .with_detail("commit", snapshot.commit.as_deref())
}
