//! Reads, checks, ships and shows the record. Nothing here is on the hook's path.

pub mod auditor;
pub mod describe;
pub mod export;
pub mod pack;
pub mod period;
pub mod search;
pub mod stats;
pub mod verify;
