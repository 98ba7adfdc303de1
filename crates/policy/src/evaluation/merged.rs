//! Judges effects under every policy in force, and keeps the strictest answer.

use std::cmp::Reverse;
use std::collections::HashMap;

use model::{Decision, EffectRecord, Finding, Level, Release, ToolCall, Verdict};
use world::World;

use super::overrides::Enforced;
use super::own_work;
use super::pass::Pass;
use crate::facts::Context;
use crate::settings::Undo;

/// The judging of one call. It takes effects all at once or as they come, and remembers the earlier ones.
pub struct Evaluation<'e> {
    context: Context<'e>,
    policies: &'e [Enforced],
    undo: &'e Undo,
    passes: Vec<Pass<'e>>,
    effects: Vec<EffectRecord>,
}

impl<'e> Evaluation<'e> {
    pub(crate) fn new(
        policies: &'e [Enforced],
        undo: &'e Undo,
        cwd: &'e str,
        call: Option<&'e ToolCall>,
        world: &'e dyn World,
    ) -> Self {
        let context = Context { cwd, call, world };
        let passes = policies.iter().map(|enforced| Pass::new(enforced, context)).collect();
        Self { context, policies, undo, passes, effects: Vec::new() }
    }

    /// Judges further effects, and returns the verdict on those alone.
    pub fn add(&mut self, mut effects: Vec<EffectRecord>) -> Verdict {
        let first = self.effects.len();
        if first == 0 {
            self.effects = effects;
        } else {
            self.effects.append(&mut effects);
        }
        let levels = self.passes.iter_mut().map(|pass| pass.judge(&self.effects, first));
        levels.max().map(Level::verdict).unwrap_or_default()
    }

    /// Returns the decision on all of the effects.
    pub fn finish(self) -> Decision {
        let mut findings =
            self.passes.into_iter().map(Pass::into_findings).reduce(stricter).unwrap_or_default();
        findings.sort_by_key(|finding| Reverse(finding.level));
        let mut decision = Decision { effects: self.effects, findings, own_work: Vec::new() };
        if self.undo.own_work && own_work::is_all_that_asks(&decision, self.policies, self.context.world) {
            (decision.own_work, decision.findings) =
                decision.findings.into_iter().partition(Finding::asks_about_work);
        }
        decision
    }
}

/// Orders findings by strictness. At one level, a finding that the agent can release itself is the milder.
pub(crate) fn rank(level: Level, release: Release) -> (Level, bool) {
    (level, release != Release::Token)
}

/// Returns every finding of either list, each at the stricter of its two levels. Two that name different
/// losses both stay, since only what a finding names is shown to a person and proved to be the session's own.
fn stricter(mut findings: Vec<Finding>, others: Vec<Finding>) -> Vec<Finding> {
    let key = |finding: &Finding| {
        let Finding { rule, target, losses, effects, .. } = finding;
        (rule.clone(), target.clone(), losses.clone(), effects.clone())
    };
    let mut indices = HashMap::<_, Vec<usize>>::new();
    for (index, finding) in findings.iter().enumerate().rev() {
        indices.entry(key(finding)).or_default().push(index);
    }
    for finding in others {
        match indices.get_mut(&key(&finding)).and_then(Vec::pop).map(|index| &mut findings[index]) {
            Some(same) if rank(same.level, same.release) >= rank(finding.level, finding.release) => {}
            Some(same) => *same = finding,
            None => findings.push(finding),
        }
    }
    findings
}
