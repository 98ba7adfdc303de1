//! Programs whose job is to run another command.
//!
//! Most are a row of `system` or `tooling`, which `unwrap` follows. An option that a row does not list is read
//! both as a flag and as taking a value, so a short list costs false alarms and never hides a command.

pub mod environment;
pub mod later;
mod row;
mod system;
mod tooling;
pub mod unwrap;

pub use super::hosts::remotely;
