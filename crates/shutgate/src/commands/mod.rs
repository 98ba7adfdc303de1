//! The subcommands, in groups. Each group parses its own arguments and prints its own results.

pub mod hosts;
pub mod judging;
pub mod person;
pub mod record;
