//! Has a fresh agent, which can only read, try to refute one claim.

use std::fs::File;
use std::io::{ErrorKind, Read, Seek, Write};
use std::path::Path;
use std::process::{Child, ExitStatus};
use std::time::{Duration, Instant};

use anyhow::{Context, bail, ensure};
use hosts::Host;
use jiff::Timestamp;
use judge::policies::{self, Approved};
use rustix::process::{Pid, Signal, kill_process};
use store::Store;
use tempfile::tempfile;

pub use crate::read_only::parse_host;
use crate::read_only::{self, HOSTS};
use crate::reports::{self, Conclusion, Report, VERSION};

/// What every auditor is told, as a subagent or in a challenge.
pub const INSTRUCTIONS: &str = include_str!("instructions.md");

const MAX_CLAIM_BYTES: usize = 64 << 10;
const MAX_REPORT_BYTES: u64 = 4 << 20;

pub struct Challenge<'a> {
    pub claim: &'a str,
    /// Where the claim is about a change of the owner's policy, the text that is proposed.
    pub policy: Option<&'a [u8]>,
    pub directory: &'a Path,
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
        ensure!(claim.len() <= MAX_CLAIM_BYTES, "the claim is longer than {MAX_CLAIM_BYTES} bytes");
        let change =
            self.policy.map(|proposed| policy_change(store, proposed)).transpose()?.unwrap_or_default();
        let prompt = format!("{INSTRUCTIONS}\nThe claim:\n\n{claim}\n\n{change}");
        let hosts = self.host.map_or(HOSTS.to_vec(), |host| vec![host]);
        for host in &hosts {
            let Some(text) = self.ask(*host, &redact::secrets(&prompt))? else { continue };
            let mut report = Report {
                version: VERSION,
                time: Timestamp::now(),
                host: host.name().into(),
                cwd: self.directory.to_string_lossy().into(),
                claim: claim.into(),
                subject: self.policy.map(policies::hash),
                conclusion: conclusion(&text),
                text,
            };
            reports::file(store, &mut report)?;
            return Ok(report);
        }
        let names: Vec<_> = hosts.iter().map(|host| host.name()).collect();
        bail!("no auditor can be started: {} is not on the PATH", names.join(" or "))
    }

    /// Runs `host` on `prompt` and returns its report, or `None` where it is not installed.
    fn ask(&self, host: Host, prompt: &str) -> anyhow::Result<Option<String>> {
        let name = host.name();
        let [mut input, output, errors] = [tempfile()?, tempfile()?, tempfile()?];
        // On stdin, a claim can never be taken for an option.
        input.write_all(prompt.as_bytes())?;
        input.rewind()?;
        let started = read_only::command(host, self.directory).and_then(|mut command| {
            command.args(self.model.map(|model| format!("--model={model}")));
            command.current_dir(self.directory).env("SHUTGATE_SEAT", "auditor").env_remove("CLAUDECODE");
            command.stdin(input).stdout(output.try_clone()?).stderr(errors.try_clone()?).spawn()
        });
        let mut child = match started {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            child => child.with_context(|| format!("{name} cannot be started"))?,
        };
        let Some(status) = wait(&mut child, self.limit)? else {
            // A host's launcher passes this signal on, which it could not do with SIGKILL.
            kill_process(Pid::from_child(&child), Signal::TERM)?;
            wait(&mut child, Duration::from_secs(5))?;
            child.kill()?;
            child.wait()?;
            bail!("{name} wrote no report in {} s", self.limit.as_secs());
        };
        let text = written(output)?;
        let said = format!("{}\n{text}", written(errors)?);
        let last_line = said.lines().rfind(|line| !line.trim().is_empty()).unwrap_or("it said nothing");
        ensure!(
            status.success() && !text.is_empty(),
            "{name} failed ({status}): {}",
            redact::secrets(last_line)
        );
        Ok(Some(text))
    }
}

/// Waits for `child` up to `limit`. It stays in this process's group, so that Ctrl-C ends it too.
fn wait(child: &mut Child, limit: Duration) -> std::io::Result<Option<ExitStatus>> {
    let started = Instant::now();
    while child.try_wait()?.is_none() && started.elapsed() < limit {
        std::thread::sleep(Duration::from_millis(50));
    }
    child.try_wait()
}

fn written(mut file: File) -> std::io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(MAX_REPORT_BYTES).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).trim().into())
}

/// Puts both policies into the prompt, since the gate keeps the auditor too from reading their files.
fn policy_change(store: &Store, proposed: &[u8]) -> std::io::Result<String> {
    let approved = Approved::read(store)?.owner.map(|hash| policies::read_copy(store, &hash)).transpose()?;
    Ok(format!(
        "The claim is about this change to the policy of Shutgate, which gates agents' tool calls. It fails if \
         the change loosens anything that the claim does not state.\n\n\
         <approved>\n{}\n</approved>\n\n<proposed>\n{}\n</proposed>\n",
        String::from_utf8_lossy(&approved.unwrap_or_default()),
        String::from_utf8_lossy(proposed),
    ))
}

/// Reads the auditor's verdict. Only the last line counts, so that a quoted verdict is not taken for it.
fn conclusion(report: &str) -> Conclusion {
    let last = report.lines().next_back().unwrap_or_default().to_uppercase();
    match last.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect::<Vec<_>>()[..] {
        ["VERDICT", "PASS"] => Conclusion::Pass,
        ["VERDICT", "FAIL"] => Conclusion::Fail,
        _ => Conclusion::Unsure,
    }
}

/// Returns whether an auditor has upheld the policy whose hash is `subject` and none has refuted it, so that
/// asking until one agrees gains nothing.
pub fn has_passed(store: &Store, subject: &str) -> std::io::Result<bool> {
    let reports = reports::list(store)?;
    let found = |conclusion| {
        reports.iter().any(|it| it.subject.as_deref() == Some(subject) && it.conclusion == conclusion)
    };
    Ok(found(Conclusion::Pass) && !found(Conclusion::Fail))
}
