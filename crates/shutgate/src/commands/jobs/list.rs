//! `job list`.

use std::io::{Write, stdout};

use anstyle::Style;
use keeper::jobs::JobState;
use keeper::jobs::record::{self, Job, Work};
use redact::secrets_in_command;
use serde_json::json;
use store::Store;
use store::text::{local_time, visible};

use crate::terminal::table;

#[derive(clap::Args)]
pub struct List {
    /// One JSON object a line
    #[arg(long)]
    json: bool,
}

impl List {
    pub fn run(self, store: &Store) -> anyhow::Result<()> {
        let mut rows = Vec::new();
        for job in readable_jobs(store) {
            let (job, state) = keeper::jobs::with_state(store, job)?;
            let command = command(&job);
            let pid = job.process.map(|process| process.pid).filter(|_| state == JobState::Running);
            if self.json {
                let row = json!({
                    "name": job.name, "state": state.name(), "status": job.end.and_then(|end| end.status),
                    "pid": pid, "started": job.started, "ended": job.end.map(|end| end.time),
                    "folder": job.plan.directory, "command": secrets_in_command(&command),
                    "log": job.log_from.map(|_| record::log_path(store, &job.name).to_string_lossy().into_owned()),
                });
                writeln!(stdout(), "{row}")?;
            } else {
                rows.push((
                    Style::new(),
                    [
                        job.name.to_string(),
                        state.to_string(),
                        pid.map(|pid| pid.to_string()).unwrap_or_default(),
                        local_time(job.started),
                        shown(&job.plan.directory),
                        shown(&command),
                    ],
                ));
            }
        }
        match (self.json, rows.is_empty()) {
            (true, _) => {}
            (false, true) => writeln!(stdout(), "No jobs. Start one with: shutgate job start -- CMD")?,
            (false, false) => table(Some(["JOB", "STATE", "PID", "STARTED", "FOLDER", "COMMAND"]), &rows)?,
        }
        Ok(())
    }
}

/// Oldest first. A record that cannot be read is reported and left out.
pub fn readable_jobs(store: &Store) -> Vec<Job> {
    let report = |error: &std::io::Error| eprintln!("shutgate: {}", shown(&error.to_string()));
    let mut jobs: Vec<_> = record::all(store).filter_map(|job| job.inspect_err(report).ok()).collect();
    jobs.sort_by_key(|job| job.started);
    jobs
}

pub fn command(job: &Job) -> String {
    match &job.plan.work {
        Work::Command(words) => model::value::line(words),
        Work::Steps { file, arguments } => {
            model::value::line(&[std::slice::from_ref(file), arguments].concat())
        }
    }
}

/// A command or a path as it may be shown: without secrets, and as plain text on one line.
pub fn shown(text: &str) -> String {
    visible(&secrets_in_command(text)).into_owned()
}
