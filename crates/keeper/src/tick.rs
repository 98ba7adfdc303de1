//! The context that each part of the keeper is given for one tick of its loop.

use std::sync::Arc;

use anyhow::{Context, Result};
use jiff::Timestamp;
use seats::Instance;

use crate::config::{Config, Seat};

pub const LOG: &str = "keeper.log";

/// The instance, its config and the time. The time is passed in, so that a sleep, a restart or a change of
/// the clock can be tested without waiting for one.
pub struct TickContext<'a> {
    pub instance: &'a Instance,
    pub config: Arc<Config>,
    pub now: Timestamp,
}

impl<'a> TickContext<'a> {
    pub fn now(instance: &'a Instance, config: impl Into<Arc<Config>>) -> Self {
        Self { instance, config: config.into(), now: Timestamp::now() }
    }

    /// Adds a line to the keeper's log. A failure to write it is ignored.
    pub fn log(&self, text: &str) {
        let line = format!("{:.0} {}", self.now, store::text::visible(&self.config.scrubbed(text)));
        let _ = self.instance.log(LOG, &line);
    }

    /// Does slow work on a thread of its own, which nobody waits for.
    pub fn spawn_background(&self, work: impl FnOnce(&TickContext) + Send + 'static) {
        let (instance, config) = (self.instance.clone(), self.config.clone());
        if let Err(error) =
            std::thread::Builder::new().spawn(move || work(&TickContext::now(&instance, config)))
        {
            self.log(&format!("a thread cannot be started: {error}"));
        }
    }

    /// Finds a seat in the config. The error suggests the name that may have been meant.
    pub fn seat_config(&self, name: &str) -> Result<&Seat> {
        self.config.seats.get(name).with_context(|| {
            let names = || self.config.seats.keys().map(|name| &**name);
            let hint = policy::config::suggestion(name, names()).unwrap_or_else(|| {
                match names().collect::<Vec<_>>() {
                    names if names.is_empty() => {
                        format!("Add one with: {}", self.instance.command_line("seat add NAME --folder DIR"))
                    }
                    names => format!("The seats are: {}", names.join(", ")),
                }
            });
            format!("no seat is called `{name}`. {hint}")
        })
    }
}
