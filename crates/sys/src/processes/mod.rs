//! The live process table, and which processes hold a port.
//!
//! A kill passes where these answers show that it signals nothing. So [`lookup`] and [`Sockets::holders`]
//! answer "none" only where that is certain, and give an error for a process that is hidden from this user.

pub mod lasting;
mod platform;
mod process;
mod sockets;
mod table;

pub use process::Process;
pub use sockets::Sockets;
pub use table::{age, ancestry, arguments, environment, find, lookup, table};
