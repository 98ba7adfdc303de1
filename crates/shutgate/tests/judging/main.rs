//! `shutgate check`, and the real World behind it.
#![allow(clippy::unwrap_used, clippy::panic)]

mod check;
mod git;
mod machine;
#[path = "../support/mod.rs"]
mod support;
