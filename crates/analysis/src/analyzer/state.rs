//! The analyzer itself: its parts, and how effects and doubts are reported.

use std::cell::RefCell;
use std::collections::BTreeSet;

use model::{Act, Effect, EffectRecord, ExecContext, Extras, Fact, Gap, Resource, Span, Unknown};
use shell::{Site, Status, Variables};
use world::World;

use super::conditions::{Flags, PathCondition, SuccessFlag};
use super::disk::Disk;
use super::origin::Origins;
use super::overlay::Overlay;
use super::program_state::ProgramState;
use super::report::{RemoteContext, Report};
use crate::options::Options;

/// One call may take this many steps, which are mostly commands walked. Scripts on disk get only the
/// first part, so that a huge one cannot use up what the call's own text needs.
const MAX_STEPS: usize = 400_000;
const MAX_STEPS_IN_SCRIPTS: usize = 200_000;

/// One run of a program.
#[derive(Clone, Copy)]
pub struct Call<'c> {
    /// The program's name, without its directory.
    pub name: &'c str,
    pub arguments: &'c [String],
    pub stdin: &'c str,
    pub variables: &'c Variables,
}

impl<'c> Call<'c> {
    /// Reads the arguments. `valued` lists the flags that take a value.
    pub fn options(&self, valued: &str) -> Options<'c> {
        Options::new(self.arguments, valued)
    }

    pub fn with_arguments(&self, arguments: &'c [String]) -> Self {
        Self { arguments, ..*self }
    }
}

/// Reports what a program does with a call's arguments, and returns what it would print.
pub type RunProgram = fn(&mut Analyzer, &str, &Call) -> String;

pub struct Analyzer<'w> {
    pub world: &'w dyn World,
    pub extras: &'w Extras,
    pub site: Site,
    /// How the command being analysed is known to end.
    pub status: Status,
    /// The call has loaded secrets into the environment.
    pub loaded_secrets: bool,
    pub programs: ProgramState,
    pub(super) run_program: RunProgram,
    pub(super) report: Report,
    pub(super) overlay: Overlay,
    pub(super) origins: Origins,
    pub(super) flags: Flags,
    /// The hidden paths that the `*` globs of the coming command have matched.
    pub(super) globbed: BTreeSet<String>,
    /// A redirect has opened a network socket.
    pub(super) on_socket: bool,
    /// The unknown answers that have yet to be reported. Lookups only borrow the analyzer, so they leave them here.
    doubts: RefCell<Vec<Unknown>>,
    /// The current program runs with more rights than the gate has.
    elevated: bool,
    steps: usize,
}

impl<'w> Analyzer<'w> {
    pub fn new(world: &'w dyn World, extras: &'w Extras, run_program: RunProgram, cwd: &str) -> Self {
        let site = Site {
            cwd: model::value::from_text(cwd).into(),
            span: Span::default(),
            path_condition: 0,
            reachable: true,
            depth: 0,
            context: ExecContext::default(),
        };
        Self {
            world,
            extras,
            site,
            status: Status::Either,
            loaded_secrets: false,
            programs: ProgramState::default(),
            run_program,
            report: Report::new(),
            overlay: Overlay::default(),
            origins: Origins::default(),
            flags: Flags::default(),
            globbed: BTreeSet::new(),
            on_socket: false,
            doubts: RefCell::default(),
            elevated: false,
            steps: 0,
        }
    }

    pub fn finish(mut self) -> Vec<EffectRecord> {
        self.report_doubts();
        self.report.into_effects()
    }

    /// Returns the disk as the current command finds it.
    pub fn disk(&self) -> Disk<'_> {
        Disk { files: self.world, overlay: &self.overlay, condition: self.path_condition() }
    }

    /// Returns a fact's value. An unknown one is reported as a [`Gap`], so the caller may carry on without it.
    pub fn known<T>(&self, fact: Fact<T>) -> Option<T> {
        match fact {
            Fact::Known(value) => return Some(value),
            Fact::Unknown(unknown) if !self.can_reach(&unknown) => {}
            Fact::Unknown(unknown) => self.doubts.borrow_mut().push(unknown),
        }
        None
    }

    /// Returns whether the current program may reach what the gate could not look at. One with the gate's own
    /// rights is denied in the same way, unless the call has changed a mode before it.
    pub(super) fn can_reach(&self, unknown: &Unknown) -> bool {
        let changes_mode = |record: &model::EffectRecord| matches!(record.effect, Effect::ChangeMode { .. });
        !unknown.denied || self.elevated || self.is_remote() || self.report.effects().iter().any(changes_mode)
    }

    pub(super) fn report_doubts(&mut self) {
        for unknown in std::mem::take(self.doubts.get_mut()) {
            self.add(Effect::Unanalyzed(Gap::Fact(unknown)));
        }
    }

    /// Names what causes the effects that follow.
    pub fn blame(&mut self, by: &str) {
        self.report.by = by.into();
    }

    pub fn emit(&mut self, effect: Effect) {
        self.report_doubts();
        self.add(effect);
    }

    fn add(&mut self, effect: Effect) -> Option<usize> {
        self.report.add(effect, &self.site, self.site.span, self.report.by.clone())
    }

    /// Reports something that cannot be followed.
    pub fn gap(&mut self, gap: Gap) {
        self.emit(Effect::Unanalyzed(gap));
    }

    /// Reports an act. `what` completes "would ...".
    pub fn act(&mut self, act: Act, what: impl Into<String>) {
        self.act_on(act, what, None);
    }

    pub fn act_on(&mut self, act: Act, what: impl Into<String>, on: Option<Resource>) {
        self.emit(Effect::Act { act, what: what.into(), on });
    }

    /// Reports the [`Effect::Run`] of a program, and runs `body` for what it does.
    pub fn as_program<T>(&mut self, run: Effect, body: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.report.running;
        self.report.running = self.add(run).or(outer);
        let result = body(self);
        self.report_doubts();
        self.report.running = outer;
        result
    }

    /// Counts one step. Once it returns `false` the limit has been reported, and the caller gives up.
    pub fn spend(&mut self) -> bool {
        let limit = if self.report.script().is_some() { MAX_STEPS_IN_SCRIPTS } else { MAX_STEPS };
        if self.steps < limit {
            self.steps += 1;
            return true;
        }
        // The steps that are left out may be reachable even though this one is not.
        let reachable = std::mem::replace(&mut self.site.reachable, true);
        self.gap(Gap::Limit("it takes too many steps to follow"));
        self.site.reachable = reachable;
        false
    }

    /// Returns a flag that later commands carry only where the current one has succeeded.
    pub fn success_flag(&mut self) -> SuccessFlag {
        self.flags.of_current_command()
    }

    pub fn has_succeeded(&self, flag: SuccessFlag) -> bool {
        self.path_condition().holds(flag)
    }

    pub(super) fn path_condition(&self) -> PathCondition {
        PathCondition(self.site.path_condition | self.flags.current)
    }

    pub fn is_remote(&self) -> bool {
        self.report.remote.is_some()
    }

    /// Runs `body` with more rights than the gate has, as `sudo` does. What the gate may not look at, it can reach.
    pub fn as_superuser<T>(&mut self, body: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.elevated, true);
        let result = body(self);
        self.elevated = outer;
        result
    }

    /// Runs `body` on another host or in a container, starting in the home directory there.
    pub fn on_remote<T>(&mut self, remote: RemoteContext, body: impl FnOnce(&mut Self) -> T) -> T {
        let outer = (self.report.remote.replace(remote), std::mem::replace(&mut self.site.cwd, "~".into()));
        // A container's root can reach all of the directories that are mounted in it.
        let result = self.as_superuser(body);
        (self.report.remote, self.site.cwd) = outer;
        self.status = Status::Either;
        result
    }
}
