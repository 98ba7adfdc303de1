//! What a job will run, and a note of what that rests on.

use std::collections::BTreeMap;

use anyhow::Context;
use machine::Machine;
use model::{Action, Effect, Target, ToolCall, path};
use store::Store;
use store::hash::sha256;
use world::Git;

use super::record::{Plan, Work};
use super::steps::{Step, Steps};

/// Anything larger is a program or data, not a script.
const MAX_SCRIPT_SIZE: u64 = 4 << 20;

pub fn current_directory() -> anyhow::Result<String> {
    let directory = std::env::current_dir().context("the current folder is gone")?;
    directory.into_os_string().into_string().ok().context("the current folder's name is not UTF-8")
}

/// Returns the world as the gate sees it for whoever runs this command.
pub fn machine(store: &Store) -> anyhow::Result<Machine> {
    Ok(Machine::new(store, hosts::agents::session().as_deref(), &current_directory()?))
}

/// A plan to do `work` in the current directory.
pub fn new(store: &Store, mut work: Work) -> anyhow::Result<Plan> {
    let (directory, machine) = (current_directory()?, machine(store)?);
    // A link keeps its own name, since a script finds its neighbours by `$0`.
    let absolute = |file: &str| {
        let file = if file.starts_with('/') { file.into() } else { path::join(&directory, file) };
        path::join(&world::resolve(&machine, path::parent(&file).unwrap_or("/")), path::name(&file))
    };
    let mut files = Vec::new();
    if let Work::Steps { file, .. } = &mut work {
        *file = absolute(file);
        files.push(file.clone());
    }
    let effects = analysis::analyze(&as_call(&work, &directory, |_| false)?, &machine);
    files.extend(effects.iter().filter_map(|effect| effect.script()).map(String::from));
    // A script that the gate finds no effect in is still one that a reboot can take away.
    if let Work::Command(words) = &work {
        let is_script =
            |word: &&String| ["py", "js", "mjs", "ts", "rb", "pl", "sh"].contains(&path::extension(word));
        files.extend(words.iter().take(3).find(is_script).map(|word| absolute(word)));
    }
    files.sort();
    files.dedup();
    let scripts: BTreeMap<_, _> =
        files.into_iter().filter_map(|it| Some((it.clone(), digest_of(&it)?))).collect();

    let outputs = effects.into_iter().filter_map(|record| match record.effect {
        Effect::Write { target: Target::Path(file), .. } if !exists(&file) => Some(file),
        _ => None,
    });

    let (outputs, project) = (outputs.collect(), machine.places().project.clone());
    let temp_worktrees = temp_worktrees(&machine).filter(|tree| exists(tree)).collect();
    Ok(Plan { work, directory, project, scripts, outputs, temp_worktrees })
}

/// Returns the project's worktrees in a temp directory, as git has them listed.
pub(super) fn temp_worktrees(machine: &Machine) -> impl Iterator<Item = String> {
    let places = machine.places();
    let worktrees = match places.project.as_ref().map(|project| machine.worktrees(project)) {
        Some(model::Fact::Known(trees)) => trees,
        Some(model::Fact::Unknown(_)) | None => Vec::new(),
    };
    worktrees.into_iter().filter(|tree| places.temp.iter().any(|temp| path::within(tree, temp)))
}

/// The tool call that would do `work` directly, without the steps that have finished.
pub(super) fn as_call(
    work: &Work,
    directory: &str,
    has_finished: impl Fn(&Step) -> bool,
) -> anyhow::Result<ToolCall> {
    let commands = match work {
        Work::Command(words) => vec![model::value::line(words)],
        Work::Steps { file, arguments } => {
            let steps = Steps::read(file)?;
            steps
                .each(file, arguments)
                .filter(|step| !has_finished(step))
                .map(|step| model::value::line(&step.words))
                .collect()
        }
    };
    let actions = commands.into_iter().map(|command| Action::Shell { command }).collect();
    Ok(ToolCall { actions, ..ToolCall::shell("", directory) })
}

pub(super) fn digest_of(script: &str) -> Option<String> {
    Some(sha256(&store::files::read(script.as_ref(), MAX_SCRIPT_SIZE).ok()??))
}

pub(super) fn exists(path: &str) -> bool {
    std::path::Path::new(path).exists()
}
