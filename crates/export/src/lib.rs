//! Ships the record to a collector, at least once.
//!
//! An [`Exporter`] reads the records after its cursor and sends them in batches to one [`Destination`]: OTLP,
//! syslog or a signed webhook. The cursor moves only after a batch was taken, so a failure can repeat records
//! but never skips one.

mod exporter;
mod http;
mod otlp;
mod sink;
mod syslog;
mod webhook;

pub use exporter::{Destination, Exporter};
pub use otlp::otlp_headers;
