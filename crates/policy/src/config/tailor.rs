//! Applies a policy's levels, exceptions, tokens and custom rules to what the built-in rules found.

use std::collections::BTreeMap;

use effects::{Caused, ToolCall};
use shell::pattern::matches;
use world::World;

use super::custom::Placed;
use super::pattern::PathPattern;
use super::{Exception, Policy, ReleasedBy, RuleSetting, built_in};
use crate::facts::Facts;
use crate::rules::guards;
use crate::{Decision, Finding, Level, Release};

#[derive(Clone, Debug, Default)]
pub struct Tailoring {
    pub(super) rules: BTreeMap<String, RuleSetting>,
    pub(super) exceptions: Vec<Exception>,
    pub(super) custom: Vec<Placed>,
    pub(super) reach: Reach,
}

/// What a policy has a say in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Reach {
    #[default]
    Everything,
    /// A floor that sets no mode: only its rules, guarded folders and protected branches.
    WhatItNames,
}

impl Policy {
    /// Leaves the findings that bite under this policy, strictest first.
    pub fn tailor(&self, decision: &mut Decision, call: &ToolCall, effects: &[Caused], world: &dyn World) {
        let facts = Facts::new(call, self, world).with_effects(effects);
        decision.findings.extend(self.tailoring.custom.iter().flat_map(|rules| rules.findings(&facts)));
        decision.findings.retain_mut(|finding| {
            if self.tailoring.reach == Reach::WhatItNames && !self.names(finding) {
                return false;
            }
            if is_fixed(&finding.code, finding.level) {
                return true;
            }
            (finding.level, finding.release) =
                self.tailoring.adjust(&finding.code, finding.level, finding.release);
            finding.level != Level::Off
                && !self.tailoring.exceptions.iter().any(|exception| exception.covers(finding, world))
        });
        decision.findings.sort_by_key(|finding| std::cmp::Reverse(finding.level));
    }

    /// The level that this policy sets for exactly this code, which switches on a rule that the mode leaves off.
    pub fn level(&self, code: &str) -> Option<Level> {
        self.tailoring.rules.get(code)?.level.map(Level::from)
    }

    pub(super) fn standing(&self, code: &str) -> Option<(Level, Release)> {
        if let Some(guard) = guards::find(code) {
            let is_on = self.guards.as_ref().is_some_and(|settings| (guard.is_on)(settings));
            let (level, off) = (guard.rule.level(self.mode), (Level::Off, Release::Person));
            return Some(if is_on { self.tailoring.adjust(code, level, guard.release) } else { off });
        }
        let custom = || {
            self.tailoring
                .custom
                .iter()
                .filter_map(|placed| placed.rules.find(code))
                .map(|rule| rule.level.into())
                .max()
        };
        let level = built_in::rule(code).map(|rule| self.level_by_mode(rule)).or_else(custom)?;
        let has_a_say = self.tailoring.reach == Reach::Everything || self.tailoring.names(code);
        has_a_say.then(|| self.tailoring.adjust(code, level, Release::Person))
    }

    fn names(&self, finding: &Finding) -> bool {
        let is_guarded = |lost: &String| lost.starts_with('/') && self.is_guarded(lost);
        self.tailoring.names(&finding.code)
            || guards::find(&finding.code).is_some()
            || finding.losses.iter().chain([&finding.target]).any(is_guarded)
            || self.protected_branches.iter().any(|branch| matches(branch, &finding.target))
    }
}

/// No policy lowers what a built-in rule blocks.
fn is_fixed(code: &str, level: Level) -> bool {
    level == Level::Block && !code.starts_with(super::custom::PREFIX)
}

impl Tailoring {
    fn names(&self, code: &str) -> bool {
        code.starts_with(super::custom::PREFIX) || self.rules.keys().any(|pattern| matches(pattern, code))
    }

    /// What becomes of a rule that stands at `level` by itself.
    pub(super) fn adjust(&self, code: &str, level: Level, release: Release) -> (Level, Release) {
        if self.rules.is_empty() || is_fixed(code, level) {
            return (level, release);
        }
        // A pattern does not switch on what the mode leaves off, or `*` would ask about everything.
        let applies = |pattern: &String| pattern == code || level != Level::Off && matches(pattern, code);
        let mut settings: Vec<_> = self.rules.iter().filter(|(pattern, _)| applies(pattern)).collect();
        settings.sort_by_key(|(pattern, _)| (*pattern == code, pattern.len()));
        let level = settings.iter().rev().find_map(|(_, setting)| setting.level).map_or(level, Level::from);
        let release = match (release, settings.iter().rev().find_map(|(_, setting)| setting.release)) {
            (Release::Person, Some(ReleasedBy::Token)) if level == Level::Auth => Release::Token,
            (Release::Token, Some(ReleasedBy::Person)) => Release::Person,
            _ => release,
        };
        (level, release)
    }
}

impl Exception {
    fn covers(&self, finding: &Finding, world: &dyn World) -> bool {
        let covers = |target: &String| match target {
            // What is only partly known may turn out to be anything.
            _ if !shell::value::is_known(target) || target.contains('…') => false,
            _ if target.starts_with('/') => {
                PathPattern::new(&self.target, world).is_some_and(|paths| paths.covers(target))
            }
            _ => matches(&self.target, target),
        };
        self.rule == finding.code && covers(&finding.target)
    }
}
