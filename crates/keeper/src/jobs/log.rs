//! Reads a job's log, which may be huge and may hold anything.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::time::Duration;

use anyhow::{Context, ensure};
use regex::bytes::{Regex, RegexBuilder};
use rustix::fs::SeekFrom;
use store::Store;

use super::control;
use super::poller::Poller;
use super::record::{Job, JobName};
use super::state::JobState;

/// How much is read at once, and so the longest line that is matched or shown whole.
const WINDOW: usize = 1 << 20;
const MAX_LINE_SHOWN: usize = 4 << 10;

/// Returns the last `count` lines of this run, from the log's last mebibyte, made safe to show.
pub fn tail(store: &Store, job: &Job, count: usize) -> anyhow::Result<Vec<String>> {
    let (log, from) = open(store, job)?;
    let size = log.metadata()?.len();
    let from = if from > size { 0 } else { from }.max(size.saturating_sub(WINDOW as u64));
    let mut window = vec![0; WINDOW];
    let read = log.read_at(&mut window, from)?;
    let mut lines: Vec<_> =
        window[..read].split_inclusive(|&byte| byte == b'\n').rev().take(count).map(shown).collect();
    lines.reverse();
    Ok(lines)
}

#[derive(Debug, PartialEq, Eq)]
pub enum WaitOutcome {
    /// The first line that matches, made safe to show.
    Matched(String),
    Ended(JobState),
    TimedOut,
}

/// Waits until a line of this run matches `pattern`, the job ends, or `limit` has passed.
pub fn wait(
    store: &Store,
    name: &JobName,
    pattern: Option<&str>,
    limit: Duration,
) -> anyhow::Result<WaitOutcome> {
    let first = control::find(store, name)?;
    let mut search = pattern.map(|pattern| Search::new(store, &first, pattern)).transpose()?;
    let mut poller = Poller::within(limit);
    loop {
        let (job, state) = control::with_state(store, control::find(store, name)?)?;
        ensure!(job.started == first.started, "job {name} has been started anew");
        // The log is read after the state, so that a job's last lines are not missed.
        if let Some(line) = search.as_mut().map(|search| search.advance(&poller)).transpose()?.flatten() {
            return Ok(WaitOutcome::Matched(line));
        } else if state != JobState::Running && search.as_ref().is_none_or(|search| search.has_read_all) {
            return Ok(WaitOutcome::Ended(state));
        } else if !poller.pause() {
            return Ok(WaitOutcome::TimedOut);
        }
    }
}

/// Looks through a growing log, reading each whole line once.
struct Search {
    log: File,
    pattern: Regex,
    offset: u64,
    window: Vec<u8>,
    has_read_all: bool,
}

impl Search {
    fn new(store: &Store, job: &Job, pattern: &str) -> anyhow::Result<Self> {
        let pattern = RegexBuilder::new(pattern).multi_line(true).crlf(true).build();
        let pattern = pattern.context("--until is not a regular expression")?;
        let (log, offset) = open(store, job)?;
        Ok(Self { log, pattern, offset, window: vec![0; WINDOW], has_read_all: false })
    }

    /// Reads on to a match, the log's end or the deadline.
    fn advance(&mut self, poller: &Poller) -> io::Result<Option<String>> {
        if self.log.metadata()?.len() < self.offset {
            // Somebody emptied it.
            self.offset = 0;
        }
        loop {
            // The middle of a long log has been freed, and may be far larger than what is left.
            self.offset = rustix::fs::seek(&self.log, SeekFrom::Data(self.offset)).unwrap_or(self.offset);
            let read = self.log.read_at(&mut self.window, self.offset)?;
            let text = &self.window[..read];
            let whole_lines = text.iter().rposition(|&byte| byte == b'\n').map(|last| last + 1);
            self.has_read_all = read < WINDOW;
            // A last line without a break is matched too, since it may be a prompt, and is read again.
            let searched = if self.has_read_all { text } else { &text[..whole_lines.unwrap_or(read)] };
            if let Some(line) = matching_line(&self.pattern, searched) {
                return Ok(Some(line));
            }
            // A line longer than the window is read in halves that overlap.
            self.offset += whole_lines.unwrap_or(if self.has_read_all { 0 } else { WINDOW / 2 }) as u64;
            if self.has_read_all || poller.time_left().is_zero() {
                return Ok(None);
            }
        }
    }
}

fn matching_line(pattern: &Regex, text: &[u8]) -> Option<String> {
    let stripped = text.contains(&0x1b).then(|| without_escapes(text));
    let text = stripped.as_deref().unwrap_or(text);
    let found = pattern.find(text).filter(|found| found.start() < text.len())?.start();
    let is_break = |byte: &u8| matches!(byte, b'\n' | b'\r');
    let start = text[..found].iter().rposition(is_break).map_or(0, |last| last + 1);
    text[start..].split(is_break).next().map(shown)
}

/// Strips escape sequences line by line, so that one that never ends hides no more than its line.
fn without_escapes(text: &[u8]) -> Vec<u8> {
    let mut plain = Vec::with_capacity(text.len());
    for line in text.split(|&byte| byte == b'\n') {
        anstream::adapter::strip_bytes(line).for_each(|part| plain.extend_from_slice(part));
        plain.push(b'\n');
    }
    plain.pop();
    plain
}

/// Makes a line safe to show. It drops colours, and keeps only the last drawing of a progress bar.
fn shown(line: &[u8]) -> String {
    let line = without_escapes(line);
    let line = line.trim_ascii_end().rsplit(|&byte| byte == b'\r').next().unwrap_or_default();
    let text = String::from_utf8_lossy(&line[..line.len().min(MAX_LINE_SHOWN)]);
    store::text::visible_lines(&text).into_owned() + if line.len() > MAX_LINE_SHOWN { "…" } else { "" }
}

/// Returns the log, and where this run begins in it.
fn open(store: &Store, job: &Job) -> anyhow::Result<(File, u64)> {
    let from =
        job.log_from.with_context(|| format!("job {} has no log: it was run without --detach", job.name))?;
    Ok((super::record::open_log(store, &job.name)?, from))
}
