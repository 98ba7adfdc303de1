//! Applies a policy's levels, exceptions and tokens to what the rules found.

use std::collections::BTreeMap;

use model::pattern::{matches, try_match};
use model::{Finding, Level, Loss, Release, RuleId, value};
use world::World;

use super::custom::Placed;
use crate::rules::{self, Rule, guards};
use crate::settings::paths::PathPattern;
use crate::settings::{Exception, Policy, ReleasedBy, RuleSetting};

/// One of the policies in force.
#[derive(Clone, Debug, Default)]
pub struct Enforced {
    pub policy: Policy,
    pub overrides: Overrides,
}

/// What a policy changes about the built-in rules, and the rules that it adds.
#[derive(Clone, Debug, Default)]
pub struct Overrides {
    pub rules: BTreeMap<String, RuleSetting>,
    pub exceptions: Vec<Exception>,
    pub custom: Vec<Placed>,
    pub reach: Reach,
}

/// What a policy has a say in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Reach {
    #[default]
    Everything,
    /// A floor that sets no mode: only its rules, guarded directories and protected branches.
    WhatItNames,
}

impl Enforced {
    /// Returns `finding` at the level that this policy gives it, or `None` where the policy lets it pass.
    pub fn apply(&self, mut finding: Finding, world: &dyn World) -> Option<Finding> {
        if self.overrides.reach == Reach::WhatItNames && !self.names(&finding) {
            return None;
        }
        if is_fixed(&finding.rule, finding.level) {
            return Some(finding);
        }
        (finding.level, finding.release) =
            self.overrides.adjust(&finding.rule, finding.level, finding.release);
        let is_excepted =
            || self.overrides.exceptions.iter().any(|exception| exception.covers(&finding, world));
        (finding.level != Level::Off && !is_excepted()).then_some(finding)
    }

    /// Returns whether the mode has `rule` on, or this policy sets a level for exactly its code.
    pub fn is_on(&self, rule: &Rule) -> bool {
        rule.level(self.policy.mode) != Level::Off
            || self.overrides.rules.get(rule.code).is_some_and(|setting| setting.level.is_some())
    }

    /// Returns the level of the rule with this code and who can release it, where this policy has a say.
    pub fn level_of(&self, code: &str) -> Option<(Level, Release)> {
        if let Some(guard) = guards::find(code) {
            let is_on = self.policy.guards.as_ref().is_some_and(|settings| (guard.is_on)(settings));
            let (id, level) = (RuleId::BuiltIn(guard.rule.code), guard.rule.level(self.policy.mode));
            return Some(if is_on {
                self.overrides.adjust(&id, level, guard.release)
            } else {
                (Level::Off, Release::Person)
            });
        }
        let (id, level) = match rules::find(code) {
            Some(rule) => (RuleId::BuiltIn(rule.code), rules::level_under(&self.policy, rule)),
            None => {
                let custom = self.overrides.custom.iter().filter_map(|placed| placed.rules.find(code));
                (RuleId::Custom(code.into()), custom.map(|rule| rule.level.into()).max()?)
            }
        };
        let has_a_say = self.overrides.reach == Reach::Everything || self.overrides.names(&id);
        has_a_say.then(|| self.overrides.adjust(&id, level, Release::Person))
    }

    /// Returns whether this policy names the finding's rule, or the directory or branch that it is about.
    fn names(&self, finding: &Finding) -> bool {
        let mut paths = finding.losses.iter().filter_map(Loss::path).chain([finding.target.as_str()]);
        self.overrides.names(&finding.rule)
            || guards::find(finding.rule.as_str()).is_some()
            || paths.any(|path| path.starts_with('/') && self.policy.is_guarded(path))
            || self.policy.protected_branches.iter().any(|branch| matches(branch, &finding.target))
    }
}

/// No policy lowers what a built-in rule blocks.
fn is_fixed(rule: &RuleId, level: Level) -> bool {
    level == Level::Block && matches!(rule, RuleId::BuiltIn(_))
}

impl Overrides {
    fn names(&self, rule: &RuleId) -> bool {
        matches!(rule, RuleId::Custom(_)) || self.rules.keys().any(|pattern| matches(pattern, rule.as_str()))
    }

    /// Returns what becomes of a rule that stands at `level` by itself.
    pub fn adjust(&self, rule: &RuleId, level: Level, release: Release) -> (Level, Release) {
        if self.rules.is_empty() || is_fixed(rule, level) {
            return (level, release);
        }
        let code = rule.as_str();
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
            _ if !value::is_known(target) => false,
            _ if target.starts_with('/') => {
                PathPattern::new(&self.target, world).is_some_and(|paths| paths.covers(target))
            }
            _ => try_match(&self.target, target) == Some(true),
        };
        self.rule == finding.rule.as_str() && covers(&finding.target)
    }
}
