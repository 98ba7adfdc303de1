//! Asks git about a repository, safely.
//!
//! [`Repositories`] answers the questions of [`world::Git`] and keeps each answer. `layout` reads a
//! repository's files where that is enough, `run` starts `git` so that it runs nothing else, and `tree`
//! compares a working tree with its last commit.

mod layout;
mod repositories;
mod run;
mod tree;

pub use repositories::{Contents, Repositories};
