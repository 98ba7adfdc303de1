//! The edges of the rules and the layers, in a world in memory. These are quick enough to run on each mutant.
#![allow(clippy::unwrap_used)]

mod examples;
mod files;
mod guards;
mod lanes;
mod layers;
mod loosening;
mod output;
mod overrides;
mod rules;
mod sections;
mod stream;
mod unlisted;

use model::ToolCall;
use model::{Decision, Finding};
use shutgate_policy::InForce;
use shutgate_policy::config::{Layer, Layers};
use world::fake::{Fake, PROJECT};

fn layer(text: &str) -> Layer {
    Layer::parse(text.as_bytes(), analysis::analyze).unwrap()
}

fn owner(text: &str) -> Layers {
    Layers { approved: layer(text), edited: layer(text), ..Layers::default() }
}

fn decide(in_force: &InForce, call: &ToolCall, world: &dyn world::World) -> Decision {
    in_force.decide(call, analysis::analyze_with(in_force.extras(), call, world), world)
}

fn findings(layers: &Layers, world: &Fake, command: &str) -> Vec<Finding> {
    decide(&layers.in_force(&["project"], world), &ToolCall::shell(command, PROJECT), world).findings
}

/// Each line of `cases` is `pass`, or the code of the first rule that must object, and then the command.
#[track_caller]
fn check(layers: &Layers, world: &Fake, cases: &str) {
    let mut wrong = String::new();
    for (expected, command) in cases.lines().filter_map(|line| line.trim().split_once(' ')) {
        let found = findings(layers, world, command);
        if found.first().map_or("pass", |finding| finding.rule.as_str()) != expected {
            wrong += &format!("\nexpected {expected}: {command}\n    got {:?}", found.first());
        }
    }
    assert!(wrong.is_empty(), "{wrong}");
}
