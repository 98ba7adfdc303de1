//! `ship`: the check that opens the gate, a person's way around it, and the chain to production.

mod chain;
mod check;
mod probe;

use std::io::{IsTerminal, stdin};
use std::process::{ExitCode, Stdio};
use std::time::Duration;

use anyhow::{Context, anyhow, bail, ensure};
use audit::{self, Record};
use judge::Judge;
use keeper::jobs::plan;
use machine::Machine;
use model::{Fact, Level, ToolCall, Verdict, known};
use store::Store;
use store::text::visible;
use world::{Check, ShipChecks, TreeState};

use self::chain::Ending;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Run the policy's check, and keep its verdict for this exact tree. Exits 10 if it fails
    Check,
    /// Let this exact tree ship though its check has not passed. For a person
    AcceptRisk {
        /// Why that is right. It goes on record
        #[arg(long, value_name = "TEXT")]
        reason: String,
    },
    /// Check, deploy a preview, test it, promote it, and probe production
    #[command(after_help = chain::EXIT_CODES)]
    Run {
        /// How long a site may take to answer as it should
        #[arg(long, value_name = "SECONDS", default_value_t = 30)]
        wait: u32,
    },
}

impl Command {
    pub fn run(self, store: &Store) -> anyhow::Result<ExitCode> {
        let tree = Tree::here(store)?;
        match self {
            Command::Check => {
                tree.vet("shutgate ship check")?;
                let failed = check::run_all(&tree)?.iter().any(|run| run.failure.is_some());
                Ok(if failed { Ending::CheckFailed.into() } else { ExitCode::SUCCESS })
            }
            Command::AcceptRisk { reason } => check::accept_risk(&tree, &reason).map(|()| ExitCode::SUCCESS),
            Command::Run { wait } => Ok(chain::run(&tree, Duration::from_secs(wait.into()))?.into()),
        }
    }
}

/// The tree that the current directory belongs to, under the policies that the gate would use here.
struct Tree<'s> {
    store: &'s Store,
    machine: Machine,
    judge: Judge,
    root: String,
    /// At least one.
    checks: Vec<Check>,
}

impl<'s> Tree<'s> {
    fn here(store: &'s Store) -> anyhow::Result<Self> {
        let machine = plan::machine(store)?;
        let root = known!(world::tree_of(&plan::current_directory()?, &machine))
            .context("this folder is in no project. Run it in the one that you mean to ship")?;
        let judge = Judge::load(store, &machine, machine.seat())?;
        let mut checks = Vec::new();
        for check in judge.in_force().ships().iter().filter_map(|ship| ship.check_of(&root)) {
            checks.extend((!checks.contains(&check)).then_some(check));
        }
        ensure!(!checks.is_empty(), "no policy sets a check. That takes `check = \"COMMAND\"` under [ship]");
        Ok(Self { store, machine, judge, root, checks })
    }

    /// A project can bring its own commands, so they are judged even where no hook has seen this one.
    fn vet(&self, command: &str) -> anyhow::Result<()> {
        let mut decision = self.judge.decide(&ToolCall::shell(command, &self.root), &self.machine);
        // Going live is what was asked for.
        decision
            .findings
            .retain(|finding| finding.level >= Level::Auth && finding.rule.as_str() != "ship.production");
        let lines =
            decision.findings.iter().map(|found| format!("\n  [{}] {}", found.rule, visible(&found.message)));
        let objections: String = lines.collect();
        match decision.verdict() {
            Verdict::Pass => Ok(()),
            Verdict::Block => bail!("the policy's commands are blocked:{objections}"),
            // The hook has had it approved.
            Verdict::Auth if hosts::agents::running_this().is_some() => Ok(()),
            Verdict::Auth => {
                ensure!(stdin().is_terminal(), "the policy's commands need a person's approval:{objections}");
                eprint!("The policy's commands need your approval:{objections}\nRun them? [y/N] ");
                let answer = stdin().lines().next().transpose()?.unwrap_or_default();
                ensure!(matches!(answer.trim(), "y" | "yes"), "nothing was run");
                Ok(())
            }
        }
    }

    /// A machine keeps its answers, so each look takes a new one.
    fn snapshot(&self, check: &Check) -> anyhow::Result<TreeState> {
        let snapshot = Machine::new(self.store, None, &self.root).tree_state(check);
        match snapshot {
            Fact::Known(state) => Ok(state),
            Fact::Unknown(why) => Err(anyhow!("{} cannot be hashed: {why}", self.root)),
        }
    }

    fn shell(&self, command: &str) -> std::process::Command {
        eprintln!("shutgate: running {}", visible(command));
        let mut shell = std::process::Command::new("/bin/sh");
        shell.args(["-c", command]).current_dir(&self.root).stdin(Stdio::null());
        shell
    }

    fn record(&self, event: Record) -> anyhow::Result<()> {
        let event = event.by("", self.machine.seat(), "").with_detail("root", &*self.root);
        audit::append(self.store, &event).map(drop).context("the record cannot be written")
    }
}
