//! Bash text to every command that it can run.

mod parse;
pub mod syntax;

pub use parse::{Error, parse};
