//! The send lint: what makes a message harder for a person to read, each with a replacement.

mod check;
mod flaw;
mod passive;
mod phrases;
mod prose;

pub use check::lint;
pub use flaw::{Flaw, Kind};
