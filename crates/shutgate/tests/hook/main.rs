//! The hook process: what it answers, and that every fault is a no.
#![allow(clippy::unwrap_used, clippy::panic)]

mod answers;
mod calls;
mod drift;
mod faults;
#[cfg(feature = "test-switches")]
mod provoked;
#[path = "../support/mod.rs"]
mod support;
mod worktree;
