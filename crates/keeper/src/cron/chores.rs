//! What a cron does: the owner's prompts and commands, and the keeper's own rounds of the record.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::Result;
use export::{Destination, Exporter};
use jiff::Timestamp;
use store::text::count;

use super::Schedule;
use crate::command::{self, Ended};
use crate::config::{Config, Cron, Export, ExportKind, Task};
use crate::moment::Moment;
use crate::outbox::Alert;

const OWN_LIMIT: Duration = Duration::from_mins(10);
const REVIEW_HAS_FINDINGS: i32 = 3;

pub struct Chore {
    /// Those of the keeper's own have a space, which none of the owner's can have.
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

pub fn chores(config: &Config) -> Vec<Chore> {
    let every = |name: String, length, work| Chore { name, schedule: Schedule::Every(length), work };
    let configured = config.crons.iter().map(|(name, cron)| Chore {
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
            _ => OWN_LIMIT,
        }
    }

    /// Does all but a prompt, and gives the note for the receipt. The rounds that read much of the record run
    /// in `shutgate`, a process of their own, so that the keeper stays small.
    pub(super) fn perform(&self, at: &Moment, shutgate: &Path, since: Timestamp) -> Result<String> {
        let own =
            |words: &[&str]| -> Result<Ended> { command::run(Command::new(shutgate).args(words), OWN_LIMIT) };
        match self {
            Work::Configured(Cron { task: Task::Prompt { .. }, .. }) => anyhow::bail!("a prompt is not run"),
            Work::Configured(Cron { task: Task::Run { command, .. }, .. }) => {
                let ended = command::run(&mut command::shell(at.instance, command), self.limit())?;
                let note = ended.last_words();
                ended.succeeded().map(|_| note)
            }
            Work::Review => {
                let ended = own(&["audit", "review", "--since", &since.to_string()])?;
                let note = ended.last_words();
                if ended.status.code() != Some(REVIEW_HAS_FINDINGS) {
                    return ended.succeeded().map(|_| note);
                }
                // Its findings are about the agents, so none of them has it first.
                at.alert(Alert::Relay, &format!("audit review:\n{}", ended.output));
                Ok(note)
            }
            Work::Readout => {
                if own(&["policy", "readout", "--json"])?.succeeded()?.trim() == "[]" {
                    return Ok("no rule is on trial".into());
                }
                at.alert(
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
                let sent = Exporter::open(at.instance.store(), &destination)?
                    .catch_up(3, &mut |text| at.log(text))?;
                Ok(format!("sent {}", count(sent, "record")))
            }
        }
    }
}
