//! Getting back what was lost, and deleting where nothing can be.

mod diff;
mod restore;
mod rm;

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use machine::Machine;
use store::Store;
use store::text::{count, local_time};
use undo::{self, Content, Listed, Manifest};

use crate::terminal::{FAINT, table};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Restore what an agent's call deleted, replaced or discarded
    Undo {
        /// The copy, by the start of its id [default: this project's latest that is not yet restored]
        id: Option<String>,
        /// List the copies, newest first
        #[arg(long, conflicts_with_all = ["id", "diff"])]
        list: bool,
        /// Show what restoring would change, and change nothing
        #[arg(long)]
        diff: bool,
    },
    /// Delete files and folders, but only below the temp folders
    Rm {
        /// Nothing is deleted unless all of them may be
        #[arg(required = true)]
        paths: Vec<PathBuf>,
        /// Accepted out of habit: folders always go whole
        #[arg(short, short_alias = 'R', long, hide = true)]
        recursive: bool,
        /// Accepted out of habit: a missing path is never an error
        #[arg(short, long, hide = true)]
        force: bool,
    },
}

impl Command {
    pub fn run(self, store: &Store) -> Result<ExitCode> {
        let cwd = std::env::current_dir().context("the current folder cannot be found")?;
        let machine = Machine::new(store, None, &cwd.to_string_lossy());
        match self {
            Command::Undo { list: true, .. } => list(store)?,
            Command::Undo { id, diff, .. } => {
                let copy = id.map_or_else(|| latest(store, &machine), |id| by_id(store, &id))?;
                return if diff {
                    diff::show(store, &machine, &copy)
                } else {
                    restore::run(store, &machine, &copy)
                };
            }
            Command::Rm { paths, .. } => rm::run(store, &machine, &paths)?,
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn read(copy: &Listed) -> Result<Manifest> {
    copy.read().with_context(|| format!("the copy {} cannot be read", copy.id))
}

fn by_id(store: &Store, id: &str) -> Result<Manifest> {
    match &undo::list(store)?.into_iter().filter(|copy| copy.id.starts_with(id)).collect::<Vec<_>>()[..] {
        [copy] => read(copy),
        [] => bail!("no copy has the id {id}: see shutgate undo --list"),
        _ => bail!("several copies have an id that starts with {id}: see shutgate undo --list"),
    }
}

/// Other projects' copies are passed over, since their agents may be at work. So is one whose call
/// never ran.
fn latest(store: &Store, machine: &Machine) -> Result<Manifest> {
    let (project, mut restored) = (&machine.places().project, Vec::new());
    for listed in undo::list(store)? {
        let copy = read(&listed)?;
        if copy.restores.is_some() {
            restored.extend(copy.restores);
        } else if (project.is_none() || copy.project.is_none() || copy.project == *project)
            && !restored.contains(&copy.id)
            && !restore::Missing::of(machine, &copy).is_empty()
        {
            return Ok(copy);
        }
    }
    bail!("there is nothing to undo here. To see every copy: shutgate undo --list")
}

fn list(store: &Store) -> Result<()> {
    let copies = undo::list(store)?;
    if copies.is_empty() {
        return Ok(writeln!(std::io::stdout(), "No copy is saved.")?);
    }
    let row = |listed: &Listed| {
        let [project, held, cause] = match read(listed) {
            Ok(copy) => {
                let files =
                    copy.items.iter().filter(|item| !matches!(item.content, Content::Directory { .. }));
                let mut held = vec![count(files.count() as u64, "file")];
                held.extend(
                    (!copy.commits.is_empty()).then(|| count(copy.commits.len() as u64, "git reference")),
                );
                [copy.project.as_deref().map_or("-", model::path::name).into(), held.join(", "), copy.cause]
            }
            Err(error) => [String::new(), String::new(), format!("{error:#}")],
        };
        (FAINT, [listed.id.clone(), local_time(listed.time), project, held, cause])
    };
    Ok(table(None, &copies.iter().map(row).collect::<Vec<_>>())?)
}
