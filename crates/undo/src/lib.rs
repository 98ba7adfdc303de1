//! Copies of what a call would lose, and the proof that it is the session's own.
//!
//! Each call that is let through leaves a line in the session's trail, and so does its end. From that,
//! [`is_own_work`] tells whether anyone else had a hand in a file. When a call would lose work, a [`Plan`]
//! lists what to save and makes a copy: a [`Manifest`] that names contents among the [`Objects`].

pub mod commits;
mod copies;
mod notes;
mod objects;
mod plan;
mod provenance;
mod tree;
mod workspace;

pub use copies::*;
pub use notes::{note_call, note_end, note_start};
pub use objects::Objects;
pub use plan::Plan;
pub use provenance::is_own_work;
pub use tree::{Content, Found, Item, survey};
pub use workspace::Workspace;
