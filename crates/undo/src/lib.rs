//! Copies of what a call would lose, the proof that it is the session's own, and the way back.
//!
//! Each call that is let through leaves a line in the session's trail, and so does its end. From that,
//! [`is_own_work`] tells whether anyone else had a hand in a file. When a call would lose work, a [`Plan`]
//! lists what to save and makes a copy: a [`Manifest`] that names contents among the [`Objects`].
//!
//! [`by_id`] or [`latest`] chooses a copy, and [`restore`] puts back what is [`Missing`] of it. The gate
//! passes `shutgate undo` and `shutgate rm` without knowing their paths, so [`restore`] and [`scratch`] put
//! their own writes and deletes to the policy.

mod attempts;
mod choice;
pub mod commits;
mod copies;
mod displaced;
mod draft;
mod index;
mod manifest;
mod missing;
mod notes;
mod objects;
mod permission;
mod placing;
mod plan;
mod provenance;
mod restore;
pub mod scratch;
mod tree;
mod windows;
mod workspace;

pub use choice::{by_id, latest};
pub use copies::{Listed, list, prune};
pub use manifest::{Commit, Content, Holder, Item, Manifest};
pub use missing::{Missing, is_diverted};
pub use notes::{note_call, note_end, note_start};
pub use objects::Objects;
pub use permission::{Authority, Requester};
pub use plan::Plan;
pub use provenance::is_own_work;
pub use restore::{Report, restore};
pub use workspace::Workspace;
