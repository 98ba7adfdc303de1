//! Has a fresh agent, which can only read, try to refute one claim.

use std::io::{ErrorKind, Seek, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, bail, ensure};
use jiff::Timestamp;
use store::Store;
use store::audit::reports::{self, Finding, Report, VERSION};
use sys::children::Watched;

/// What every auditor is told, as a subagent or in a challenge.
pub const INSTRUCTIONS: &str = include_str!("instructions.md");

const LONGEST_CLAIM: usize = 64 << 10;
const LONGEST_REPORT: usize = 4 << 20;

/// The hosts that can be started with no way to write.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Host {
    Claude,
    Codex,
}

impl Host {
    fn command(self) -> Command {
        let (program, arguments) = match self {
            // With no `--mcp-config`, the strict flag leaves out every MCP server, and so their tools.
            Host::Claude => {
                ("claude", "-p --tools Read,Grep,Glob --strict-mcp-config --no-session-persistence")
            }
            Host::Codex => ("codex", "exec --sandbox read-only --skip-git-repo-check --ephemeral -"),
        };
        let mut command = Command::new(program);
        command.args(arguments.split(' '));
        command
    }
}

pub struct Challenge<'a> {
    pub claim: &'a str,
    /// Text that the auditor needs and cannot read for itself.
    pub material: &'a str,
    /// Ties the report to one exact thing. See [`has_passed`].
    pub subject: Option<String>,
    pub folder: &'a Path,
    /// `None` takes the first that is installed.
    pub host: Option<Host>,
    pub model: Option<&'a str>,
    pub limit: Duration,
}

impl Challenge<'_> {
    /// Runs the auditor and files what it wrote. A run that fails files nothing.
    pub fn run(self, store: &Store) -> anyhow::Result<Report> {
        let claim = self.claim.trim();
        ensure!(!claim.is_empty(), "the claim is empty");
        ensure!(claim.len() <= LONGEST_CLAIM, "the claim is longer than {LONGEST_CLAIM} bytes");
        let prompt = format!("{INSTRUCTIONS}\nThe claim:\n\n{claim}\n\n{}", self.material);
        let hosts = self.host.map_or(vec![Host::Claude, Host::Codex], |host| vec![host]);
        for host in &hosts {
            let Some(text) = self.ask(*host, &store::redact::secrets(&prompt))? else { continue };
            let mut report = Report {
                version: VERSION,
                time: Timestamp::now(),
                host: crate::describe::name(host),
                cwd: self.folder.to_string_lossy().into(),
                claim: claim.into(),
                subject: self.subject,
                finding: finding(&text),
                text,
            };
            reports::file(store, &mut report)?;
            return Ok(report);
        }
        let names: Vec<_> = hosts.iter().map(crate::describe::name).collect();
        bail!("no auditor can be started: {} is not on the PATH", names.join(" or "))
    }

    /// `None` where the host is not installed.
    fn ask(&self, host: Host, prompt: &str) -> anyhow::Result<Option<String>> {
        let name = crate::describe::name(host);
        // On stdin, a claim can never be taken for an option.
        let (mut input, mut errors) = (tempfile::tempfile()?, tempfile::tempfile()?);
        input.write_all(prompt.as_bytes())?;
        input.rewind()?;
        let mut command = host.command();
        command.args(self.model.map(|model| format!("--model={model}")));
        command.current_dir(self.folder).env("SHUTGATE_SEAT", "auditor").env_remove("CLAUDECODE");
        command.stdin(input).stdout(Stdio::piped()).stderr(errors.try_clone()?);
        let mut child = match Watched::spawn(&mut command) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            child => child.with_context(|| format!("{name} cannot be started"))?,
        };
        let deadline = Instant::now() + self.limit;
        let output =
            child.stdout(deadline, LONGEST_REPORT).with_context(|| format!("{name} wrote no report"))?;
        let text = String::from_utf8_lossy(&output).trim().to_owned();
        let status = loop {
            match child.status()? {
                Some(status) => break status,
                None if Instant::now() > deadline => bail!("{name} did not end in time"),
                None => std::thread::sleep(Duration::from_millis(10)),
            }
        };
        errors.rewind()?;
        let said = std::io::read_to_string(errors).unwrap_or_default() + &text;
        let last_line = said.lines().rfind(|line| !line.trim().is_empty()).unwrap_or("it said nothing");
        ensure!(
            status.success() && !text.is_empty(),
            "{name} failed ({status}): {}",
            store::redact::secrets(last_line)
        );
        Ok(Some(text))
    }
}

/// Only the last line counts, so that a verdict which the report quotes is not taken for its own.
fn finding(report: &str) -> Finding {
    let last = report.lines().next_back().unwrap_or_default().to_uppercase();
    match last.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect::<Vec<_>>()[..] {
        ["VERDICT", "PASS"] => Finding::Pass,
        ["VERDICT", "FAIL"] => Finding::Fail,
        _ => Finding::Unsure,
    }
}

/// Whether an auditor has upheld `subject` in writing and none has refuted it, so that asking until
/// one agrees gains nothing.
pub fn has_passed(store: &Store, subject: &str) -> std::io::Result<bool> {
    let reports = reports::list(store)?;
    let found =
        |finding| reports.iter().any(|it| it.subject.as_deref() == Some(subject) && it.finding == finding);
    Ok(found(Finding::Pass) && !found(Finding::Fail))
}
