//! Proves that the gate is live. A check is a function that returns [`CheckResult`]s, and [`examine`] runs
//! them all.

mod checks;
mod hosts;
mod mcp;
mod result;
mod sink;
mod state;

pub use self::checks::examine;
pub use self::hosts::{HostStatus, host_statuses};
pub use self::mcp::check as broken_servers;
pub use self::result::{CheckResult, CheckStatus};
