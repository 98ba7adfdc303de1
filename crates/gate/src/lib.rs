//! One call from payload to answer.
//!
//! [`hook`] is the process that a host starts. Inside the fault net, it has a [`host::Host`] read the
//! payload, and hands each tool call to the [`pipeline`]. That has a [`judge::Judge`] decide in the real
//! world of a [`machine::Machine`], asks a person where it must, and writes the record. Only the
//! [`pipeline::Recorded`] that comes out of it can answer PASS.
//!
//! [`undo`] saves what a call would lose and knows a session's own work, [`context`] carries a session
//! across compaction, and [`agents`] tells an agent's processes from a person's.

pub mod context;
pub mod hook;
pub mod mcp;
pub mod pipeline;
mod switches;
