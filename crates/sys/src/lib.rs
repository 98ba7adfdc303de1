//! The platform: signals, locks and the process table. All `unsafe` in the project is here.
//!
//! The hook [starts](start) by installing the [`failsafe`], which turns any crash or hang into a prepared
//! [`FallbackReply`](failsafe::FallbackReply) that refuses the call.
//!
//! [`children`] is the one way to run a program within a time limit: a [`Watched`](children::Watched) child
//! is killed with its process group when it is dropped, or when the failsafe fires. [`forked`] runs a
//! function that may crash in a copy of this process.
//!
//! [`processes`] is the one process table. It says who started whom and who holds a port. [`lock`] is how
//! parallel hooks share a file.

pub mod account;
mod child_groups;
pub mod children;
pub mod disk;
pub mod failsafe;
pub mod forked;
pub mod job_control;
pub mod lock;
pub mod processes;
pub mod random;
pub mod start;
pub mod swap;
pub mod syslog;
