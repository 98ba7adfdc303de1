//! The list of all rules.

use model::{Level, Release};

use super::rule::Rule;
use super::{control, guards, hosted, machine, secrets, strict, unknown, vital, work};
use crate::settings::{Mode, Policy};

/// The rules of the modes, in the order in which an effect meets them.
pub static RULES: &[&Rule] = &[
    &control::PLANE,
    &control::PERSON,
    &control::UNHOOK,
    &vital::DIRECTORY,
    &vital::DISK,
    &vital::PROCESSES,
    &secrets::UPLOAD,
    &unknown::UNPARSED,
    &work::DELETE,
    &work::REPLACE,
    &work::DISCARD,
    &work::BULK,
    &unknown::TARGET,
    &unknown::CODE,
    &unknown::FACT,
    &machine::SIGNAL,
    &machine::SERVICE,
    &machine::SURFACE,
    &hosted::BRANCH,
    &hosted::SETTINGS,
    &hosted::DEPLOY,
    &hosted::DATA,
    &hosted::RESOURCE,
    &hosted::REMOTE,
    &hosted::TELEGRAM,
    &secrets::TRANSFER,
    &secrets::SHOW,
    &secrets::COMMIT,
    &strict::MENTION,
    &strict::PUSH,
    &strict::CI,
    &strict::HOST,
    &strict::PROGRAM,
];

/// Returns the rules of the modes, and then the guards'.
pub fn all() -> impl Iterator<Item = &'static Rule> + Clone {
    RULES.iter().copied().chain(guards::GUARDS.iter().map(|guard| &guard.rule))
}

pub(crate) static DEPLOY: &Rule = &hosted::DEPLOY;
pub(crate) static REMOTE: &Rule = &hosted::REMOTE;

pub fn find(code: &str) -> Option<&'static Rule> {
    all().find(|rule| rule.code == code)
}

/// Returns who lets a finding of `rule` through where no policy speaks of that.
pub fn release_of(rule: &Rule) -> Release {
    guards::find(rule.code).map_or(Release::Person, |guard| guard.release)
}

/// Returns the level of `rule` before overrides. With a ship gate, no mode lets a deploy go unasked.
pub(crate) fn level_under(policy: &Policy, rule: &Rule) -> Level {
    let is_gated = rule.code == DEPLOY.code && policy.has_ship_gate;
    rule.level(if is_gated { policy.mode.max(Mode::Balanced) } else { policy.mode })
}
