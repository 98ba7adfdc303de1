//! Judges one command, and prints the verdict with its grounds.

use std::cell::RefCell;
use std::collections::HashSet;
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use judge::Judge;
use machine::Machine;
use model::{Decision, ToolCall, Verdict};

use store::Store;
use world::Observed;

use super::answer::{Answer, TIME_LIMIT, crashed, unreadable_policy};
use super::explain::{self, Grounds};
use super::rows;
use crate::directory::absolute_directory;

#[derive(clap::Args)]
#[command(
    override_usage = "shutgate check [OPTIONS] 'WHOLE COMMAND IN QUOTES'\n       shutgate check [--cwd <DIR>] --jsonl"
)]
pub struct Check {
    /// The command, quoted as one argument
    #[arg(required_unless_present = "jsonl")]
    command: Option<String>,
    /// The folder that it would run in, which need not exist
    #[arg(long, value_name = "DIR")]
    cwd: Option<PathBuf>,
    /// Answer in JSON
    #[arg(long)]
    json: bool,
    /// Judge rows from stdin: {"id", "command"} or {"id", "tool", "input"}, with an optional "cwd"
    #[arg(long, conflicts_with_all = ["command", "json"])]
    jsonl: bool,
}

impl Check {
    pub fn run(self, store: &Store) -> anyhow::Result<ExitCode> {
        let cwd = absolute_directory(self.cwd.as_deref())?;
        let Some(command) = &self.command else {
            rows::answer_all(store, &cwd)?;
            return Ok(ExitCode::SUCCESS);
        };
        crate::terminal::measure();
        // The first byte is the exit code, and the rest is what to print.
        let report = sys::forked::run_forked(TIME_LIMIT, || {
            let (decision, grounds) = judge(store, &ToolCall::shell(command, cwd));
            self.report(command, &decision, &grounds)
        });
        let report = report.unwrap_or_else(|| self.report(command, &crashed(), &Grounds::default()));
        let (code, text) = report.split_first().context("nothing was judged")?;
        // The exit code is the answer, whether or not anyone still reads.
        let _ = anstream::stdout().write_all(text);
        Ok(ExitCode::from(*code))
    }

    fn report(&self, command: &str, decision: &Decision, grounds: &Grounds) -> Vec<u8> {
        let mut report = vec![match decision.verdict() {
            Verdict::Pass => 0,
            Verdict::Auth => 3,
            Verdict::Block => 2,
        }];
        if self.json {
            Answer::new(None, decision).with_grounds(grounds).write_line(&mut report);
        } else {
            report.extend(explain::in_words(command, decision, grounds).into_bytes());
        }
        report
    }
}

fn judge(store: &Store, call: &ToolCall) -> (Decision, Grounds) {
    let machine = Machine::new(store, None, &call.cwd);
    let judge = match Judge::load(store, &machine, machine.seat()) {
        Ok(judge) => judge,
        Err(error) => return (unreadable_policy(&error), Grounds::default()),
    };
    // Each question is listed once with its answer, in the order asked.
    let (facts, seen) = (RefCell::new(Vec::new()), RefCell::new(HashSet::new()));
    let observer = |question: &str, answer: Option<&str>| {
        let fact = answer.map(|answer| format!("{question}: {answer}"));
        facts.borrow_mut().extend(fact.filter(|fact| seen.borrow_mut().insert(fact.clone())));
        None
    };
    let decision = judge.decide(call, &Observed { world: &machine, observer: &observer });
    let grounds = Grounds::new(&decision.effects, facts.take());
    (decision, grounds)
}
