//! The state of one call's analysis, and the operations that programs and code are described in.
//!
//! Every operation takes [`shell::value`]s, resolves them from the current folder, and reports effects.
//! `files` has those on files, `leaks` those on what is shown or sent, `scripts` those that run more
//! code, and `processes` those that signal.

mod disk;
mod files;
mod glob;
mod leaks;
mod origin;
mod processes;
mod runner;
mod scripts;

use std::collections::BTreeSet;
use std::rc::Rc;

pub use disk::Follow;
pub use leaks::{host_of, is_loopback};
pub use origin::Origin;
pub use scripts::Script;
use shell::syntax::Span;
use shell::{Manner, Site, Status};
use world::World;

use crate::Wanted;
use crate::effect::{Act, Caused, Effect, Writing};

/// Steps (commands walked, mostly) for one call. Scripts on disk get only the first part, so that a
/// huge one cannot use up what the call's own text needs.
const MOST_STEPS: usize = 400_000;
const MOST_STEPS_IN_SCRIPTS: usize = 40_000;

pub struct Analyzer<'w> {
    pub world: &'w dyn World,
    pub wanted: Wanted<'w>,
    pub site: Site,
    /// What the command being analysed is known to end with.
    pub status: Status,
    /// The project has loaded secrets into the environment.
    pub loaded_secrets: bool,
    pub git: crate::programs::git::Earlier,
    /// The containers that the call has started, by name, each with the proof of that.
    pub containers: Vec<(String, u64)>,
    by: Rc<str>,
    script: Option<Rc<str>>,
    outer_scripts: Vec<Option<Rc<str>>>,
    elsewhere: Option<Elsewhere>,
    disk: disk::Disk,
    /// Each with the span and the program that it came from.
    origins: Vec<(Origin, Span, Rc<str>)>,
    /// The hidden paths that the `*` globs of the coming command have matched.
    globbed: BTreeSet<String>,
    effects: Vec<Caused>,
    /// Where the current program stands in `effects`.
    running: Option<usize>,
    /// The bit that stands for the current command's success, once something has asked for one.
    proves: u64,
    proofs: u32,
    steps: usize,
    /// A redirect has opened a network socket.
    on_socket: bool,
}

/// A host or a container, whose files are not this machine's.
#[derive(Clone)]
pub struct Elsewhere {
    pub name: Rc<str>,
    /// A container made for this one command, so that nothing in it can be lost.
    pub throwaway: bool,
    /// Folders in it that are folders of this machine: inside, then outside.
    pub mounts: Vec<(String, String)>,
}

impl<'w> Analyzer<'w> {
    pub fn new(world: &'w dyn World, cwd: &str) -> Self {
        let cwd = shell::value::from_text(cwd).into();
        Self {
            world,
            wanted: Wanted::default(),
            site: Site {
                cwd,
                span: Span::default(),
                proven: 0,
                reachable: true,
                depth: 0,
                manner: Manner::default(),
            },
            status: Status::Either,
            loaded_secrets: false,
            git: Default::default(),
            containers: Vec::new(),
            by: "this call".into(),
            script: None,
            outer_scripts: Vec::new(),
            elsewhere: None,
            disk: disk::Disk::default(),
            origins: Vec::new(),
            globbed: Default::default(),
            effects: Vec::new(),
            running: None,
            proves: 0,
            proofs: 0,
            steps: 0,
            on_socket: false,
        }
    }

    pub fn finish(self) -> Vec<Caused> {
        self.effects
    }

    /// Names what causes the effects that follow.
    pub fn blame(&mut self, by: &str) {
        self.by = by.into();
    }

    pub fn emit(&mut self, effect: Effect) {
        self.emit_at(self.site.span, self.by.clone(), effect);
    }

    /// Reports a program, and runs `body` for what it does.
    pub fn as_program<T>(&mut self, words: Vec<String>, known: bool, body: impl FnOnce(&mut Self) -> T) -> T {
        let place = self.emit_at(self.site.span, self.by.clone(), Effect::Run { words, known });
        let outer = self.running;
        self.running = place.or(outer);
        let result = body(self);
        self.running = outer;
        result
    }

    /// Returns where the effect stands, unless it is left out.
    fn emit_at(&mut self, span: Span, by: Rc<str>, effect: Effect) -> Option<usize> {
        // A script's other branches are not this call's business. In the call's own text they are, but
        // for the guarded write of `[ -f x ] || cp y x`.
        let guarded = matches!(effect, Effect::Write { how: Writing::Replace, .. });
        if !self.site.reachable && (self.script.is_some() || guarded) {
            return None;
        }
        if self.elsewhere.as_ref().is_some_and(|place| place.throwaway) && stays_inside(&effect) {
            return None;
        }
        let remote = self.elsewhere.as_ref().map(|place| place.name.clone());
        let (script, cwd, manner) = (self.script.clone(), self.site.cwd.clone(), self.site.manner);
        let caused = Caused { effect, span, by, script, remote, cwd, manner, parent: self.running };
        let mut recent = (0..self.effects.len()).rev().take(8);
        recent.find(|&place| repeats(&caused, &self.effects[place])).or_else(|| {
            self.effects.push(caused);
            Some(self.effects.len() - 1)
        })
    }

    /// `what` completes "would ...".
    pub fn act(&mut self, act: Act, what: impl Into<String>) {
        self.emit(Effect::Act { act, what: what.into() });
    }

    /// Counts one step. Once it returns `false`, the caller gives up.
    pub fn spend(&mut self) -> bool {
        let limit = if self.script.is_some() { MOST_STEPS_IN_SCRIPTS } else { MOST_STEPS };
        if self.steps < limit {
            self.steps += 1;
            return true;
        }
        let reachable = std::mem::replace(&mut self.site.reachable, true);
        self.emit(Effect::Unparsed(shell::Error::Limit("it takes too many steps to follow")));
        self.site.reachable = reachable;
        false
    }

    /// A bit that later commands carry only where the current one has succeeded; 0 once they run out.
    pub fn proof(&mut self) -> u64 {
        if self.proves == 0 {
            self.proves = 1u64.checked_shl(self.proofs).unwrap_or(0);
            self.proofs += 1;
        }
        self.proves
    }

    pub fn is_proven(&self, proof: u64) -> bool {
        (self.site.proven | self.proves) & proof != 0
    }

    pub fn is_remote(&self) -> bool {
        self.elsewhere.is_some()
    }

    pub fn home(&self) -> &str {
        if self.is_remote() { "~" } else { &self.world.places().home }
    }

    /// `path` with a leading `~` spelled out.
    pub fn expand_home(&self, path: &str) -> String {
        match path.strip_prefix('~') {
            Some(rest) if rest.is_empty() || rest.starts_with('/') => [self.home(), rest].concat(),
            _ => path.into(),
        }
    }

    /// Runs `body` with `folder` as the working folder.
    pub fn in_folder<T>(&mut self, folder: Option<&str>, body: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.site.cwd.clone();
        if let Some(folder) = folder {
            self.site.cwd = self.absolute(folder).into();
        }
        let result = body(self);
        self.site.cwd = outer;
        result
    }

    /// Runs `body` on another host, starting in the home folder there.
    pub fn on_host<T>(&mut self, place: Elsewhere, body: impl FnOnce(&mut Self) -> T) -> T {
        let outer = (self.elsewhere.replace(place), std::mem::replace(&mut self.site.cwd, "~".into()));
        let result = body(self);
        (self.elsewhere, self.site.cwd) = outer;
        self.status = Status::Either;
        result
    }
}

/// Whether `new` adds nothing to `old`.
fn repeats(new: &Caused, old: &Caused) -> bool {
    match new.effect {
        // What is shipped depends on all that came before.
        Effect::Push { .. } | Effect::Act { act: Act::Deploy | Act::Publish | Act::Ship, .. } => false,
        Effect::Run { .. } => new == old,
        _ => {
            (&new.effect, new.span, &new.by, &new.script, &new.remote)
                == (&old.effect, old.span, &old.by, &old.script, &old.remote)
        }
    }
}

/// Whether an effect inside a throwaway container ends with that container.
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
        Effect::Signal(_) | Effect::Unseen(_) | Effect::Unresolved(_) => true,
        _ => false,
    }
}
