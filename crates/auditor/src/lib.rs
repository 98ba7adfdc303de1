//! The auditor's tools. None of them is in a tool call's path, and none can block one.

pub mod challenge;
pub mod pack;
mod read_only;
pub mod reports;
mod retries;
pub mod review;
pub mod truth;
mod unrecorded;
