//! The subcommands, in groups. Each group parses its own arguments and prints its own results.

pub mod hosts;
pub mod jobs;
pub mod judging;
pub mod keeper;
pub mod manual;
pub mod person;
pub mod record;
pub mod team;
pub mod undo;
