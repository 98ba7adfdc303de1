//! `shutgate watch`

use std::io::Write;
use std::process::ExitCode;

use anyhow::{Result, bail};
use keeper::watch::{self, Reading};
use seats::Instance;
use serde_json::json;

use super::common::{now, say};
use crate::terminal::{BAD, GOOD, answer, progress, table};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Run the probes now, without the daemon, and neither alert nor prune. Exits 1 unless all is well
    Once {
        /// Only this watch
        name: Option<String>,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
}

impl Command {
    pub fn run(self, instance: &Instance) -> Result<ExitCode> {
        let (Command::Once { name, json }, tick) = (self, now(instance)?);
        let all = tick.config.watches.iter().map(|(name, watch)| (&**name, watch));
        let chosen: Vec<_> =
            all.clone().filter(|(known, _)| name.as_ref().is_none_or(|name| name == known)).collect();
        let file = instance.config_path();
        if let Some(name) = name.filter(|_| chosen.is_empty()) {
            let hint = policy::config::suggestion(&name, all.map(|(name, _)| name)).unwrap_or_default();
            bail!("{} has no watch called `{name}`. {hint}", file.display());
        }
        if !chosen.is_empty() {
            progress("Probing…");
        }
        let readings = watch::once(instance, &tick.config, &chosen);
        let is_ok = readings.iter().all(|(_, reading)| reading.is_ok);
        let printed = if json {
            let object = |(name, it): &(&str, Reading)| json!({"name": name, "ok": it.is_ok, "state": it.state, "detail": it.detail});
            let watches: Vec<_> = readings.iter().map(object).collect();
            writeln!(std::io::stdout(), "{}", json!({"version": 1, "ok": is_ok, "watches": watches}))
                .map_err(Into::into)
        } else if readings.is_empty() {
            say(&format!("There is no [watch.NAME] in {}.", file.display()))
        } else {
            let row = |(name, it): (&str, Reading)| {
                (if it.is_ok { GOOD } else { BAD }, [name.into(), it.state, it.detail])
            };
            table(None, &readings.into_iter().map(row).collect::<Vec<_>>()).map_err(Into::into)
        };
        answer(is_ok, printed)
    }
}
