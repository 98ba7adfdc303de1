//! The built-in rules. Each has its code, its reason, its advice, its level in each mode, its examples and
//! its check in one place. The examples run as tests, and the reference is generated from them.

mod control;
pub mod guards;
mod hosted;
mod machine;
mod registry;
mod rule;
mod secrets;
mod strict;
mod unknown;
mod vital;
mod work;

pub use registry::*;
pub(crate) use rule::Hit;
pub use rule::Rule;
