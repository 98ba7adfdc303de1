//! Judges calls under the policies in force.

mod many;

use effects::ToolCall;
use policy::{Decision, Policy};
use store::Store;

pub use self::many::Judges;
use crate::machine::Machine;

/// Why no call can be judged: the file, the line and the way out.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{problem}\n{way_out}")]
pub struct PolicyFault {
    pub problem: String,
    pub way_out: String,
}

pub struct Judge {
    policy: Policy,
}

impl Judge {
    /// The policies for `machine`'s project. `seat` is [`Machine::seat`], or a recorded call's.
    pub fn load(_store: &Store, _machine: &Machine, _seat: &str) -> Result<Self, PolicyFault> {
        Ok(Self { policy: Policy::default() })
    }

    pub fn decide(&self, call: &ToolCall, world: &dyn world::World) -> Decision {
        policy::judge(call, &self.policy, world)
    }
}
