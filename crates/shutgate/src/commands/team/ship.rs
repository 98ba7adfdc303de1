//! `ship`: the check that opens the gate, a person's way around it, and the chain to production.

use std::io::{IsTerminal, Write, stdin, stdout};
use std::process::ExitCode;
use std::time::Duration;

use anstream::eprintln;
use anyhow::{Context, bail, ensure};
use approval::factors::Leeway;
use judge::Judge;
use keeper::jobs::plan;
use machine::Machine;
use model::{Level, ToolCall, Verdict, known};
use ship::chain::{self, Ending, Shipment};
use ship::{Operator, Page, Progress, Tree, check};
use store::Store;
use store::text::visible;

use crate::presence;
use crate::terminal::{self, BAD, GOOD};

const FETCH_TIMEOUT: Duration = Duration::from_secs(20);
const MAX_REDIRECTS: u32 = 5;

const EXIT_CODES: &str = "\
Exit codes:
   0  shipped
  10  the check failed
  11  the preview could not be deployed
  12  the preview failed its probe or its check
  13  the promotion failed, so production may be in either state
  14  it is live, and production answers wrongly";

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
    #[command(after_help = EXIT_CODES)]
    Run {
        /// How long a site may take to answer as it should
        #[arg(long, value_name = "SECONDS", default_value_t = 30)]
        wait: u32,
    },
}

impl Command {
    pub fn run(self, store: &Store) -> anyhow::Result<ExitCode> {
        let machine = plan::machine(store)?;
        let root = known!(world::tree_of(&plan::current_directory()?, &machine))
            .context("this folder is in no project. Run it in the one that you mean to ship")?;
        let judge = Judge::load(store, &machine, machine.seat())?;
        let tree = Tree::new(store, &machine, &root, machine.seat(), judge.in_force(), &Terminal)?;
        match self {
            Command::Check => {
                vet(&judge, &machine, &root, "shutgate ship check")?;
                let failed = check::run_all(&tree)?.iter().any(|run| run.failure.is_some());
                Ok(if failed { (Ending::CheckFailed as u8).into() } else { ExitCode::SUCCESS })
            }
            Command::AcceptRisk { reason } => {
                check::accept_risk(&tree, &reason, || {
                    presence::prove(store, "ship without a pass", Leeway::None)
                })?;
                eprintln!(
                    "shutgate: {} may ship as it is now. Any change closes the gate again.",
                    visible(&root)
                );
                Ok(ExitCode::SUCCESS)
            }
            Command::Run { wait } => {
                let vet = || vet(&judge, &machine, &root, "shutgate ship run");
                let Shipment { ending, message, recorded } =
                    chain::run(&tree, Duration::from_secs(wait.into()), vet)?;
                let style = if ending == Ending::Shipped { GOOD } else { BAD };
                eprintln!("shutgate: {style}{}{style:#}", visible(&message));
                if let Err(error) = recorded {
                    eprintln!("shutgate: {error:#}");
                }
                Ok((ending as u8).into())
            }
        }
    }
}

/// Judges the policy's commands, and asks about them where that is needed. A project can bring its own, so
/// they are judged even where no hook has seen `command`.
fn vet(judge: &Judge, machine: &Machine, root: &str, command: &str) -> anyhow::Result<()> {
    let mut decision = judge.decide(&ToolCall::shell(command, root), machine);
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

struct Terminal;

impl Operator for Terminal {
    fn report(&self, progress: Progress) {
        match progress {
            Progress::Running(command) => eprintln!("shutgate: running {}", visible(command)),
            Progress::Output(bytes) => drop(stdout().write_all(bytes)),
            Progress::Checked { tree, failure } => {
                let (style, verdict) =
                    failure.map_or((GOOD, "passed".into()), |why| (BAD, format!("failed: {why}")));
                eprintln!("shutgate: {style}the check {}{style:#} (tree {tree:.12})", visible(&verdict));
            }
            Progress::Probing(wait) => {
                terminal::progress(&format!(
                    "Waiting up to {} s for the site to answer as it should.",
                    wait.as_secs()
                ));
            }
        }
    }

    fn fetch(&self, url: &str) -> anyhow::Result<Page> {
        let request = https::agent(FETCH_TIMEOUT).get(url).config().max_redirects(MAX_REDIRECTS).build();
        let (head, body) = request.call()?.into_parts();
        let tags = head.headers.get_all("x-robots-tag").iter();
        Ok(Page {
            is_success: head.status.is_success(),
            status: head.status.to_string(),
            robots_tags: tags.map(|tag| String::from_utf8_lossy(tag.as_bytes()).into()).collect(),
            body: Box::new(body.into_reader()),
        })
    }
}
