//! Puts effects to the custom rules.

use std::collections::BTreeSet;

use model::{Finding, Release, RuleId};
use world::World;

use super::compiled::{CustomRules, parse, patterns_in};
use super::index::Index;
use super::subject::{Pattern, Subject};
use crate::facts::Facts;
use crate::settings::CustomRule;

/// One layer's rules, as they hold in one world.
#[derive(Clone, Debug)]
pub struct Placed {
    pub rules: CustomRules,
    index: Index,
}

impl Placed {
    pub fn new(rules: CustomRules) -> Self {
        Self { rules, index: Index::default() }
    }

    pub fn findings(&self, facts: &Facts) -> Vec<Finding> {
        if self.rules.lines().is_empty() {
            return Vec::new();
        }
        let (subjects, world) = (Subject::all(facts), facts.world);
        let mut places = BTreeSet::new();
        subjects.iter().for_each(|(subject, _)| self.index.look_up(&self.rules, subject, world, &mut places));
        let mut findings = Vec::new();
        for line in places.into_iter().filter_map(|place| self.rules.lines().get(place..)?.lines().next()) {
            let patterns: Vec<Pattern> =
                patterns_in(line).filter_map(|(kind, text)| Pattern::new(kind, text, world)).collect();
            let mut touched = subjects
                .iter()
                .filter(|(subject, _)| patterns.iter().any(|it| it.touches(subject)))
                .peekable();
            if touched.peek().is_none() {
                continue;
            }
            let Some(rule) = parse(line) else {
                findings.push(Finding::block(
                    "fault.policy_integrity",
                    "a custom rule in the compiled policy is damaged",
                    "ask the owner to run `shutgate doctor`.",
                ));
                continue;
            };
            let stopped = touched.filter(|(subject, _)| !rule.lets_be(subject, world));
            findings.extend(stopped.map(|(subject, cause)| rule.finding(subject, *cause, facts)));
        }
        findings.dedup_by(|a, b| (&a.rule, &a.target, a.span) == (&b.rule, &b.target, b.span));
        findings
    }
}

impl CustomRule {
    /// Deleting a directory is not excused by something in it that may be deleted.
    fn lets_be(&self, subject: &Subject, world: &dyn World) -> bool {
        let mut excuses = self.unless.iter().filter_map(|text| Pattern::new(subject.kind(), text, world));
        matches!(subject, Subject::Path { access, .. } if !self.accesses().contains(access))
            || excuses.any(|excuse| excuse.covers(subject))
    }

    fn finding(&self, subject: &Subject, cause: Option<usize>, facts: &Facts) -> Finding {
        let (doing, target) = match subject {
            Subject::Command(words) => ("running", words.join(" ")),
            Subject::Path { path, access, .. } => {
                (["reading", "writing", "deleting"][*access as usize], path.to_string())
            }
            Subject::Tool(name) => ("calling", name.to_string()),
        };

        Finding {
            rule: RuleId::Custom(self.code()),
            level: self.level.into(),
            message: format!("{} ({doing} {target:.200})", self.reason),
            advice: self.instead.clone(),
            target,
            losses: Vec::new(),
            loses_work: false,
            effects: cause.into_iter().collect(),
            span: cause.and_then(|index| facts.effects[index].span()),
            release: Release::Person,
        }
    }
}
