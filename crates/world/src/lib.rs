//! What the pure crates may know about the machine.
//!
//! Each kind of question is a small trait: [`Files`], [`Git`], [`Processes`], [`Session`], and for the
//! team guards [`Resources`] and [`ShipChecks`]. A [`World`] is anything that answers them all. It is
//! asked lazily, so an ordinary call costs a few `lstat`s and spawns nothing. Each answer is a
//! [`Fact`](model::Fact), which may be unknown.
//!
//! [`Observed`] wraps a world to show or withhold its answers, and [`fake`] is a world in memory for
//! tests and rule examples.

mod cache;
pub mod fake;
mod files;
mod git;
mod guards;
mod links;
mod observed;
mod processes;
mod session;
mod whole;

pub use cache::Cache;
pub use files::*;
pub use git::*;
pub use guards::*;
pub use links::*;
pub use model::directories::Places;
pub use observed::*;
pub use processes::*;
pub use session::*;
pub use whole::*;
