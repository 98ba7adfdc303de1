//! `job resume`.

use std::io::{Write, stdout};

use anyhow::ensure;
use keeper::jobs::launch::Launch;
use keeper::jobs::record::{Job, JobName};
use keeper::jobs::{self, JobState, plan, resume};
use store::Store;
use store::text::count;

use super::list::{self, shown};

#[derive(clap::Args)]
pub struct Resume {
    /// Only these [default: this project's, or outside a project all]
    #[arg(value_name = "JOB")]
    names: Vec<JobName>,
    /// The jobs of every project
    #[arg(long, conflicts_with = "names")]
    all: bool,
    /// Only say what would be restarted
    #[arg(long)]
    dry_run: bool,
}

impl Resume {
    pub fn run(self, store: &Store) -> anyhow::Result<u8> {
        let machine = plan::machine(store)?;
        let (jobs, elsewhere) =
            self.chosen(store, machine.places().project.as_ref().filter(|_| !self.all))?;
        let mut out = stdout();
        if jobs.is_empty() {
            writeln!(out, "No job was cut off{}.", if elsewhere > 0 { " in this project" } else { "" })?;
        }
        let mut status = 0;
        for job in &jobs {
            let obstacles = self.restart(store, job).unwrap_or_else(|error| vec![format!("{error:#}")]);
            let outcome = match (obstacles.is_empty(), self.dry_run) {
                (true, true) => "would be restarted",
                (true, false) => "restarted",
                (false, _) => "not restarted",
            };
            writeln!(out, "{} {outcome}: {}", job.name, shown(&list::command(job)))?;
            obstacles.iter().try_for_each(|obstacle| writeln!(out, "  {}", shown(obstacle)))?;
            if !obstacles.is_empty() {
                writeln!(out, "  To start it anew: {}", shown(&resume::command_line(job)))?;
                writeln!(out, "  To give it up: shutgate job stop {}", job.name)?;
                status = 1;
            }
        }
        for tree in resume::vanished_worktrees(&machine, &jobs) {
            writeln!(
                out,
                "The worktree {} has vanished. Its commits are still in the repository.",
                shown(&tree)
            )?;
        }
        if elsewhere > 0 {
            writeln!(out, "Cut off in other projects: {}. --all takes those too.", count(elsewhere, "job"))?;
        }
        Ok(status)
    }

    /// Returns the jobs to restart, and how many of other projects are left out.
    fn chosen(&self, store: &Store, project: Option<&String>) -> anyhow::Result<(Vec<Job>, u64)> {
        let (mut chosen, mut elsewhere) = (Vec::new(), 0);
        for name in &self.names {
            let (job, state) = jobs::with_state(store, jobs::find(store, name)?)?;
            ensure!(state == JobState::CutOff, "job {name} was not cut off: its state is `{state}`");
            chosen.push(job);
        }
        if self.names.is_empty() {
            for job in list::readable_jobs(store) {
                let (job, state) = jobs::with_state(store, job)?;
                match state {
                    JobState::CutOff if project.is_none() || project == job.plan.project.as_ref() => {
                        chosen.push(job)
                    }
                    JobState::CutOff => elsewhere += 1,
                    _ => {}
                }
            }
        }
        Ok((chosen, elsewhere))
    }

    /// Returns what stood in the way.
    fn restart(&self, store: &Store, job: &Job) -> anyhow::Result<Vec<String>> {
        let obstacles = resume::obstacles(store, job)?;
        if obstacles.is_empty() && !self.dry_run {
            Launch::again(store, job)?.detached()?;
        }
        Ok(obstacles)
    }
}
