//! Tool calls, action by action.

mod actions;
mod by_name;
mod files;

pub use actions::effects_of;
