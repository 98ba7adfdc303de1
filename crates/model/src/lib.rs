//! The types that every stage shares. This crate does no I/O and depends on no other of ours.
//!
//! A host's payload becomes a [`ToolCall`]. The analysis turns that into [`Effect`]s, each in an
//! [`EffectRecord`] that says where it comes from. The policy turns effects into a [`Decision`], whose
//! [`Finding`]s point back at them.
//!
//! Two things are explicit so that doubt cannot turn into a pass. An answer about the machine is a
//! [`Fact`], which may be unknown and has no default. Whatever the analysis cannot follow is a [`Gap`],
//! which the policy judges like any other effect.
//!
//! Text that is only partly known is a [`value`], and [`pattern`] matches globs against it. [`path`]
//! has the operations on paths, which carry any [`bytes`].
//! [`directories`] and [`secrets`] recognise files by their names, and [`ignore`] has git's patterns.

pub mod bytes;
mod call;
pub mod command_pattern;
mod conduct;
mod decision;
pub mod directories;
mod effect;
mod fact;
pub mod ignore;
pub mod path;
pub mod pattern;
mod query;
pub mod secrets;
mod source;
pub mod value;
pub mod words;

pub use call::*;
pub use conduct::*;
pub use decision::*;
pub use effect::*;
pub use fact::*;
pub use query::*;
pub use source::*;
