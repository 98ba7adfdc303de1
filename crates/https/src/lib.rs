//! The one HTTP client.
//!
//! [`agent`] builds it with the system's roots and a time limit. [`crypto`] is its TLS provider, which the
//! syslog exporter shares. Nothing that the hook links may depend on this crate.

mod client;

pub use client::{agent, crypto};
