//! What a policy can say, as plain data.
//!
//! [`Settings`] has the keys of a policy file, and [`Policy`] is the part of them that rules consult. To
//! add a section, give [`Settings`] a field and one line in [`Settings::tighten`].

mod guards;
mod keys;
pub(crate) mod paths;
mod resolved;
mod sessions;
mod size;

pub use guards::*;
pub use keys::*;
pub use resolved::Policy;
pub use sessions::{Compaction, Undo};
pub use size::Size;
