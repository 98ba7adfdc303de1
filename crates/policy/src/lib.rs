//! Effects to a decision.
//!
//! [`judge`] has `effects` analyse a call, puts each effect to every one of the [`rules`], and lets the
//! [`Policy`] tailor what they find. The [`Decision`]'s verdict is the strictest of its [`Finding`]s, so
//! nothing that is added can lower it.
//!
//! A rule sees effects, never shell syntax. What it needs to know beyond them (what would be lost here,
//! whether this is the control plane) is in `facts`, which asks the world only when a rule does.
//! The [`rules::guards`] are rules like any other, but off until a policy's section turns them on.

pub mod config;
mod decision;
mod facts;
pub mod lint;
pub mod rules;

use effects::{Caused, ToolCall};
use world::World;

pub use config::Policy;
pub use decision::*;
pub use facts::shipping::{chain_among, tree_of};

pub fn judge(call: &ToolCall, policy: &Policy, world: &dyn World) -> Decision {
    decide(call, &effects_of(call, policy, world), policy, world)
}

/// Of the policy, only its guards and its ship sections count here.
fn effects_of(call: &ToolCall, policy: &Policy, world: &dyn World) -> Vec<Caused> {
    let mut effects = match &policy.guards {
        Some(guards) => rules::guards::analyze(call, guards, world),
        None => effects::analyze(call, world),
    };
    if !policy.ships.is_empty() {
        facts::shipping::follow_commands(&mut effects, &policy.ships, world);
    }
    effects
}

fn decide(call: &ToolCall, effects: &[Caused], policy: &Policy, world: &dyn World) -> Decision {
    let is_on =
        |rule: &rules::Rule| rule.level(policy.mode) != Level::Off || policy.level(rule.code).is_some();
    let mut decision = rules::apply(call, effects, policy, world, is_on);
    policy.tailor(&mut decision, call, effects, world);
    decision
}
