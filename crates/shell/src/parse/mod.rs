//! A strict bash parser: what it does not understand, it refuses.
//!
//! Bash has no context-free tokens, so one `Parser` descends straight over the bytes. `cursor`
//! moves it, `list`, `simple` and `compound` read commands, `word` and `dollar` read what they are
//! made of, and `redirect` and `deferred` read the text that bash only parses when it runs it.
//! `zsh` reads the forms that only zsh has.

mod ansi;
mod compound;
mod cursor;
mod deferred;
mod dollar;
mod list;
mod parser;
mod redirect;
mod simple;
mod word;
mod zsh;

pub use parser::{Error, parse, parse_with_zsh};
