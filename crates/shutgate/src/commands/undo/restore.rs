//! `shutgate undo`: restores a copy, and prints what came of it.

use std::io::Write;
use std::process::ExitCode;

use anyhow::{Context, Result};
use judge::Judge;
use machine::Machine;
use store::Store;
use store::text::count;
use undo::{Authority, Manifest, Report, Requester};

use super::names::shown;
use crate::commands::person;

const MAX_PATHS_SHOWN: usize = 20;

pub fn run(store: &Store, machine: &Machine, copy: &Manifest) -> Result<ExitCode> {
    // The policy of the copy's project counts too, or starting in another directory would get around it.
    let elsewhere = copy.project.as_deref().filter(|_| copy.project != machine.places().project);
    let elsewhere = elsewhere.map(|project| machine.starting_in(project));
    let machines: Vec<&Machine> = elsewhere.iter().chain([machine]).collect();
    let judges: Result<Vec<_>, _> = machines.iter().map(|it| Judge::load(store, it, it.seat())).collect();
    let judges = judges.context("nothing was restored, because the policy does not load")?;
    let authorities: Vec<_> = judges
        .iter()
        .zip(machines)
        .map(|(judge, world)| Authority { policy: judge.in_force(), world })
        .collect();

    let requester = if person::require("restore").is_ok() { Requester::Person } else { Requester::Program };
    let session = hosts::agents::session().unwrap_or_else(|| copy.session.clone());
    let report = undo::restore(store, machine, copy, &authorities, requester, &session)?;

    // A reader that leaves early must not hide what was not restored.
    let _ = anstream::stdout().write_all(summary(&copy.id, &report).as_bytes());
    if report.problems.is_empty() {
        return Ok(ExitCode::SUCCESS);
    }
    for problem in &report.problems {
        eprintln!("shutgate: not restored: {}", shown(problem));
    }
    eprintln!("shutgate: the copy does not count as restored. To try again: shutgate undo {}", copy.id);
    Ok(ExitCode::FAILURE)
}

fn summary(id: &str, report: &Report) -> String {
    if report.was_in_place {
        return format!("All that the copy {id} holds is in place.\n");
    }
    let mut text = format!("Restored from the copy {id}: {}\n", count(report.files.len() as u64, "file"));
    let names = report.files.iter().take(MAX_PATHS_SHOWN).chain(&report.references);
    text.extend(names.map(|name| format!("  {}\n", shown(name))));
    if let Some(saved) = &report.overwritten {
        text += &format!("What this overwrote is saved. To get it back: shutgate undo {saved}\n");
    }
    text
}
