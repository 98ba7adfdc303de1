//! `shutgate replay`: judges past calls again, on the machine as it is today.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use hosts::transcripts;
use jiff::Timestamp;
use judge::Judges;
use model::{Action, Decision, Level, ToolCall, Verdict};
use serde::Serialize;
use store::Store;
use store::text::visible;

use super::policy::Text;
use crate::terminal::{FAINT, STRONG, label, progress};

#[derive(clap::Args)]
pub struct Replay {
    /// Transcripts of Claude Code, Codex, Gemini or Copilot, or folders of them. Without any, the record
    paths: Vec<PathBuf>,
    /// Read every host's transcripts from where it keeps them
    #[arg(long, conflicts_with = "paths")]
    transcripts: bool,
    /// The candidate for the owner's policy. Without it, ~/.shutgate/policy.toml as it is edited
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
    /// Only calls from this time on, such as 7d or 2027-01-31
    #[arg(long, value_name = "TIME", value_parser = audit::period::parse_time)]
    since: Option<Timestamp>,
    /// One line of JSON for each call that is listed
    #[arg(long)]
    json: bool,
}

/// A past call, and its verdict then. A call in a transcript met no gate, which is a PASS.
#[derive(Serialize)]
struct Past {
    time: Option<Timestamp>,
    host: String,
    session: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    record: Option<u64>,
    was: Verdict,
    /// Part of the call was redacted, so the verdict may not be the real call's.
    partial: bool,
    #[serde(skip)]
    seat: Option<String>,
    #[serde(skip)]
    start: String,
    #[serde(skip)]
    call: ToolCall,
}

struct Tally {
    candidate: Judges,
    /// Tells what the candidate changes from what has changed on the machine.
    approved: Judges,
    calls: usize,
    changed: usize,
    not_by_the_candidate: usize,
    /// How many calls each rule would stop, and how many it would only note.
    by_rule: BTreeMap<(String, bool), usize>,
}

impl Replay {
    pub fn run(self, store: &Store) -> anyhow::Result<ExitCode> {
        let judges = Judges::new(store);
        let mut tally = Tally {
            candidate: judges.with_candidate(Text::named(store, self.policy.as_deref())?.layer),
            approved: judges.with_candidate(Text::approved(store)?.layer),
            calls: 0,
            changed: 0,
            not_by_the_candidate: 0,
            by_rule: BTreeMap::new(),
        };
        let out = &mut std::io::BufWriter::new(anstream::stdout());
        let from_record = self.paths.is_empty() && !self.transcripts;
        if from_record {
            for record in audit::forwards(store)? {
                recorded(record?).map_or(Ok(()), |past| self.judge(&past, &mut tally, out))?;
            }
        }
        let cwd = super::absolute_directory(None)?;
        let files = self.files(store)?;
        if !from_record {
            progress(&format!(
                "Judging the calls in {}…",
                store::text::count(files.len() as u64, "transcript")
            ));
        }
        for file in files {
            let calls = transcripts::read(&file, &cwd).with_context(|| file.display().to_string())?;
            calls.into_iter().try_for_each(|call| self.judge(&transcribed(call), &mut tally, out))?;
        }
        if !self.json {
            tally.sum_up(from_record, out)?;
        }
        out.flush()?;
        Ok(ExitCode::SUCCESS)
    }

    fn files(&self, store: &Store) -> anyhow::Result<Vec<PathBuf>> {
        let mut files = if self.transcripts { transcripts::of_all_hosts(store.home())? } else { Vec::new() };
        for path in &self.paths {
            files.extend(transcripts::at(path).with_context(|| path.display().to_string())?);
        }
        Ok(files)
    }

    fn judge(&self, past: &Past, tally: &mut Tally, out: &mut impl Write) -> anyhow::Result<()> {
        if past.time.is_some() && past.time < self.since {
            return Ok(());
        }
        let decide = |judges: &mut Judges| judges.decide(&past.call, &past.start, past.seat.as_deref());
        let decision = decide(&mut tally.candidate)?;
        tally.count(&decision);
        let verdict = decision.verdict();
        if verdict == past.was {
            return Ok(());
        }
        let by_the_candidate = past.record.is_none() || decide(&mut tally.approved)?.verdict() != verdict;
        tally.changed += 1;
        tally.not_by_the_candidate += usize::from(!by_the_candidate);

        let call = summary(&past.call);
        let reasons = decision
            .findings
            .iter()
            .map(|finding| (finding.rule.as_str(), redact::secrets(&finding.message)));
        if self.json {
            let mut line = serde_json::json!(past);
            line["call"] = call.into();
            line["verdict"] = serde_json::json!(verdict);
            line["by_the_candidate"] = by_the_candidate.into();
            line["reasons"] = reasons
                .map(|(code, message)| serde_json::json!({"code": code, "message": message}))
                .collect();
            return Ok(writeln!(out, "{line}")?);
        }
        let ((was, was_style), (now, style)) = (label(past.was), label(verdict));
        let time = past.time.map(store::text::local_time).unwrap_or_default();
        let number = past.record.map(|number| format!(" #{number}")).unwrap_or_default();
        let mark = if by_the_candidate { "" } else { " *" };
        let redacted = if past.partial { " (judged as redacted)" } else { "" };
        let source = format!("{time} {}{number}{redacted}", visible(&past.host));
        writeln!(
            out,
            "{was_style}{was}{was_style:#} -> {style}{now}{style:#}{mark}  {:.200}  {FAINT}{source}{FAINT:#}",
            visible(&call)
        )?;
        Ok(reasons
            .take(3)
            .try_for_each(|(code, message)| writeln!(out, "    [{code}] {}", visible(&message)))?)
    }
}

impl Tally {
    fn count(&mut self, decision: &Decision) {
        self.calls += 1;
        let rules =
            decision.findings.iter().map(|finding| (finding.rule.to_string(), finding.level >= Level::Auth));
        for rule in rules.collect::<std::collections::BTreeSet<_>>() {
            *self.by_rule.entry(rule).or_default() += 1;
        }
    }

    fn sum_up(&self, from_record: bool, out: &mut impl Write) -> std::io::Result<()> {
        if self.calls == 0 && from_record {
            return writeln!(out, "The record holds no such calls. Try `shutgate replay --transcripts`.");
        }
        let gap = if self.changed > 0 { "\n" } else { "" };
        writeln!(out, "{gap}{STRONG}{} of {} verdicts would change.{STRONG:#}", self.changed, self.calls)?;
        if self.not_by_the_candidate > 0 {
            let cause = "the files or the policy have changed since";
            writeln!(out, "* {} would under the approved policy too: {cause}.", self.not_by_the_candidate)?;
        }
        for ((code, stops), calls) in &self.by_rule {
            writeln!(out, "{calls:7} {} by {code}", if *stops { "stopped" } else { "noted" })?;
        }
        Ok(())
    }
}

/// A fault's verdict says nothing of the policy, and in a panic window it is the one that would have been.
fn recorded(record: audit::Record) -> Option<Past> {
    let call = record.tool_call().filter(|_| record.fault.is_none() && !record.is_probe())?;
    Some(Past {
        time: Some(record.time),
        was: record.would_be.or(record.verdict)?,
        host: record.host,
        session: record.session,
        record: Some(record.seq),
        partial: record.partial,
        seat: Some(record.seat),
        start: record.cwd,
        call,
    })
}

fn transcribed(past: transcripts::PastCall) -> Past {
    let transcripts::PastCall { host, session, time, start, call } = past;
    Past {
        time,
        host: host.name().into(),
        session,
        record: None,
        was: Verdict::Pass,
        partial: false,
        seat: None,
        start,
        call,
    }
}

/// A call in a few words, without secrets or a file's contents.
fn summary(call: &ToolCall) -> String {
    let text = match call.actions.first() {
        Some(Action::Shell { command }) => command.clone(),
        Some(
            Action::Read { path }
            | Action::Search { path, .. }
            | Action::List { path }
            | Action::Write { path, .. }
            | Action::Edit { path, .. }
            | Action::Delete { path }
            | Action::Move { from: path, .. }
            | Action::Fetch { url: path },
        ) => format!("{} {path}", call.tool),
        _ => call.tool.clone(),
    };
    redact::secrets(&text).into()
}
