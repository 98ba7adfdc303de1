//! The rules that are off until a policy's section turns them on.

mod lanes;
mod resources;
mod ship;
mod text;

use effects::{Caused, ToolCall, Wanted};
use world::World;

use super::Rule;
use crate::Release;
use crate::config::Guards;
use crate::config::pattern::command_matches;

pub struct Guard {
    pub rule: Rule,
    /// A policy that turns it on. Its examples run under that.
    pub policy: &'static str,
    /// Who lets it through at level `auth`.
    pub release: Release,
    pub(crate) is_on: fn(&Guards) -> bool,
}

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

/// The rules of the guards that hold for whoever makes this call.
pub(crate) fn holding(settings: &Guards, world: &dyn World) -> impl Iterator<Item = &'static Rule> {
    let is_in_a_lane = settings.lanes.always || world.caller().subagent;
    let on = GUARDS.iter().filter(|guard| (guard.is_on)(settings)).map(|guard| &guard.rule);
    on.filter(move |rule| is_in_a_lane || !rule.code.starts_with("lane."))
}

/// The call's effects, with the further ones that `guards` look at.
pub(crate) fn analyze(call: &ToolCall, guards: &Guards, world: &dyn World) -> Vec<Caused> {
    let any = |patterns: &[String], words: &[String]| {
        patterns.iter().any(|pattern| command_matches(pattern, words))
    };
    let wanted = Wanted {
        written_text: guards.future_time.on,
        messages: Some(&|words| any(&guards.lint.commands, words)),
        briefs: Some(&|words| any(&guards.brief.commands, words)),
    };
    effects::analyze_for(wanted, call, world)
}
