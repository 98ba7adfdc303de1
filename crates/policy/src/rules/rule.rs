//! What a rule is, and what its check reports.

use model::{Act, Effect, EffectRecord, Level, Loss, Resource, Writing};

use crate::facts::Facts;
use crate::settings::Mode;

pub struct Rule {
    pub code: &'static str,
    /// What it stops, and why that matters.
    pub summary: &'static str,
    /// What to do instead.
    pub advice: &'static str,
    /// In `light`, `balanced`, `strict` and `paranoid`.
    pub(super) levels: [Level; 4],
    /// Commands that it stops in the example world, in the mildest mode that has it on. One per line.
    /// A call to an MCP tool is written as `SERVER/TOOL {input}`.
    pub stops: &'static str,
    /// Near misses that pass there.
    pub passes: &'static str,
    pub(crate) check: fn(&EffectRecord, &Facts) -> Option<Hit>,
}

pub(super) const BLOCKS: [Level; 4] = [Level::Block; 4];
pub(super) const ASKS: [Level; 4] = [Level::Auth; 4];
pub(super) const ASKS_UNLESS_LIGHT: [Level; 4] = [Level::Warn, Level::Auth, Level::Auth, Level::Auth];

impl Rule {
    /// Returns its level in `mode`. A guard has that once it is on.
    pub fn level(&self, mode: Mode) -> Level {
        self.levels[mode as usize]
    }

    pub fn always_blocks(&self) -> bool {
        self.levels == BLOCKS
    }
}

/// What a rule has found in one effect.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Hit {
    /// Completes "... would".
    pub what: String,
    pub target: String,
    pub losses: Vec<Loss>,
    /// It is about local work, which a saved copy could keep.
    pub loses_work: bool,
    /// A command that does the same job harmlessly. Nobody is asked then.
    pub rewrite: Option<String>,
    pub count: Option<Count>,
}

/// Makes a hit a finding only once the amounts of all of its rule's hits add up to more than the allowance.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Count {
    pub amount: usize,
    pub allowance: usize,
}

pub(super) fn hit(what: impl Into<String>, target: impl Into<String>) -> Option<Hit> {
    Some(Hit { what: what.into(), target: target.into(), ..Hit::default() })
}

/// Returns the hit for an effect that is one of `acts`. Its target is what it acts on, or else its program.
pub(super) fn act_hit(record: &EffectRecord, acts: &[Act]) -> Option<Hit> {
    match &record.effect {
        Effect::Act { act, what, on } if acts.contains(act) => match on {
            Some(Resource::File(name) | Resource::Named(name)) => hit(what, name),
            None => hit(what, &*record.by),
        },
        _ => None,
    }
}

/// What an effect does to its target, as a verb.
pub(super) fn verb(effect: &Effect) -> &'static str {
    match effect {
        Effect::Read(_) => "read",
        Effect::Write { how: Writing::Replace, .. } => "replace",
        Effect::Write { .. } => "write to",
        Effect::Delete { .. } => "delete",
        Effect::Empty(_) => "empty",
        Effect::Move(_) => "move",
        Effect::ChangeMode { .. } => "change the owner or mode of",
        _ => "be given",
    }
}
