//! Puts effects to the rules.
//!
//! An [`Evaluation`] holds one `Pass` for each policy in force. A pass runs the built-in rules and the
//! policy's `custom` ones, and applies its `overrides`. The evaluation merges what they find, and lets the
//! session's `own_work` go.

mod custom;
mod merged;
mod overrides;
mod own_work;
mod pass;

pub(crate) use custom::{CustomRules, Placed};
pub use merged::Evaluation;
pub(crate) use merged::rank;
pub(crate) use overrides::{Enforced, Overrides, Reach};
