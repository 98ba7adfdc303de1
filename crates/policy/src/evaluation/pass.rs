//! Judges effects under one policy.

use std::collections::HashMap;

use model::{Effect, EffectRecord, Finding, Level, Release, RuleId, bytes, value};

use super::overrides::Enforced;
use crate::facts::{Context, Facts, Memo};
use crate::rules::{self, Hit, Rule};

/// What one policy has found so far.
pub struct Pass<'e> {
    enforced: &'e Enforced,
    context: Context<'e>,
    rules: Vec<&'static Rule>,
    memo: Memo,
    findings: Vec<Finding>,
    /// For each hit so far, the index of its finding. It is `None` where the policy lets the hit pass.
    seen: Option<HashMap<(&'static str, Hit), Option<usize>>>,
    /// The sum of [`Hit::count`] so far, by rule.
    counts: Vec<(&'static str, usize)>,
}

impl<'e> Pass<'e> {
    pub fn new(enforced: &'e Enforced, context: Context<'e>) -> Self {
        let mut rules: Vec<&Rule> =
            rules::RULES.iter().copied().filter(|rule| enforced.is_on(rule)).collect();
        if let Some(settings) = &enforced.policy.guards {
            rules.extend(rules::guards::holding(settings, context.world));
        }
        Self {
            enforced,
            context,
            rules,
            memo: Memo::default(),
            findings: Vec::new(),
            seen: None,
            counts: Vec::new(),
        }
    }

    pub fn into_findings(self) -> Vec<Finding> {
        self.findings
    }

    /// Judges the effects from index `first` on, and returns the strictest level among what they meet.
    pub fn judge(&mut self, effects: &[EffectRecord], first: usize) -> Level {
        let (enforced, memo) = (self.enforced, std::mem::take(&mut self.memo));
        let facts = Facts::new(self.context, &enforced.policy, &memo, effects, first);
        let built_in = (first..effects.len()).map(|index| self.judge_one(&Facts { index, ..facts })).max();
        let mut level = built_in.unwrap_or(Level::Off);
        for finding in enforced.overrides.custom.iter().flat_map(|rules| rules.findings(&facts)) {
            if let Some(finding) = enforced.apply(finding, facts.world) {
                level = level.max(finding.level);
                self.findings.push(displayed(finding));
            }
        }
        self.memo = memo;
        level
    }

    fn judge_one(&mut self, facts: &Facts) -> Level {
        let (record, mut level) = (&facts.effects[facts.index], Level::Off);
        for position in 0..self.rules.len() {
            let rule = self.rules[position];
            let Some(hit) = (rule.check)(record, facts).and_then(|hit| self.past_allowance(rule, hit)) else {
                continue;
            };
            // What is blocked on this machine only asks on another, where the gate protects nothing of its own.
            let is_remote = record.remote().is_some()
                && !is_local(&record.effect)
                && rules::guards::find(rule.code).is_none();
            let reported = if rule.always_blocks() && is_remote { rules::REMOTE } else { rule };
            level = level.max(self.report(reported, hit, facts));
            // Once an effect is blocked, nothing more is worth saying or asking about it.
            if rule.always_blocks() {
                break;
            }
        }
        level
    }

    /// Adds a counted hit to its rule's sum, and returns it only once the sum is past the allowance.
    fn past_allowance(&mut self, rule: &Rule, mut hit: Hit) -> Option<Hit> {
        let Some(count) = hit.count.take() else { return Some(hit) };
        let position = self.counts.iter().position(|(code, _)| *code == rule.code).unwrap_or_else(|| {
            self.counts.push((rule.code, 0));
            self.counts.len() - 1
        });
        self.counts[position].1 += count.amount;
        (self.counts[position].1 > count.allowance).then_some(hit)
    }

    /// Makes a finding of `hit`, or adds this effect to the finding that says the same already.
    fn report(&mut self, rule: &'static Rule, hit: Hit, facts: &Facts) -> Level {
        let seen = self.seen.get_or_insert_default().entry((rule.code, hit));
        let index = seen.or_insert_with_key(|(_, hit)| {
            let finding = self.enforced.apply(finding(rule, hit, facts), facts.world)?;
            self.findings.push(displayed(finding));
            Some(self.findings.len() - 1)
        });
        let Some(finding) = index.map(|index| &mut self.findings[index]) else { return Level::Off };
        finding.effects.push(facts.index);
        finding.level
    }
}

/// Returns whether an effect from inside a container lands on this machine, through a mounted directory.
fn is_local(effect: &Effect) -> bool {
    let target = if let Effect::Read(target) = effect { Some(target) } else { effect.changed() };
    target.is_some_and(|target| target.anchor().is_some())
}

fn finding(rule: &'static Rule, hit: &Hit, facts: &Facts) -> Finding {
    let record = &facts.effects[facts.index];
    let from_policy = record.site().is_some_and(|site| site.from_policy);
    let section = if from_policy { " in the policy's [ship]" } else { "" };
    let script = record.script().map(|script| format!(" in {}", facts.show(script))).unwrap_or_default();
    let remote = record.remote().map(|host| format!(" on {host}")).unwrap_or_default();
    Finding {
        rule: RuleId::BuiltIn(rule.code),
        level: rules::level_under(facts.policy, rule),
        message: format!("{}{section}{script}{remote} would {}", record.by, hit.what),
        advice: hit.rewrite.as_deref().unwrap_or(rule.advice).into(),
        target: hit.target.clone(),
        losses: hit.losses.clone(),
        loses_work: hit.loses_work,
        effects: Vec::new(),
        span: record.span(),
        release: if hit.rewrite.is_some() { Release::Rewrite } else { rules::release_of(rule) },
    }
}

/// Puts the texts of a finding as people read them. Until then they are values, which may have holes.
fn displayed(finding: Finding) -> Finding {
    let message = bytes::lossy(&value::display(&finding.message)).into_owned();
    Finding { message, target: value::display(&finding.target).into_owned(), ..finding }
}
