//! Carries a session's context across compaction.
//!
//! The `meter` tells the agent when to write its state down. Before the host compacts, a `checkpoint`
//! keeps the last exchanges, and the `start` that follows hands both back. At the end there is a
//! `digest`. All of it reads only a `transcript`'s tail.

mod checkpoint;
mod digest;
pub mod directory;
mod meter;
mod start;

use hosts::Payload;
use judge::Judge;
use machine::Machine;
use policy::settings::Settings;
use session::Session;
use store::Store;

pub use self::meter::compaction_point;
pub use self::start::{PARTS, SERVERS_COMMAND};
use crate::context::directory::Directory;

/// One lifecycle event of one session.
pub(crate) struct Context<'a> {
    pub store: &'a Store,
    pub payload: &'a Payload,
    pub machine: &'a Machine,
    pub session: &'a Session,
}

impl Context<'_> {
    /// `None` where a policy does not load. That already blocks every call, and says why there.
    pub fn settings(&self) -> Option<Settings> {
        let judge = Judge::load(self.store, self.machine, self.machine.seat());
        judge.ok().map(|judge| judge.settings().clone())
    }

    fn directory(&self) -> Directory {
        Directory::of(self.store, self.machine.places().project.as_deref())
    }
}
