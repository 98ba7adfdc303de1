//! Follows a script as bash would, down every branch that it could take.
//!
//! Each step takes a `State` and yields a `Flow`: the state if the step succeeds, and the state if
//! it fails. That is how `cd x && rm *` differs from `cd x; rm *`. Code that cannot be reached is
//! still walked and reported, marked as such, so a wrong belief about a condition hides nothing.

mod atom;
mod braces;
mod builtins;
mod condition;
mod control;
mod expand;
mod name_map;
mod parameter;
mod qualifiers;
mod redirect;
mod runner;
mod simple;
mod state;
mod variables;
mod walker;
mod zsh;
mod zsh_glob;
mod zsh_parameter;

pub use runner::{Command, Ran, Runner, Site, Start, Status, Trouble};
pub use variables::Variables;
pub use walker::walk;
