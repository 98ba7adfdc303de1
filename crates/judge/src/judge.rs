//! The one way from a call to its decision.

use machine::Machine;
use model::{Decision, Level, Release, ToolCall};
use policy::config::{InForce, Layers};
use policy::settings::Settings;
use store::Store;
use world::World;

use crate::sources::{self, PolicyFault};

/// The policies in force for one project and seat.
pub struct Judge {
    in_force: InForce,
}

impl Judge {
    /// Returns the policies for `machine`'s project. `seat` is [`Machine::seat`], or a recorded call's.
    pub fn load(store: &Store, machine: &Machine, seat: &str) -> Result<Self, PolicyFault> {
        Ok(Self::under(&sources::load(store, machine.places().project.as_deref())?, machine, seat))
    }

    pub fn under(layers: &Layers, machine: &Machine, seat: &str) -> Self {
        // A project can set the seat's variable, so the project's own name always counts as well.
        Self { in_force: layers.in_force(&[machine.project_name(), seat], machine) }
    }

    /// Analyses `call` and judges its effects. The hook, `check` and `replay` all get their verdicts here.
    pub fn decide(&self, call: &ToolCall, world: &dyn World) -> Decision {
        self.in_force.decide(call, analysis::analyze_with(self.in_force.extras(), call, world), world)
    }

    pub fn in_force(&self) -> &InForce {
        &self.in_force
    }

    /// Returns the mode and each section, as the strictest layer has them.
    pub fn settings(&self) -> &Settings {
        self.in_force.settings()
    }

    pub fn releases_by_token(&self, code: &str) -> bool {
        self.in_force.level_of(code) == Some((Level::Auth, Release::Token))
    }
}
