//! The policies that hold for one seat.

use model::{Decision, EffectRecord, Extras, Level, Release, ToolCall};
use world::World;

use super::layer::{self, Layer, Written};
use crate::evaluation::{Enforced, Evaluation, Overrides, Placed, Reach, rank};
use crate::settings::{Policy, Settings, Ship, paths};

/// The policies for one seat. There is always at least one, and nearly always just one.
#[derive(Clone, Debug)]
pub struct InForce {
    policies: Vec<Enforced>,
    settings: Settings,
    ships: Vec<Ship>,
    extras: Extras,
}

impl Default for InForce {
    fn default() -> Self {
        Self { policies: vec![Enforced::default()], ..Self::empty() }
    }
}

impl InForce {
    pub(super) fn empty() -> Self {
        Self {
            policies: Vec::new(),
            settings: Settings::default(),
            ships: Vec::new(),
            extras: Extras::default(),
        }
    }

    pub(super) fn add(&mut self, written: &Written, layers: &[&Layer], reach: Reach, world: &dyn World) {
        let mut settings = layer::settings(written);
        let anchored =
            |written: &[String]| written.iter().filter_map(|path| paths::anchor(path, world)).collect();
        let policy = Policy {
            mode: settings.mode,
            guarded: anchored(&settings.guarded),
            scratch: anchored(&settings.scratch),
            build_folders: std::mem::take(&mut settings.build_folders),
            protected_branches: std::mem::take(&mut settings.protected_branches),
            known_hosts: std::mem::take(&mut settings.known_hosts),
            guards: settings.guards(),
            has_ship_gate: false,
        };
        let overrides = Overrides {
            rules: std::mem::take(&mut settings.rules),
            exceptions: std::mem::take(&mut settings.exceptions),
            custom: layers.iter().map(|layer| Placed::new(layer.custom.clone())).collect(),
            reach,
        };
        self.policies.push(Enforced { policy, overrides });
        if settings.ship != Ship::default() && !self.ships.contains(&settings.ship) {
            self.ships.push(settings.ship.clone());
        }
        if self.policies.len() == 1 {
            self.settings = settings;
            return;
        }
        self.settings.tighten(&settings);
        if reach == Reach::Everything {
            self.settings.mode = self.settings.mode.max(settings.mode);
        }
    }

    /// Works out what all of the policies need together, once the last is added.
    pub(super) fn complete(mut self) -> Self {
        let guards = || self.policies().filter_map(|policy| policy.guards.as_deref());
        let steps =
            self.chain().into_iter().flat_map(|chain| [&chain.preview, &chain.check_preview, &chain.promote]);
        let extras = Extras {
            written_text: guards().any(|guards| guards.future_time.on),
            conduct: guards().next().is_some(),
            message_commands: guards().flat_map(|guards| guards.lint.commands.clone()).collect(),
            brief_commands: guards().flat_map(|guards| guards.brief.commands.clone()).collect(),
            ship_checks: self.ships.iter().filter_map(|ship| ship.check.clone()).collect(),
            ship_steps: steps.flatten().cloned().collect(),
            ship_reports: self.ships.iter().filter_map(|ship| ship.report.clone()).collect(),
        };
        self.extras = extras;
        let has_ship_gate = !self.ships.is_empty();
        self.policies.iter_mut().for_each(|enforced| enforced.policy.has_ship_gate = has_ship_gate);
        self
    }

    /// Returns the strictest mode and sections. The other keys differ by policy: see [`InForce::policies`].
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub fn policies(&self) -> impl Iterator<Item = &Policy> {
        self.policies.iter().map(|enforced| &enforced.policy)
    }

    /// Returns the ship sections in force, the owner's first. Each one's check must pass.
    pub fn ships(&self) -> &[Ship] {
        &self.ships
    }

    /// Returns the section whose chain `shutgate ship run` follows: the first that has one.
    pub fn chain(&self) -> Option<&Ship> {
        self.ships.iter().find(|ship| ship.promote.is_some())
    }

    /// Returns what the analysis must report for these policies, beyond the usual effects.
    pub fn extras(&self) -> &Extras {
        &self.extras
    }

    /// Judges the effects of a tool call.
    pub fn decide(&self, call: &ToolCall, effects: Vec<EffectRecord>, world: &dyn World) -> Decision {
        let mut evaluation =
            Evaluation::new(&self.policies, &self.settings.undo, &call.cwd, Some(call), world);
        evaluation.add(effects);
        evaluation.finish()
    }

    /// Starts to judge effects that come from no tool call, such as a running program's. Messages name
    /// paths as seen from `cwd`.
    pub fn stream<'e>(&'e self, cwd: &'e str, world: &'e dyn World) -> Evaluation<'e> {
        Evaluation::new(&self.policies, &self.settings.undo, cwd, None, world)
    }

    /// Returns the level of the rule with this code, and who can release it. `None` means no such rule.
    pub fn level_of(&self, code: &str) -> Option<(Level, Release)> {
        let levels = self.policies.iter().filter_map(|enforced| enforced.level_of(code));
        levels.max_by_key(|&(level, release)| rank(level, release))
    }
}
