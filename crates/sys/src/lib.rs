//! The platform: signals, locks and the process table. All `unsafe` in the project is here.

pub mod processes;
