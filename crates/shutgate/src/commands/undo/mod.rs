//! `shutgate undo` and `shutgate rm`.

mod diff;
mod names;
mod restore;
mod rm;

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use machine::Machine;
use model::{bytes, path};
use store::Store;
use store::text::{count, local_time};
use undo::Listed;

use self::names::shown;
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
        let machine = Machine::new(store, None, &bytes::from_os(cwd));
        match self {
            Command::Undo { list: true, .. } => list(store)?,
            Command::Undo { id, diff, .. } => {
                let copy = match id {
                    Some(id) => undo::by_id(store, &id)?,
                    None => undo::latest(store, &machine)?
                        .context("there is nothing to undo here. To see every copy: shutgate undo --list")?,
                };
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

fn list(store: &Store) -> Result<()> {
    let copies = undo::list(store)?;
    if copies.is_empty() {
        return Ok(writeln!(std::io::stdout(), "No copy is saved.")?);
    }
    let row = |listed: &Listed| {
        let [project, held, cause] = match listed.read() {
            Ok(copy) => {
                let files = copy.items.iter().filter(|item| !item.is_directory());
                let mut held = vec![count(files.count() as u64, "file")];
                held.extend(
                    (!copy.commits.is_empty()).then(|| count(copy.commits.len() as u64, "git reference")),
                );
                [shown(copy.project.as_deref().map_or("-", path::name)), held.join(", "), copy.cause]
            }
            Err(error) => [String::new(), String::new(), error.to_string()],
        };
        (FAINT, [listed.id.clone(), local_time(listed.time), project, held, cause])
    };
    Ok(table(None, &copies.iter().map(row).collect::<Vec<_>>())?)
}
