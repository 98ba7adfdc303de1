//! Bash text to every command that it can run.
//!
//! [`parse`] turns text into a [`syntax`] tree, and refuses what it does not understand. [`walk()`]
//! then follows that tree as bash would, without running anything: it tracks variables, the working
//! directory and what flows through pipes, and hands each command to a [`Runner`] with its words expanded.
//!
//! Not every word can be known. A [`value`](model::value) is therefore a string with holes in it, and a variable
//! may hold one of a few values, in which case the command is handed over once for each.

mod parse;

pub mod syntax;

mod walk;

pub use parse::{Error, parse, parse_with_zsh};
pub use walk::{Command, Ran, Runner, Site, Start, Status, Trouble, Variables, walk};
