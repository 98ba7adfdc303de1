//! One archive with all the evidence for a period, which can be checked on any machine.

mod format;
mod policies;
mod summary;
mod verify;
mod write;

pub use verify::verify;
pub use write::{Packed, write};
