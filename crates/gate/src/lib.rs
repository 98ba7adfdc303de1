//! One call from payload to answer.
//!
//! [`hook`] is the process that a host starts. Under the failsafe's signal handlers, it has a
//! [`hosts::Host`] read the payload, and hands each tool call to the [`pipeline`]. That has a
//! [`judge::Judge`] decide in the real world of a [`machine::Machine`], saves what would be lost, asks a
//! person where it must, and writes the record. Only the [`pipeline::Recorded`] that comes out of it can
//! answer PASS.
//!
//! [`mcp`] puts the same pipeline between an MCP client and its server, and [`context`] carries a session
//! across compaction. Nothing here imports the keeper, the dashboard or the auditor.

pub mod context;
pub mod hook;
pub mod mcp;
pub mod pipeline;
mod switches;
