//! The commands from the policy that `shutgate ship` runs, which are judged like the agent's own.

use model::{
    Act, CallSite, Effect, EffectRecord, Extras, Fact, Gap, Source, Target, ToolCall, Writing, path,
};
use world::World;

use crate::tools::effects_of;

/// Adds the effects of the commands that the call has `shutgate ship` run. Those that deploy happen in
/// the [`Act::ShipRun`].
pub fn follow_commands(effects: &mut Vec<EffectRecord>, extras: &Extras, world: &dyn World) {
    for index in 0..effects.len() {
        let Effect::Act { act: act @ (Act::ShipCheck | Act::ShipRun), .. } = effects[index].effect else {
            continue;
        };
        let cause = effects[index].clone();
        let root = match world::tree_of(&cause.cwd, world) {
            Fact::Known(root) => root.unwrap_or_else(|| cause.cwd.to_string()),
            Fact::Unknown(unknown) => {
                effects.push(EffectRecord { effect: Effect::Unanalyzed(Gap::Fact(unknown)), ..cause });
                continue;
            }
        };
        let is_report = |file: &str| {
            extras
                .ship_reports
                .iter()
                .any(|report| path::join(&root, report.trim_start_matches("./")) == file)
        };
        let checks = extras.ship_checks.iter().map(|check| (check, cause.parent()));
        let steps = extras.ship_steps.iter().filter(|_| act == Act::ShipRun).map(|step| (step, Some(index)));
        for (command, parent) in checks.chain(steps) {
            let first = effects.len();
            for mut inner in effects_of(
                &ToolCall::shell(command, &root),
                &Extras { conduct: true, ..Extras::default() },
                world,
            ) {
                // The last run's report is nobody's work.
                if let Effect::Write { target: Target::Path(file), how } = &mut inner.effect
                    && is_report(file)
                {
                    *how = Writing::Edit;
                }
                let source = Source::Call(CallSite {
                    span: cause.span().unwrap_or_default(),
                    parent: inner.parent().map(|within| first + within).or(parent),
                    from_policy: true,
                    ..inner.site().cloned().unwrap_or_default()
                });
                effects.push(EffectRecord { source, ..inner });
            }
        }
    }
}
