//! The dashboard: a page and a JSON API on loopback. The gate never depends on it.
//!
//! A [`Dashboard`] binds a port and serves each request on a thread. `access` decides who may read and who
//! may answer. `api` and `charts` show the record and the waiting requests, and pass on a person's answers.
//! While a page is open, `presence` has hooks hold their calls for it.

mod access;
mod api;
mod charts;
mod mutex;
mod presence;
mod refusal;
mod server;

pub use server::Dashboard;
