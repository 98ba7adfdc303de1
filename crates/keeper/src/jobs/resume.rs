//! Decides whether a job that was cut off may start again.
//!
//! The gate sees only the words `job resume`, so it is here that the stored command is held to what was
//! judged when it started, and judged again in the world and the environment of today.

use std::collections::BTreeSet;

use judge::Judge;
use machine::Machine;
use model::{Finding, Level, Verdict};
use store::Store;

use super::journal::Journal;
use super::plan::{self, exists};
use super::record::{Job, Plan, Work};
use super::steps::Step;

/// Returns why `job` cannot be restarted as it is. Empty where it can.
pub fn obstacles(store: &Store, job: &Job) -> anyhow::Result<Vec<String>> {
    let plan = &job.plan;
    let mut obstacles = Vec::new();
    if !exists(&plan.directory) {
        obstacles.push(format!("its folder {} has vanished", plan.directory));
    }
    for (script, digest) in &plan.scripts {
        if !exists(script) {
            obstacles.push(format!("the script {script} has vanished"));
        } else if plan::digest_of(script).as_ref() != Some(digest) {
            obstacles.push(format!("the script {script} has changed since the job started"));
        }
    }
    if obstacles.is_empty() {
        let describe = |it: Finding| format!("the gate does not pass it [{}]: {}", it.rule, it.message);
        obstacles.extend(refusals(store, plan)?.into_iter().map(describe));
    }
    Ok(obstacles)
}

fn refusals(store: &Store, plan: &Plan) -> anyhow::Result<Vec<Finding>> {
    let journal = match &plan.work {
        Work::Steps { file, .. } => Some(Journal::open(store, file, &plan.directory)?),
        Work::Command(_) => None,
    };
    let has_finished =
        |step: &Step| journal.as_ref().is_some_and(|it| it.has_finished(step.name, &step.digest));
    let call = plan::as_call(&plan.work, &plan.directory, has_finished)?;
    let machine = Machine::new(store, None, plan.project.as_ref().unwrap_or(&plan.directory));
    let mut findings = Judge::load(store, &machine, machine.seat())?.decide(&call, &machine).findings;
    findings
        .retain(|finding| finding.level.verdict() != Verdict::Pass && !replaces_own_output(finding, plan));
    Ok(findings)
}

/// Says whether a finding is only about overwriting the job's own half-made output, which a resume is for.
fn replaces_own_output(finding: &Finding, plan: &Plan) -> bool {
    (finding.rule.as_str(), finding.level) == ("work.replace", Level::Auth)
        && !finding.losses.is_empty()
        && finding.losses.iter().all(|loss| plan.outputs.iter().any(|file| loss.path() == Some(file)))
}

/// Returns the worktrees that went with the temp directory: this project's, and those that `jobs` knew.
pub fn vanished_worktrees(machine: &Machine, jobs: &[Job]) -> BTreeSet<String> {
    let known = jobs.iter().flat_map(|job| job.plan.temp_worktrees.iter().cloned());
    plan::temp_worktrees(machine).chain(known).filter(|tree| !exists(tree)).collect()
}

/// Returns the shell line that starts `job` anew, in the gate's full view.
pub fn command_line(job: &Job) -> String {
    let start = match &job.plan.work {
        Work::Command(words) => format!("start --name {} -- {}", job.name, model::value::line(words)),
        Work::Steps { file, arguments } if arguments.is_empty() => {
            model::value::line(&["run", "--detach", file])
        }
        Work::Steps { file, arguments } => {
            format!("{} -- {}", model::value::line(&["run", "--detach", file]), model::value::line(arguments))
        }
    };
    format!("{} && shutgate job {start}", model::value::line(&["cd", &job.plan.directory]))
}
