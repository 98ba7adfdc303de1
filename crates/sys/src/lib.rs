//! The platform: signals, locks and the process table. All `unsafe` in the project is here.
//!
//! The hook [starts](start) inside the fault [`failsafe`], which turns any crash or hang into prepared last
//! words and ends the [`children`] that were running. [`forked`] runs what may crash in a copy of the
//! process. [`lock`] is how parallel hooks share a file, and [`processes`] says who started whom.

pub mod account;
pub mod children;
pub mod disk;
pub mod failsafe;
pub mod forked;
pub mod lock;
pub mod processes;
pub mod random;
pub mod start;
pub mod swap;
pub mod syslog;
