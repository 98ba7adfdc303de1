//! Asks git about a repository, safely.
//!
//! [`Repositories`] answers the questions of [`world::Git`] and keeps each answer. `installation` picks the
//! `git` to use, and `run` starts it so that it runs nothing else, within the time that `budget` allows.
//! `layout` and `config` read a repository's files where that is enough. `tree` compares a working tree with
//! its last commit, helped by `status`, `index` and `filters`, and `working_trees` decides how much of it.

mod budget;
mod config;
mod directories;
mod filters;
mod index;
mod installation;
mod layout;
mod repo;
mod repositories;
mod run;
mod status;
mod tree;
mod working_trees;

pub use installation::program_in_use;
pub use repositories::{Contents, Repositories};
