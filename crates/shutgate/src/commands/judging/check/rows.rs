//! `check --jsonl`: one answer for each row of stdin.
//!
//! Rows are judged in batches, in a copy of this process for each core. A row that crashes or hangs
//! a copy is narrowed down and blocked, and the rest go on. A batch ends when the input pauses, so a caller
//! that waits for each answer gets it, and from a fresh look at the machine.

use std::borrow::Cow;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::time::{Duration, Instant};

use judge::Judges;
use model::{Decision, ToolCall};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use serde::Deserialize;
use serde_json::value::RawValue;
use store::Store;
use sys::forked::Forked;

use super::answer::{Answer, TIME_LIMIT, crashed, fault, unreadable_policy};

const MAX_ROW_BYTES: usize = 16 << 20;
const MAX_BATCH_BYTES: usize = 8 << 20;
/// After this long a copy hands back what it has, so that only a single row can reach the time limit.
const TURN: Duration = Duration::from_millis(500);
/// Fewer rows are not worth a copy, which must look at the machine for itself.
const MIN_SHARE: usize = 1000;
/// A share that outlasts its turn wastes the work on those after it.
const MAX_SHARE: usize = 10_000;
const PAUSE: Timespec = Timespec { tv_sec: 0, tv_nsec: 2_000_000 };
/// How much smaller each try at finding a crashing row is.
const NARROWING: usize = 64;

#[derive(Deserialize)]
struct Row<'a> {
    #[serde(borrow)]
    id: Option<&'a RawValue>,
    command: Option<String>,
    tool: Option<String>,
    input: Option<serde_json::Value>,
    #[serde(borrow)]
    cwd: Option<Cow<'a, str>>,
}

pub fn answer_all(store: &Store, cwd: &str) -> io::Result<()> {
    let mut input = BufReader::with_capacity(1 << 18, io::stdin());
    let mut output = io::stdout();
    while let Some(batch) = next_batch(&mut input)? {
        let rows: Vec<_> = batch.iter().map(Vec::as_slice).collect();
        answer_despite_crashes(&rows, |rows| side_by_side(store, cwd, rows), &mut output)?;
        output.flush()?;
    }
    Ok(())
}

/// Returns the rows that arrive without a pause; `None` at the end of the input.
fn next_batch(input: &mut BufReader<io::Stdin>) -> io::Result<Option<Vec<Vec<u8>>>> {
    let (mut rows, mut size) = (Vec::new(), 0);
    let mut row = Vec::new();
    loop {
        row.clear();
        if input.take(MAX_ROW_BYTES as u64 + 1).read_until(b'\n', &mut row)? == 0 {
            return Ok((!rows.is_empty()).then_some(rows));
        }
        if !row.ends_with(b"\n") && row.len() > MAX_ROW_BYTES {
            input.skip_until(b'\n')?;
        }
        let text = row.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&row);
        if !text.trim_ascii().is_empty() {
            size += text.len();
            rows.push(text.to_vec());
        }
        let is_ready =
            || poll(&mut [PollFd::new(input.get_ref(), PollFlags::IN)], Some(&PAUSE)).is_ok_and(|n| n > 0);
        if size >= MAX_BATCH_BYTES || !input.buffer().contains(&b'\n') && !is_ready() {
            return Ok(Some(rows));
        }
    }
}

/// `answer` gives one line for each of the first few rows, or `None` where one of them crashed it.
fn answer_despite_crashes(
    mut rows: &[&[u8]],
    answer: impl Fn(&[&[u8]]) -> Option<Vec<u8>>,
    output: &mut impl Write,
) -> io::Result<()> {
    let mut most = usize::MAX;
    while let Some(first) = rows.first() {
        let tried = &rows[..most.min(rows.len())];
        let lines = match answer(tried) {
            Some(lines) => lines,
            None if tried.len() > 1 => {
                most = tried.len().div_ceil(NARROWING);
                continue;
            }
            None => {
                most = usize::MAX;
                let mut line = Vec::new();
                Answer::new(Some(id_of(first)), &crashed()).write_line(&mut line);
                line
            }
        };
        output.write_all(&lines)?;
        rows = rows.get(count_lines(&lines)..).unwrap_or_default();
    }
    Ok(())
}

/// Returns the lines for as many of the first `rows` as the copies get through in one turn.
fn side_by_side(store: &Store, cwd: &str, rows: &[&[u8]]) -> Option<Vec<u8>> {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let shares = rows.chunks(rows.len().div_ceil(cores).clamp(MIN_SHARE, MAX_SHARE)).take(cores);
    let start = |share| (share, sys::forked::start(TIME_LIMIT + TURN, || take_turn(store, cwd, share)));
    let copies: Vec<(&[&[u8]], _)> = shares.map(start).collect();
    let (mut all, mut is_whole) = (Vec::new(), true);
    for (share, copy) in copies {
        // Each is heard out, so that none is cut off from the programs that it has started.
        let lines = copy.and_then(Forked::result).filter(|lines| is_whole && lines.ends_with(b"\n"));
        is_whole = lines.as_ref().is_some_and(|lines| count_lines(lines) == share.len());
        all.extend(lines.unwrap_or_default());
    }
    (!all.is_empty()).then_some(all)
}

fn count_lines(lines: &[u8]) -> usize {
    lines.iter().filter(|&&byte| byte == b'\n').count()
}

fn take_turn(store: &Store, cwd: &str, rows: &[&[u8]]) -> Vec<u8> {
    let started = Instant::now();
    let mut judges = Judges::new(store);
    let mut lines = Vec::new();
    for text in rows {
        let (id, decision) = match read(text, cwd) {
            Ok((id, call)) => {
                (id, judges.decide(&call, &call.cwd, None).unwrap_or_else(|error| unreadable_policy(&error)))
            }
            Err(problem) => (id_of(text), malformed(&problem)),
        };
        Answer::new(Some(id), &decision).write_line(&mut lines);
        if started.elapsed() > TURN {
            break;
        }
    }
    lines
}

fn read<'a>(text: &'a [u8], start: &str) -> anyhow::Result<(&'a RawValue, ToolCall)> {
    anyhow::ensure!(text.len() <= MAX_ROW_BYTES, "it is over 16 MiB");
    anyhow::ensure!(text.trim_ascii_start().starts_with(b"{"), "it is not a JSON object");
    let row: Row = serde_json::from_slice(text)?;
    let cwd = match row.cwd {
        Some(cwd) if cwd.starts_with('/') => cwd.into_owned(),
        Some(cwd) => model::path::join(start, &cwd),
        None => start.into(),
    };
    let call = match (row.command, row.tool, row.input) {
        (Some(command), None, None) => ToolCall::shell(command, cwd),
        (None, Some(tool), Some(input)) => hosts::claude_call(&tool, &input, &cwd)?,
        _ => anyhow::bail!(r#"it needs either "command", or "tool" and "input""#),
    };
    Ok((row.id.unwrap_or(RawValue::NULL), call))
}

fn malformed(problem: &anyhow::Error) -> Decision {
    fault("fault.payload", format!("the row cannot be read: {problem}"), "")
}

/// Returns the id of a row whose other fields may be wrong.
fn id_of(text: &[u8]) -> &RawValue {
    #[derive(Deserialize)]
    struct Named<'a> {
        #[serde(borrow)]
        id: &'a RawValue,
    }
    serde_json::from_slice::<Named>(text).map_or(RawValue::NULL, |row| row.id)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_rows_that_crash_are_blocked() {
        let texts: Vec<_> = (0..500).map(|id| format!("{{\"id\":{id}}}\n")).collect();
        let rows: Vec<_> = texts.iter().map(String::as_bytes).collect();
        let crashing = [0, 77, 78, 499];
        let answer = |tried: &[&[u8]]| {
            let turn = &tried[..tried.len().min(100)];
            (!crashing.iter().any(|&id| turn.contains(&rows[id]))).then(|| turn.concat())
        };
        let mut output = Vec::new();
        answer_despite_crashes(&rows, answer, &mut output).unwrap();
        let lines: Vec<serde_json::Value> =
            output.lines().map(|line| line.unwrap().parse().unwrap()).collect();
        assert_eq!(lines.len(), 500);
        for (id, line) in lines.iter().enumerate() {
            assert_eq!((&line["id"], line["verdict"] == "block"), (&id.into(), crashing.contains(&id)));
        }
    }
}
