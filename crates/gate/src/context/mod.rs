//! Carries a session's context across compaction.
//!
//! The `meter` tells the agent when to write its state down. Before the host compacts, a `checkpoint`
//! keeps the last exchanges, and the `start` that follows hands both back. At the end there is a
//! `digest`. All of it reads only the end of a transcript.

mod checkpoint;
mod digest;
pub mod directory;
mod event;
mod meter;
mod start;

pub(crate) use self::event::Context;
pub use self::meter::compaction_point;
pub use self::start::{PARTS, SERVERS_COMMAND};
