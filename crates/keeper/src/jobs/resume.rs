//! Decides whether a job that was cut off may start again.
//!
//! The gate sees only the words `job resume`, so it is here that the stored command is held to what was
//! judged when it started, and judged again in the world and the environment of today.

use gate::judge::Judge;
use gate::machine::Machine;
use policy::Verdict;
use store::Store;
use store::jobs::{Job, Work};

use super::plan::{self, exists, shell_line};

/// Why `job` cannot be restarted as it is. Empty where it can.
pub fn obstacles(store: &Store, job: &Job) -> anyhow::Result<Vec<String>> {
    let plan = &job.plan;
    let mut obstacles = Vec::new();
    if !exists(&plan.folder) {
        obstacles.push(format!("its folder {} has vanished", plan.folder));
    }
    for (script, digest) in &plan.scripts {
        if !exists(script) {
            obstacles.push(format!("the script {script} has vanished"));
        } else if plan::digest_of(script).as_ref() != Some(digest) {
            obstacles.push(format!("the script {script} has changed since the job started"));
        }
    }
    if obstacles.is_empty() {
        let machine = Machine::new(store, None, plan.project.as_ref().unwrap_or(&plan.folder));
        let call = plan::as_call(&plan.work, &plan.folder)?;
        let findings = Judge::load(store, &machine, machine.seat())?.decide(&call, &machine).findings;
        let refusals = findings.iter().filter(|finding| finding.level.verdict() != Verdict::Pass);
        obstacles
            .extend(refusals.map(|it| format!("the gate does not pass it [{}]: {}", it.code, it.message)));
    }
    Ok(obstacles)
}

/// The project's worktrees that were there when `job` started, and went with the temp folder.
pub fn vanished_worktrees(job: &Job) -> impl Iterator<Item = &String> {
    job.plan.temp_worktrees.iter().filter(|tree| !exists(tree))
}

/// The shell line that starts `job` anew, in the gate's full view.
pub fn command_line(job: &Job) -> String {
    let start = match &job.plan.work {
        Work::Command(words) => format!("start --name {} -- {}", job.name, shell_line(words)),
        Work::Steps { file, arguments } if arguments.is_empty() => shell_line(&["run", "--detach", file]),
        Work::Steps { file, arguments } => {
            format!("{} -- {}", shell_line(&["run", "--detach", file]), shell_line(arguments))
        }
    };
    format!("{} && shutgate job {start}", shell_line(&["cd", &job.plan.folder]))
}
