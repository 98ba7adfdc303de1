//! What each part of the keeper is handed for one turn. Time is part of it, so that a sleep, a restart or a
//! change of the clock can be tested without waiting for one.

use std::sync::Arc;

use jiff::Timestamp;
use seats::Instance;

use crate::config::Config;

pub const LOG: &str = "keeper.log";

pub struct Moment<'a> {
    pub instance: &'a Instance,
    pub config: Arc<Config>,
    pub now: Timestamp,
}

impl<'a> Moment<'a> {
    pub fn now(instance: &'a Instance, config: impl Into<Arc<Config>>) -> Self {
        Self { instance, config: config.into(), now: Timestamp::now() }
    }

    /// A log that cannot be written stops nothing.
    pub fn log(&self, text: &str) {
        let line = format!("{:.0} {}", self.now, store::text::visible(&self.config.scrubbed(text)));
        let _ = self.instance.log(LOG, &line);
    }

    /// Does slow work on a thread of its own, which nobody waits for.
    pub fn aside(&self, work: impl FnOnce(&Moment) + Send + 'static) {
        let (instance, config) = (self.instance.clone(), self.config.clone());
        if let Err(error) = std::thread::Builder::new().spawn(move || work(&Moment::now(&instance, config))) {
            self.log(&format!("a thread cannot be started: {error}"));
        }
    }

    /// How a command is aimed at this instance.
    pub fn command(&self, words: &str) -> String {
        crate::daemon::aimed_at(self.instance, words)
    }
}
