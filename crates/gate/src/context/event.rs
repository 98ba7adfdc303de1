//! What the handlers of a lifecycle event share.

use hosts::Payload;
use judge::Judge;
use machine::Machine;
use policy::settings::Settings;
use session::Session;
use store::Store;

use super::directory::Directory;

/// One lifecycle event of one session.
pub(crate) struct Context<'a> {
    pub store: &'a Store,
    pub payload: &'a Payload,
    pub machine: &'a Machine,
    pub session: &'a Session,
}

impl Context<'_> {
    /// Returns the settings in force, or `None` where a policy does not load. Each call is then blocked with the reason.
    pub fn settings(&self) -> Option<Settings> {
        let judge = Judge::load(self.store, self.machine, self.machine.seat());
        judge.ok().map(|judge| judge.settings().clone())
    }

    pub(super) fn directory(&self) -> Directory {
        Directory::of(self.store, self.machine.places().project.as_deref())
    }
}
