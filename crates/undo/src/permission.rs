//! Puts the changes that undo itself would make to the policy.

use std::collections::HashMap;
use std::sync::Arc;

use model::{Decision, Effect, EffectRecord, Finding, Level, Source, path};
use policy::InForce;
use world::World;

/// The policies in force in one project, and the machine as that project sees it.
#[derive(Clone, Copy)]
pub struct Authority<'a> {
    pub policy: &'a InForce,
    pub world: &'a dyn World,
}

/// Who asks for a restore.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Requester {
    /// A person at a terminal, whose command answers any question that a rule would ask.
    Person,
    /// An agent or a script, which cannot answer for a person.
    Program,
}

impl Authority<'_> {
    /// Judges effects that this process is about to cause. Messages name it as `program`.
    pub(crate) fn judge(&self, program: &str, effects: impl Iterator<Item = Effect>) -> Decision {
        let (by, cwd): (Arc<str>, Arc<str>) = (program.into(), "/".into());
        let source = Source::SystemCall { process: std::process::id() };
        let record =
            |effect| EffectRecord { effect, by: by.clone(), cwd: cwd.clone(), source: source.clone() };
        let mut evaluation = self.policy.stream("/", self.world);
        evaluation.add(effects.map(record).collect());
        evaluation.finish()
    }

    /// Returns why a restore may not cause some of `effects`, by their indices.
    pub(crate) fn refusals(&self, effects: &[Effect], requester: Requester) -> HashMap<usize, String> {
        let decision = self.judge("shutgate undo", effects.iter().cloned());
        let mut refusals = HashMap::new();
        for finding in &decision.findings {
            let way_out = match finding.level {
                Level::Block => "",
                Level::Auth if requester == Requester::Program && !self.is_met_by_a_copy(finding) => {
                    ". That needs a person, who can run this in a terminal of their own"
                }
                _ => continue,
            };
            // A finding that points at no effect is a fault of the policy, and stops everything.
            let all = 0..if finding.effects.is_empty() { effects.len() } else { 0 };
            for index in finding.effects.iter().copied().chain(all) {
                refusals
                    .entry(index)
                    .or_insert_with(|| format!("[{}] {}{way_out}", finding.rule, finding.message));
            }
        }
        refusals
    }

    /// Returns whether `finding` only asks about work, which a restore saves first. A guarded directory asks
    /// all the same, as it does for a session's own work.
    fn is_met_by_a_copy(&self, finding: &Finding) -> bool {
        let mut guarded = self.policy.policies().flat_map(|policy| &policy.guarded);
        finding.loses_work
            && !guarded.any(|root| path::within(&finding.target, root) || path::within(root, &finding.target))
    }
}
