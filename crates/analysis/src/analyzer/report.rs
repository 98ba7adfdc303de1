//! Collects a call's effects, each with what causes it.

use std::sync::Arc;

use model::{Act, CallSite, Effect, EffectRecord, Gap, Source, Span, Writing};
use shell::Site;

/// An effect is compared with this many before it, which is enough to drop what one command repeats.
const MAX_LOOKBACK: usize = 8;

pub struct Report {
    effects: Vec<EffectRecord>,
    /// The program, function or tool that the next effect is charged to.
    pub by: Arc<str>,
    /// The files whose code is being followed, innermost last.
    pub scripts: Vec<Option<Arc<str>>>,
    pub remote: Option<RemoteContext>,
    /// The index of the current program's [`Effect::Run`].
    pub running: Option<usize>,
}

/// A host or a container, whose files are not this machine's.
#[derive(Clone)]
pub struct RemoteContext {
    pub name: Arc<str>,
    /// A container made for this one command, so that nothing in it can be lost.
    pub throwaway: bool,
    /// Directories in it that are directories of this machine: inside, then outside.
    pub mounts: Vec<(String, String)>,
}

impl Report {
    pub fn new() -> Self {
        Self { effects: Vec::new(), by: "this call".into(), scripts: Vec::new(), remote: None, running: None }
    }

    pub fn effects(&self) -> &[EffectRecord] {
        &self.effects
    }

    pub fn into_effects(self) -> Vec<EffectRecord> {
        self.effects
    }

    /// Returns the file whose code is being followed.
    pub fn script(&self) -> Option<&Arc<str>> {
        self.scripts.last()?.as_ref()
    }

    /// Adds an effect and returns its index, unless it cannot happen or leaves no trace.
    pub fn add(&mut self, effect: Effect, site: &Site, span: Span, by: Arc<str>) -> Option<usize> {
        // A branch that cannot be reached still counts in the call's own text, in case the walk is wrong
        // about it. It does not count in a script, nor for the guarded write in `[ -f x ] || cp y x`.
        let guarded = matches!(effect, Effect::Write { how: Writing::Replace, .. });
        if !site.reachable && (self.script().is_some() || guarded) {
            return None;
        }
        if self.remote.as_ref().is_some_and(|remote| remote.throwaway) && stays_inside(&effect) {
            return None;
        }
        let same_cwd = self.effects.last().map(|last| &last.cwd).filter(|cwd| ***cwd == *site.cwd);
        let cwd = same_cwd.map_or_else(|| Arc::from(&*site.cwd), Arc::clone);
        let source = Source::Call(CallSite {
            span,
            script: self.script().cloned(),
            remote: self.remote.as_ref().map(|remote| remote.name.clone()),
            context: site.context,
            parent: self.running,
            from_policy: false,
        });
        let record = EffectRecord { effect, by, cwd, source };
        let mut recent = (0..self.effects.len()).rev().take(MAX_LOOKBACK);
        recent.find(|&index| repeats(&record, &self.effects[index])).or_else(|| {
            self.effects.push(record);
            Some(self.effects.len() - 1)
        })
    }
}

/// Returns whether `new` adds nothing to `old`.
fn repeats(new: &EffectRecord, old: &EffectRecord) -> bool {
    match new.effect {
        // What is shipped depends on all that came before.
        Effect::Push { .. } | Effect::Act { act: Act::Deploy | Act::Publish | Act::Ship, .. } => false,
        Effect::Run { .. } => new == old,
        _ => {
            (&new.effect, new.span(), &new.by, new.script(), new.remote())
                == (&old.effect, old.span(), &old.by, old.script(), old.remote())
        }
    }
}

/// Returns whether an effect inside a throwaway container ends with that container.
fn stays_inside(effect: &Effect) -> bool {
    match effect {
        Effect::Delete { target, .. } | Effect::Write { target, .. } | Effect::ChangeMode { target, .. } => {
            target.anchor().is_none()
        }
        Effect::Empty(target) | Effect::Move(target) => target.anchor().is_none(),
        Effect::Act { act, .. } => {
            matches!(act, Act::Stop | Act::Power | Act::Surface | Act::Unhook | Act::ForPerson)
        }
        Effect::Discard { repo, .. } => repo.is_none(),
        Effect::Signal(_) | Effect::Unanalyzed(Gap::Code(_) | Gap::Command(_)) => true,
        _ => false,
    }
}
