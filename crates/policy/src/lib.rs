//! Effects to a decision.

pub mod config;
mod decision;

pub use config::Policy;
pub use decision::*;

pub fn judge(_call: &effects::ToolCall, _policy: &Policy, _world: &dyn world::World) -> Decision {
    Decision::default()
}
