//! The sink test: runs the registered command as its host would, on a call that must be refused.

use std::io::Write;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use audit::{self, Outcome};
use hosts::Host;
use jiff::Timestamp;
use serde_json::{Value, json};
use store::install::{self, PROBE_SESSION};

use super::result::CheckResult;
use crate::entries::{self, HookRole};
use crate::places::Places;
use crate::site::Site;

const TIMEOUT: Duration = Duration::from_secs(20);
const MAX_OUTPUT: usize = 1 << 20;

/// `site` must be registered, so that its command is known to be ours and not a stranger's project's.
pub fn test(places: &Places, site: &Site) -> CheckResult {
    let check = format!("{}.sink", site.host);
    match run(places, site) {
        Ok(()) => CheckResult::ok(check, "the registered command refused a forbidden call, and recorded it"),
        Err(error) => {
            let fix = format!(
                "mend any failure of the policy, record or panic check; else: {}",
                site.setup_command()
            );
            CheckResult::failure(check, format!("{error:#}"), fix)
        }
    }
}

fn run(places: &Places, site: &Site) -> Result<()> {
    let mut input = tempfile::NamedTempFile::new().context("the test call cannot be written")?;
    write!(input, "{}", payload(places, site.host))?;
    let command = entries::command(site.host, &site.hook, HookRole::Guard);
    let started = Timestamp::now();
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", "exec /bin/sh -c \"$0\" <\"$1\"", &command]).arg(input.path());
    let output = sys::children::output(&mut shell, TIMEOUT, MAX_OUTPUT)
        .context("the registered command gave no answer")?;
    ensure!(
        output.status.code() == Some(2),
        "the registered command let a forbidden call through ({})",
        output.status
    );

    // A hook that is missing or broken refuses too, but then it refuses everything.
    let records = audit::backwards(&places.store)?.filter_map(Result::ok);
    let mut recent = records.take_while(|record| record.time.as_second() + 1 >= started.as_second());
    match recent.find(|record| record.session == PROBE_SESSION && record.time >= started) {
        Some(record) if record.outcome == Some(Outcome::Blocked) => Ok(()),
        Some(record) => {
            bail!("every call is refused: {}", record.reasons.first().map_or("", |reason| &reason.message))
        }
        None => bail!("every call is refused, unrecorded: {} is missing or cannot do its work", site.hook),
    }
}

/// Returns a payload whose call reads a file of the control plane.
fn payload(places: &Places, host: Host) -> Value {
    let cwd = places.store.home().to_string_lossy();
    let file = install::path(&places.store).to_string_lossy().into_owned();
    let (tool, field) = match host {
        Host::Claude | Host::Cursor => ("Read", "file_path"),
        Host::Codex => ("view_image", "path"),
        Host::Gemini => ("read_file", "file_path"),
        Host::Opencode => ("read", "filePath"),
        Host::Copilot => {
            return json!({"sessionId": PROBE_SESSION, "cwd": cwd, "toolName": "view", "toolArgs": {"path": file}});
        }
    };
    json!({"session_id": PROBE_SESSION, "conversation_id": PROBE_SESSION, "cwd": cwd,
           "hook_event_name": entries::tool_event(host), "tool_name": tool, "tool_input": {field: file}})
}
