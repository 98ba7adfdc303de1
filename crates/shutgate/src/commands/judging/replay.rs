//! `shutgate replay`: judges past calls again, on the machine as it is today.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use hosts::transcripts;
use jiff::Timestamp;
use judge::PolicyText;
use judge::replay::{Difference, PastDecision, Replayer, Tally};
use model::{Action, ToolCall};
use store::Store;
use store::text::visible;

use crate::directory::absolute_directory;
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

impl Replay {
    pub fn run(self, store: &Store) -> anyhow::Result<ExitCode> {
        let candidate = PolicyText::named(store, self.policy.as_deref())?;
        let mut replayer = Replayer::new(store, candidate.layer, PolicyText::approved(store)?.layer);
        let out = &mut std::io::BufWriter::new(anstream::stdout());
        let from_record = self.paths.is_empty() && !self.transcripts;
        if from_record {
            for record in audit::forwards(store)? {
                PastDecision::from_record(record?)
                    .map_or(Ok(()), |past| self.judge(&past, &mut replayer, out))?;
            }
        }
        let cwd = absolute_directory(None)?;
        let files = self.files(store)?;
        if !from_record {
            progress(&format!(
                "Judging the calls in {}…",
                store::text::count(files.len() as u64, "transcript")
            ));
        }
        for file in files {
            let calls = transcripts::read(&file, &cwd).with_context(|| file.display().to_string())?;
            calls
                .into_iter()
                .try_for_each(|call| self.judge(&PastDecision::from_transcript(call), &mut replayer, out))?;
        }
        if !self.json {
            sum_up(&replayer.tally, from_record, out)?;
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

    fn judge(
        &self,
        past: &PastDecision,
        replayer: &mut Replayer,
        out: &mut impl Write,
    ) -> anyhow::Result<()> {
        if past.time.is_some() && past.time < self.since {
            return Ok(());
        }
        let Some(Difference { decision, by_the_candidate }) = replayer.judge(past)? else { return Ok(()) };
        let verdict = decision.verdict();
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

fn sum_up(tally: &Tally, from_record: bool, out: &mut impl Write) -> std::io::Result<()> {
    if tally.calls == 0 && from_record {
        return writeln!(out, "The record holds no such calls. Try `shutgate replay --transcripts`.");
    }
    let gap = if tally.changed > 0 { "\n" } else { "" };
    writeln!(out, "{gap}{STRONG}{} of {} verdicts would change.{STRONG:#}", tally.changed, tally.calls)?;
    if tally.not_by_the_candidate > 0 {
        let cause = "the files or the policy have changed since";
        writeln!(out, "* {} would under the approved policy too: {cause}.", tally.not_by_the_candidate)?;
    }
    for ((code, stops), calls) in &tally.by_rule {
        writeln!(out, "{calls:7} {} by {code}", if *stops { "stopped" } else { "noted" })?;
    }
    Ok(())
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
