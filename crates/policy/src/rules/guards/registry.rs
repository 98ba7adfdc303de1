//! The list of all guards.

use world::World;

use super::guard::Guard;
use super::{lanes, resources, ship, text};
use crate::rules::rule::Rule;
use crate::settings::Guards;

pub static GUARDS: &[&Guard] = &[
    &ship::GATE,
    &ship::ROUTE,
    &text::LINT,
    &text::BRIEF,
    &text::TIME,
    &resources::ACCOUNT,
    &resources::ROOM,
    &resources::SPEND,
    &lanes::RM,
    &lanes::MIXED,
    &lanes::GIT,
    &lanes::BACKGROUND,
    &lanes::WAIT,
    &lanes::JOB,
    &lanes::TEMP,
];

pub fn find(code: &str) -> Option<&'static Guard> {
    GUARDS.iter().copied().find(|guard| guard.rule.code == code)
}

/// Returns the rules of the guards that hold for whoever makes this call.
pub(crate) fn holding(settings: &Guards, world: &dyn World) -> impl Iterator<Item = &'static Rule> {
    let is_in_a_lane = settings.lanes.always || world.caller().subagent;
    let on =
        GUARDS.iter().filter(move |guard| (guard.is_on)(settings) && (is_in_a_lane || !guard.only_in_lanes));
    on.map(|guard| &guard.rule)
}
