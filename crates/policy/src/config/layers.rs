//! From the files that exist to the policies in force.

use world::World;

use super::in_force::InForce;
use super::layer::{Layer, Written};
use crate::evaluation::Reach;
use crate::settings::{SHARED_KEYS, VERDICT_KEYS};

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

        let mut in_force = InForce::empty();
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
        in_force.complete()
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
