//! Puts a copy back. An agent may run this, so it writes nowhere that the agent itself never could.

use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow};
use judge::Judge;
use machine::Machine;
use model::{Action, Level, ToolCall, path};
use store::Store;
use store::text::{self, count};
use undo::{self, Commit, Content, Item, Manifest, Objects, commits};

const PATHS_SHOWN: usize = 20;

/// The parts of a copy that are not as they were saved.
pub struct Missing<'c> {
    pub items: Vec<&'c Item>,
    pub commits: Vec<&'c Commit>,
}

impl<'c> Missing<'c> {
    pub fn of(machine: &Machine, copy: &'c Manifest) -> Self {
        let mut items: Vec<&Item> = Vec::new();
        // What is seen through a link that has taken a directory's place is not in that directory.
        let mut linked: Vec<&str> = Vec::new();
        for item in &copy.items {
            if linked.iter().any(|directory| path::within(&item.path, directory)) || !item.is_in_place() {
                linked.extend(Path::new(&item.path).is_symlink().then_some(item.path.as_str()));
                items.push(item);
            }
        }
        Self {
            items,
            commits: copy.commits.iter().filter(|commit| !commits::is_in_place(machine, commit)).collect(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.items.is_empty() && self.commits.is_empty()
    }
}

/// Whether the way to `file` now leads through a link. When it was saved, it did not.
pub fn is_diverted(file: &str) -> bool {
    path::ancestors(file).skip(1).any(|directory| Path::new(directory).is_symlink())
}

fn is_control_plane(machine: &Machine, item: &Item) -> bool {
    // Taking a directory away would take all that it holds.
    let is_directory = |now: std::fs::Metadata| now.is_dir();
    let path = item.path.clone();
    let action = match item.displaces() && Path::new(&path).symlink_metadata().is_ok_and(is_directory) {
        true => Action::Delete { path },
        false => Action::Edit { path, added: String::new() },
    };
    let call = ToolCall { tool: "undo".into(), cwd: "/".into(), actions: vec![action] };
    policy::InForce::default()
        .decide(&call, analysis::analyze(&call, machine), machine)
        .findings
        .iter()
        .any(|finding| finding.level == Level::Block)
}

pub fn run(store: &Store, machine: &Machine, copy: &Manifest) -> Result<ExitCode> {
    let (missing, objects) = (Missing::of(machine, copy), Objects::new(store));
    let mut out = anstream::stdout().lock();
    if missing.is_empty() {
        writeln!(out, "All that the copy {} holds is in place.", copy.id)?;
        return Ok(ExitCode::SUCCESS);
    }
    let (refused, items): (Vec<&Item>, Vec<_>) =
        missing.items.iter().partition(|it| is_control_plane(machine, it));
    let mut problems: Vec<_> =
        refused.iter().map(|item| format!("{}: it is part of the control plane", item.path)).collect();
    let saved = save_displaced(store, machine, copy, &items)
        .context("nothing was restored, because what it would overwrite cannot be saved")?;

    let mut restored = Vec::new();
    for item in items {
        let put = if is_diverted(&item.path) {
            Err(anyhow!("a link has taken the place of a folder above it"))
        } else {
            item.put_back(&objects).map_err(Into::into)
        };
        match put {
            Ok(()) => restored.push(item),
            Err(error) => problems.push(format!("{}: {error}", item.path)),
        }
    }
    problems
        .extend(restored.iter().rev().filter_map(|it| Some(format!("{}: {}", it.path, it.close().err()?))));
    let files = restored.iter().filter(|item| !matches!(item.content, Content::Directory { .. }));
    let mut names: Vec<_> = files.map(|item| item.path.clone()).collect();
    let files = count(names.len() as u64, "file");
    names.truncate(PATHS_SHOWN);
    for commit in missing.commits {
        match commits::put_back(machine, &objects, commit) {
            Ok(holder) => names.push(format!("{holder} in {}", commit.repo)),
            Err(error) => problems.push(format!("the commit {}: {error}", commit.id)),
        }
    }

    let mut report = format!("Restored from the copy {}: {files}\n", copy.id);
    report.extend(names.iter().map(|name| format!("  {}\n", text::visible(name))));
    if !saved.items.is_empty() {
        report += &format!("What this overwrote is saved. To get it back: shutgate undo {}\n", saved.id);
    }
    // A reader that leaves early must not hide what was not restored.
    let _ = out.write_all(report.as_bytes());
    problems.iter().for_each(|problem| eprintln!("shutgate: not restored: {}", text::visible(problem)));
    if let Ok(judge) = Judge::load(store, machine, machine.seat()) {
        undo::prune(store, &judge.settings().undo)?;
    }
    Ok(if problems.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// It is published even where it holds nothing, as the note that `copy` has been restored.
fn save_displaced(store: &Store, machine: &Machine, copy: &Manifest, items: &[&Item]) -> Result<Manifest> {
    let displaced = items.iter().filter(|item| item.displaces() && !is_diverted(&item.path));
    let found = undo::survey(displaced.map(|item| item.path.as_str()), u64::MAX, usize::MAX)?;
    let objects = Objects::new(store);
    objects.make_room(found.iter().map(undo::Found::bytes).sum())?;
    let session = hosts::agents::session().unwrap_or_else(|| copy.session.clone());
    let cause = format!("overwritten by shutgate undo {}", copy.id);
    let mut saved = Manifest::new(&session, machine.places().project.clone(), cause)?;
    saved.restores = Some(copy.id.clone());
    saved.items = found.iter().map(|found| found.save(&objects)).collect::<Result<_, _>>()?;
    saved.publish(store)?;
    Ok(saved)
}
