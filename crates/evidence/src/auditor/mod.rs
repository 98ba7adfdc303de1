//! The auditor's tools. None of them is in a tool call's path, and none can block one.

pub mod challenge;
mod read_only;
mod retries;
pub mod review;
mod unrecorded;
