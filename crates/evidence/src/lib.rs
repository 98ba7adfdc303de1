//! Reads, checks, ships and shows the record. Nothing here is on the hook's path, and everything is a
//! function that a command or a daemon can call.
//!
//! A [`search::Filter`] picks records within a [`period::Period`], as a stream from either end, and
//! [`describe`] puts one into words. [`stats`] counts them, and [`verify`] checks the chain.
//!
//! Three things take the record elsewhere: an [`export::Exporter`] sends what is new to a collector,
//! [`pack`] writes a period into one archive, and the [`dash::Dashboard`] serves it to a browser.
//! [`auditor`] looks for what a person should see, and has a fresh agent try to refute a claim.

pub mod auditor;
pub mod dash;
pub mod describe;
pub mod export;
pub mod pack;
pub mod period;
pub mod search;
pub mod stats;
pub mod verify;
