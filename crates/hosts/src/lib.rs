//! Each agent host's dialect. This crate only translates, so that no rule knows a host.
//!
//! A [`Host`] is one of the programs that run the hook. [`Host::read`] turns what it wrote into a
//! [`Payload`], whose [`Event`] is either a tool call to judge or a notice. A payload that cannot be read
//! is [`Malformed`], which blocks. [`Host::reply`] turns an [`Answer`] into the [`Reply`] that this host
//! obeys.
//!
//! Hosts also leave traces outside the hook. [`transcripts`] reads the past calls in a whole transcript,
//! [`transcript_tail`] reads the token usage and the last messages at its end, and [`agents`] tells
//! whether a host started this process.

pub mod agents;
mod host;
pub mod input;
mod payload;
mod reply;
mod tools;
mod transcript_row;
pub mod transcript_tail;
pub mod transcripts;

pub use host::{Host, UnknownHost};
pub use input::Malformed;
pub use payload::{Event, Notice, Payload, Source};
pub use reply::{Answer, Reply};
pub use tools::claude_call;
