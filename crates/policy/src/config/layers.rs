//! From the files that exist to the policies in force.

use std::collections::HashMap;

use effects::ToolCall;
use world::World;

use super::custom::Placed;
use super::guards::SHARED_KEYS;
use super::layer::{self, Written};
use super::settings::VERDICT_KEYS;
use super::tailor::Reach;
use super::{Guards, Layer, Policy, Settings, Ship, Tailoring, pattern};
use crate::{Decision, Finding, Level, Release};

/// A file that does not exist is an empty layer.
#[derive(Clone, Debug, Default)]
pub struct Layers {
    pub floor: Layer,
    pub approved: Layer,
    /// The owner's file as it is now.
    pub edited: Layer,
    /// The project's file as it was when the owner trusted it.
    pub trusted: Layer,
    pub project: Layer,
}

/// The policies for one seat. There is always at least one, and nearly always just one.
#[derive(Clone, Debug)]
pub struct InForce {
    policies: Vec<Policy>,
    settings: Settings,
}

impl Default for InForce {
    fn default() -> Self {
        Self { policies: vec![Policy::default()], settings: Settings::default() }
    }
}

impl Layers {
    pub fn all(&self) -> [&Layer; 5] {
        [&self.floor, &self.approved, &self.edited, &self.trusted, &self.project]
    }

    /// A call is judged as each of `seats`, so that a second name can only tighten.
    pub fn in_force(&self, seats: &[&str], world: &dyn World) -> InForce {
        let all = self.all();
        if all.iter().all(|layer| layer.is_empty()) {
            return InForce::default();
        }
        let is_named = |seat: &str| all.iter().any(|layer| layer.seats().any(|named| named == seat));
        let mut seats: Vec<&str> = seats.iter().map(|&seat| if is_named(seat) { seat } else { "" }).collect();
        seats.dedup();

        let mut in_force = InForce { policies: Vec::new(), settings: Settings::default() };
        for seat in seats {
            let owners = if self.edited.only_adds_rules_to(&self.approved) {
                &[&self.edited][..]
            } else {
                &[&self.approved, &self.edited]
            };
            let is_trusted = self.project == self.trusted;
            for owner in owners {
                let layers = if is_trusted { &[*owner, &self.project][..] } else { &[*owner] };
                let written = layers.iter().fold(Written::new(), |below, layer| layer.lay_over(below, seat));
                in_force.add(&written, layers, Reach::Everything, world);
            }
            // Changing a trusted file ends what it loosened, and not what it tightened.
            let floors =
                if is_trusted { &[&self.floor][..] } else { &[&self.floor, &self.project, &self.trusted] };
            for floor in floors.iter().filter(|floor| !floor.is_empty()) {
                let mut readings: Vec<Written> =
                    owners.iter().map(|owner| filled_in(floor, owner, seat)).collect();
                readings.dedup();
                for written in readings {
                    let reach =
                        if written.contains_key("mode") { Reach::Everything } else { Reach::WhatItNames };
                    in_force.add(&written, &[floor], reach, world);
                }
            }
        }
        let mut ships = Vec::new();
        for guards in in_force.policies.iter().filter_map(|policy| policy.guards.as_deref()) {
            if guards.ship != Ship::default() && !ships.contains(&guards.ship) {
                ships.push(guards.ship.clone());
            }
        }
        in_force.policies.iter_mut().for_each(|policy| policy.ships.clone_from(&ships));
        in_force
    }
}

/// A floor's silence on a section leaves that section to the owner. A guard that it does not name at all is
/// left out, or it would hold under the floor too, without the level that the owner gave it.
fn filled_in(floor: &Layer, owner: &Layer, seat: &str) -> Written {
    let (own, mut owners) = (floor.lay_over(Written::new(), seat), owner.lay_over(Written::new(), seat));
    owners.retain(|key, _| {
        !VERDICT_KEYS.contains(&key.as_str())
            && (own.contains_key(key) || !SHARED_KEYS.contains(&key.as_str()))
    });
    floor.lay_over(owners, seat)
}

impl InForce {
    fn add(&mut self, written: &Written, layers: &[&Layer], reach: Reach, world: &dyn World) {
        let mut settings = layer::settings(written);
        let folders =
            |paths: &[String]| paths.iter().filter_map(|path| pattern::anchor(path, world)).collect();
        self.policies.push(Policy {
            mode: settings.mode,
            guarded: folders(&settings.guarded),
            scratch: folders(&settings.scratch),
            build_folders: std::mem::take(&mut settings.build_folders),
            protected_branches: std::mem::take(&mut settings.protected_branches),
            known_hosts: std::mem::take(&mut settings.known_hosts),
            guards: Guards::of(&settings),
            ships: Vec::new(),
            tailoring: Tailoring {
                rules: std::mem::take(&mut settings.rules),
                exceptions: std::mem::take(&mut settings.exceptions),
                custom: layers.iter().map(|layer| Placed::new(layer.custom.clone())).collect(),
                reach,
            },
        });
        if self.policies.len() == 1 {
            self.settings = settings;
            return;
        }
        self.settings.tighten(&settings);
        if reach == Reach::Everything {
            self.settings.mode = self.settings.mode.max(settings.mode);
        }
    }

    /// The strictest mode and sections. The other keys differ by policy: see [`InForce::policies`].
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub fn policies(&self) -> &[Policy] {
        &self.policies
    }

    /// The ship sections in force, the owner's first. Each one's check must pass.
    pub fn ships(&self) -> &[Ship] {
        self.policies.first().map_or(&[], |policy| &policy.ships)
    }

    pub fn judge(&self, call: &ToolCall, world: &dyn World) -> Decision {
        // Following the call is most of the work, and policies with the same guards can share it.
        let decisions = self.policies.chunk_by(|a, b| a.guards == b.guards).flat_map(|alike| {
            let effects = crate::effects_of(call, &alike[0], world);
            alike.iter().map(move |policy| crate::decide(call, &effects, policy, world))
        });
        decisions.reduce(stricter).unwrap_or_default()
    }

    /// How hard the rule with this code bites, and who can release it; `None` where there is no such rule.
    pub fn standing(&self, code: &str) -> Option<(Level, Release)> {
        self.policies
            .iter()
            .filter_map(|policy| policy.standing(code))
            .max_by_key(|&(level, release)| rank(level, release))
    }
}

fn rank(level: Level, release: Release) -> (Level, bool) {
    (level, release != Release::Token)
}

/// Every finding of either, each at the stricter of its two levels. Two that name different losses both
/// stay, since only what a finding names is shown to a person and proved to be the session's own.
fn stricter(mut decision: Decision, other: Decision) -> Decision {
    let key = |finding: &Finding| {
        let Finding { code, target, losses, span, .. } = finding;
        (code.clone(), target.clone(), losses.clone(), span.map(|span| span.start))
    };
    let mut places = HashMap::<_, Vec<usize>>::new();
    for (place, finding) in decision.findings.iter().enumerate().rev() {
        places.entry(key(finding)).or_default().push(place);
    }
    for finding in other.findings {
        match places.get_mut(&key(&finding)).and_then(Vec::pop).map(|place| &mut decision.findings[place]) {
            Some(same) if rank(same.level, same.release) >= rank(finding.level, finding.release) => {}
            Some(same) => *same = finding,
            None => decision.findings.push(finding),
        }
    }
    decision.findings.sort_by_key(|finding| std::cmp::Reverse(finding.level));
    decision
}
