//! What the keeper's commands share.

use anyhow::{Result, ensure};
use keeper::TickContext;
use machine::Machine;
use seats::{DEFAULT_INSTANCE, INSTANCE_VARIABLE, Instance};
use std::io::{self, Write};
use store::Store;
use store::text::visible;

use crate::terminal::wrapped;

#[derive(clap::Args)]
pub struct InstanceArg {
    /// Which keeper, where there are several [default: $SHUTGATE_KEEPER, else default]
    #[arg(long, global = true, value_name = "NAME")]
    instance: Option<String>,
}

impl InstanceArg {
    pub fn instance(self, store: &Store) -> Result<Instance> {
        let name =
            self.instance.or_else(|| std::env::var(INSTANCE_VARIABLE).ok().filter(|name| !name.is_empty()));
        Ok(Instance::new(store, name.as_deref().unwrap_or(DEFAULT_INSTANCE))?)
    }
}

pub fn now(instance: &Instance) -> Result<TickContext<'_>> {
    must_exist(instance)?;
    Ok(TickContext::now(instance, keeper::config::load(instance)?))
}

/// Fails for an instance that does not exist, so that a mistyped name does not read as nothing to report.
pub fn must_exist(instance: &Instance) -> Result<()> {
    let down = keeper::daemon::down(instance, jiff::Timestamp::now());
    let exists = instance.name() == DEFAULT_INSTANCE || instance.config_path().exists() || down.is_none();
    ensure!(exists, "{} does not exist, and {}", instance.config_path().display(), down.unwrap_or_default());
    Ok(())
}

pub fn note_if_down(instance: &Instance) {
    if let Some(down) = keeper::daemon::down(instance, jiff::Timestamp::now()) {
        crate::terminal::complain(&down);
    }
}

/// Returns the machine as the hook sees it from here, which knows this seat's name.
pub fn machine_here(store: &Store) -> Machine {
    let directory = std::env::current_dir().unwrap_or_else(|_| store.home().into());
    Machine::new(store, hosts::agents::session().as_deref(), &directory.to_string_lossy())
}

pub fn say(text: &str) -> Result<()> {
    Ok(writeln!(io::stdout(), "{}", wrapped("", &visible(text)))?)
}
