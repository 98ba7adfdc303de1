//! What the rules need to know about paths and repositories.
//!
//! [`Facts`] is a read-only view for one effect. Each other module here answers one kind of question on it.

mod clones;
pub mod control;
mod loss;
mod output;
pub mod runs;
mod shared;
pub mod shipping;
pub mod stamps;
mod view;

pub use view::{Context, Facts, Memo};
