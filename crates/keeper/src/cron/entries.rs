//! What a cron does: the owner's prompts and commands, and the built-in reviews and exports.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::Result;
use export::{Destination, Exporter};
use jiff::Timestamp;
use store::text::count;

use crate::command::{self, Completed};
use crate::config::{Config, Cron, Export, ExportKind, Schedule, Task};
use crate::outbox::Alert;
use crate::tick::TickContext;

const BUILT_IN_TIMEOUT: Duration = Duration::from_mins(10);
const REVIEW_HAS_FINDINGS: i32 = 3;

pub struct CronEntry {
    /// The names of built-in entries have a space in them, so they cannot clash with the owner's.
    pub name: String,
    pub schedule: Schedule,
    pub work: Work,
}

#[derive(Clone)]
pub enum Work {
    Configured(Cron),
    Review,
    Readout,
    Export(Export),
}

pub fn entries(config: &Config) -> Vec<CronEntry> {
    let every = |name: String, length, work| CronEntry { name, schedule: Schedule::Every(length), work };
    let configured = config.crons.iter().map(|(name, cron)| CronEntry {
        name: name.to_string(),
        schedule: cron.schedule.clone(),
        work: Work::Configured(cron.clone()),
    });
    let exports = config
        .exports
        .iter()
        .map(|(name, it)| every(format!("export {name}"), it.every, Work::Export(it.clone())));
    let own = [
        every("audit review".into(), config.audit.review, Work::Review),
        every("policy readout".into(), config.audit.readout, Work::Readout),
    ];
    configured.chain(own).chain(exports).collect()
}

impl Work {
    pub(super) fn limit(&self) -> Duration {
        match self {
            Work::Configured(Cron { task: Task::Run { timeout, .. }, .. }) => timeout.std(),
            _ => BUILT_IN_TIMEOUT,
        }
    }

    /// Does any work but a prompt, and gives the note for the receipt. Work that reads much of the record
    /// runs in `shutgate`, a process of their own, so that the keeper stays small.
    pub(super) fn perform(&self, tick: &TickContext, shutgate: &Path, since: Timestamp) -> Result<String> {
        let own = |words: &[&str]| -> Result<Completed> {
            command::run(Command::new(shutgate).args(words), BUILT_IN_TIMEOUT)
        };
        match self {
            Work::Configured(Cron { task: Task::Prompt { .. }, .. }) => anyhow::bail!("a prompt is not run"),
            Work::Configured(Cron { task: Task::Run { command, .. }, .. }) => {
                let ended = command::run(&mut command::shell(tick.instance, command), self.limit())?;
                let note = ended.last_line();
                ended.succeeded().map(|_| note)
            }
            Work::Review => {
                let ended = own(&["audit", "review", "--since", &since.to_string()])?;
                let note = ended.last_line();
                if ended.status.code() != Some(REVIEW_HAS_FINDINGS) {
                    return ended.succeeded().map(|_| note);
                }
                // Its findings are about the agents, so it goes to the owner alone.
                tick.alert(Alert::Relay, &format!("audit review:\n{}", ended.output));
                Ok(note)
            }
            Work::Readout => {
                if own(&["policy", "readout", "--json"])?.succeeded()?.trim() == "[]" {
                    return Ok("no rule is on trial".into());
                }
                tick.alert(
                    Alert::Relay,
                    &format!("policy readout:\n{}", own(&["policy", "readout"])?.succeeded()?),
                );
                Ok("sent".into())
            }
            Work::Export(Export { kind, url, headers, secret, .. }) => {
                let url = url.clone();
                let destination = match kind {
                    ExportKind::Otlp => {
                        Destination::Otlp { url, headers: headers.clone().into_iter().collect() }
                    }
                    ExportKind::Syslog => Destination::Syslog { url },
                    ExportKind::Webhook => Destination::Webhook { url, secret: secret.clone() },
                };
                let sent = Exporter::open(tick.instance.store(), &destination)?
                    .catch_up(3, &mut |text| tick.log(text))?;
                Ok(format!("sent {}", count(sent, "record")))
            }
        }
    }
}
