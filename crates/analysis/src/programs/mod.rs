//! What each program does: a row in `table` or `wrappers` where a row will do, and a module where not.

mod agents;
mod archives;
mod arguments;
mod conduct;
mod consoles;
mod containers;
mod copying;
pub mod databases;
mod dispatch;
mod files;
pub mod filters;
pub mod find;
mod flags;
pub mod git;
pub mod hosts;
mod http;
mod interpreters;
mod registry;
mod remote;
pub mod requests;
pub mod searching;
mod signals;
mod table;
mod tasks;
pub mod unknown;
pub mod values;
mod wrappers;
mod xargs;

pub use dispatch::run;
