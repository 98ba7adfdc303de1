//! `git`: what a subcommand would throw away, push or give away. Whether anything is there to be
//! lost is for the rules to ask.

mod abbreviations;
mod command;
mod discard;
mod dispatch;
mod pathspecs;
mod push;
mod queries;
mod settings;
mod staging;
mod stash;

pub use dispatch::{patch, rewrite_history, run, subcommands};
