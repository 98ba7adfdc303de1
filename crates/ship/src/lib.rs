//! The ship gate's checks.
//!
//! A check is bound to the [`tree_hash`] of all that it saw, and its verdict is kept among the [`reports`].

pub mod reports;
pub mod tree_hash;
