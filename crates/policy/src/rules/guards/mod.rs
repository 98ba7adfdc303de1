//! The rules that are off until a policy's section turns them on.

mod guard;
mod lanes;
mod registry;
mod resources;
mod ship;
mod text;

pub use guard::Guard;
pub use registry::*;
