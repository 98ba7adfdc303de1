//! Effects to a decision.
//!
//! [`config`] turns policy files into the policies [`InForce`]. An [`Evaluation`] puts each effect to
//! every one of the [`rules`] under each of those policies, and ends in a [`Decision`](model::Decision). Its
//! verdict is that of its strictest finding, so nothing that is added can lower it.
//!
//! This crate never analyses a call. Effects reach it all at once from a tool call, or one by one from a
//! running program. What a rule needs to know beyond them (what would be lost here, whether this is the
//! control plane) is in `facts`, which asks the world only when a rule does. The [`rules::guards`] are
//! rules like any other, but off until a policy's section turns them on.

pub mod config;
mod evaluation;
mod facts;
pub mod lint;
pub mod rules;
pub mod settings;

pub use config::InForce;
pub use evaluation::Evaluation;
