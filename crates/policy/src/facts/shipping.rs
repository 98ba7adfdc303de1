//! What a call ships, and whether that has passed its check.

use std::collections::HashSet;

use model::Fact::{self, Known};
use model::{Act, Effect, EffectRecord, Pushed, directories, known, path, value};
use model::{Changes, Conduct};
use world::{Check, CheckStatus, State, tree_of};

use super::runs::program;
use super::view::Facts;

pub fn ships(effect: &Effect) -> bool {
    match effect {
        Effect::Push { source, .. } => *source != Pushed::Nothing,
        Effect::Act { act, .. } => matches!(act, Act::Deploy | Act::Publish | Act::Ship),
        _ => false,
    }
}

impl Facts<'_> {
    /// Returns whether it is a step of `shutgate ship run`, which runs the check itself.
    pub fn is_chained(&self, record: &EffectRecord) -> bool {
        self.around(record).any(|outer| matches!(outer.effect, Effect::Act { act: Act::ShipRun, .. }))
    }

    /// Returns the trees that it ships from: the one that it runs in, and any that its arguments point into.
    pub fn shipped_trees(&self, record: &EffectRecord) -> Fact<Option<Vec<String>>> {
        if let Effect::Push { repo: Some(repo), .. } = &record.effect {
            return Known(Some(vec![repo.clone()]));
        }
        let directory = if record.remote().is_some() { self.cwd } else { &*record.cwd };
        if !value::is_known(directory) {
            return Known(None);
        }
        let Some(root) = known!(tree_of(directory, self.world)) else { return Known(None) };
        let mut roots = vec![root];
        let arguments =
            self.around(record).next().and_then(program).map_or(&[][..], |(_, arguments)| arguments);
        for word in
            arguments.iter().filter_map(|word| word.rsplit('=').next()).filter(|word| value::is_known(word))
        {
            let file = if word.starts_with('/') { word.into() } else { path::join(directory, word) };
            let file = world::resolve(self.world, &file);
            if record.remote().is_none() && known!(self.world.exists(&file)) {
                roots.extend(known!(tree_of(&file, self.world)).filter(|root| !roots.contains(root)));
            }
        }
        Known(Some(roots))
    }

    /// Why the tree of `check` may not be shipped, if it may not.
    pub fn objection(&self, check: &Check, record: &EffectRecord) -> Fact<Option<String>> {
        if let Some(changer) = self.changed_earlier(&check.root) {
            return Known(Some(format!("{changer} may change it earlier in the same command")));
        }
        let clearances = known!(self.world.clearances(check));
        if clearances.is_empty() {
            return Known(Some("it has not been checked".into()));
        }
        let now = known!(self.world.tree_state(check));
        let (failed, cleared): (Vec<_>, Vec<_>) = clearances
            .iter()
            .filter(|clearance| clearance.hash == now.hash)
            .partition(|clearance| matches!(clearance.status, CheckStatus::Failed(_)));
        if cleared.is_empty() {
            return Known(Some(match failed.first().map(|failed| &failed.status) {
                Some(CheckStatus::Failed(reason)) => format!("its check failed: {reason}"),
                _ => "it has changed since it was checked".into(),
            }));
        }
        let Effect::Push { source, .. } = &record.effect else { return Known(None) };
        let Pushed::Revision(revision) = source else {
            return Known(Some(
                "which commits are pushed cannot be worked out, so name one branch or tag".into(),
            ));
        };
        let commit = known!(self.world.commit(&check.root, revision));
        Known(if commit.is_none() || !cleared.iter().any(|clearance| clearance.commit == commit) {
            Some(format!("{revision} is not the commit that was checked"))
        } else if !now.edited.is_empty() {
            Some(format!("the check saw edits that are not in the commit: {}", self.list(&now.edited)))
        } else {
            None
        })
    }

    /// What may change the tree at `root` before the effect that is being judged.
    fn changed_earlier(&self, root: &str) -> Option<String> {
        let shipping = self.effects[..=self.index].iter().filter(|record| ships(&record.effect));
        let shippers: HashSet<usize> = shipping.flat_map(|record| self.indices_around(record)).collect();
        let changes = |(index, record): &(usize, &EffectRecord)| match &record.effect {
            _ if record.remote().is_some() => false,
            Effect::Run { conduct, .. } => !shippers.contains(index) && self.may_change(record, conduct),
            Effect::Discard { repo, .. } => repo.as_ref().is_none_or(|repo| repo == root),
            effect => effect
                .changed()
                .is_some_and(|target| target.anchor().is_none_or(|file| self.is_shipped(file, root))),
        };
        self.earlier().iter().enumerate().find(changes).map(|(_, record)| record.by.to_string())
    }

    /// Returns whether a program may change the tree. A project's own script was checked with the rest, so it may build.
    fn may_change(&self, run: &EffectRecord, conduct: &Conduct) -> bool {
        match conduct.changes {
            Changes::Nothing => false,
            Changes::Files => !self.in_trusted_script(run),
            Changes::Repository => true,
        }
    }

    /// Returns whether a change to `file` is a change to the tree at `root`.
    fn is_shipped(&self, file: &str, root: &str) -> bool {
        let Some(inside) = path::relative(file, root) else { return path::within(root, file) };
        let is_ignored = self.world.status(root, file).is_certainly(|rows| {
            rows.iter().any(|row| row.state == State::Ignored && path::within(file, &row.path))
        });
        // What does not exist yet has no row, so a build's directory is known by its name.
        let is_output = || {
            let top = inside.split('/').next().unwrap_or(inside);
            directories::is_output(top)
                && self.world.exists(&path::join(root, top)).is_certainly(|exists| !exists)
        };
        !is_ignored && !is_output()
    }
}
