//! A session may lose its own work unasked, once a copy is saved.

use model::{Decision, Discard, Effect, Finding, Level, Verdict};
use world::{Stake, World};

use super::overrides::Enforced;

/// Returns whether the call asks only about work that it names, and all of that is the session's own.
pub fn is_all_that_asks(decision: &Decision, policies: &[Enforced], world: &dyn World) -> bool {
    if decision.verdict() != Verdict::Auth {
        return false;
    }
    let asking = decision.findings.iter().filter(|finding| finding.level == Level::Auth);
    let Some(stakes) = asking.map(|finding| stakes(decision, finding)).collect::<Option<Vec<_>>>() else {
        return false;
    };
    let stakes = stakes.concat();
    let is_guarded = |stake: &Stake| policies.iter().any(|enforced| enforced.policy.is_guarded(stake.path));
    !stakes.iter().any(is_guarded) && world.is_own_work(&stakes).is_certainly(|own| own)
}

/// Returns what `finding` would lose, or `None` where it asks whoever made that.
fn stakes<'d>(decision: &'d Decision, finding: &'d Finding) -> Option<Vec<Stake<'d>>> {
    if !finding.loses_work || decision.causes(finding).any(is_sweeping) {
        return None;
    }
    let replaced = decision.causes(finding).all(|effect| matches!(effect, Effect::Write { .. }));
    let with_history = finding.loses_history();
    let stakes: Vec<Stake> =
        decision.at_stake(finding).map(|path| Stake { path, replaced, with_history }).collect();
    (!stakes.is_empty()).then_some(stakes)
}

/// Returns whether it is a discard that does not name its files.
fn is_sweeping(effect: &Effect) -> bool {
    let is_named =
        |what: &Discard| matches!(what, Discard::Edits { sweeping: false, .. } | Discard::Tracked { .. });
    matches!(effect, Effect::Discard { what, .. } if !is_named(what))
}
