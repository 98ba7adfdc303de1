//! Starts and ends a seat's host.

use std::ffi::OsString;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use hosts::Host;
use rustix::process::{Pid, Signal, kill_process_group};
use seats::INSTANCE_VARIABLE;
use setup::Places;
use setup::doctor::{CheckResult, CheckStatus};

use super::stored::{Conversation, SeatRecord};
use super::tmux::Session;
use crate::process::ProcessIdentity;
use crate::{command, config};

const EXIT_TIMEOUT: Duration = Duration::from_secs(2);
/// The variables that a host does not inherit. The first two would lead an agent's own `tmux` to the other
/// seats, and the rest would have the host take itself for another agent's child.
const WITHHELD: [&str; 5] =
    ["TMUX", "TMUX_PANE", "CLAUDECODE", "CLAUDE_CODE_SESSION_ID", "CLAUDE_CODE_CHILD_SESSION"];

/// The id by which `host` can go on with the conversation.
pub fn resumable(conversation: &Conversation, host: Host) -> Option<&str> {
    let Conversation { session, transcript, .. } = conversation;
    // A host that is asked for a conversation that is gone would only crash, time after time.
    let is_kept = transcript.as_ref().is_none_or(|file| Path::new(file).exists());
    (conversation.host == host.name() && seats::check_name(session).is_ok() && is_kept).then_some(session)
}

/// Starts the host, with `opening` for its first prompt, unless it would run without the gate.
pub fn start(session: &Session, seat: &config::Seat, resume: Option<&str>, opening: &str) -> Result<u32> {
    let instance = session.instance;
    let directory = command::in_home(instance, &seat.directory);
    ensure!(directory.is_dir(), "its folder {} is missing", directory.display());
    let places =
        Places { store: instance.store().clone(), project: Some(directory.clone()), root: "/".into() };
    let is_unguarded =
        |line: &CheckResult| line.status == CheckStatus::Failure || line.check.ends_with(".trusted");
    if let Some(line) = places.hook_faults(seat.host).into_iter().find(is_unguarded) {
        bail!("{}. Fix: {}", line.message, line.fix.unwrap_or_default());
    }
    let program = match &seat.program {
        Some(program) => command::in_home(instance, program),
        None => hosts::agents::program(seat.host).into(),
    };
    let found = which::which(&program).ok();
    let found = found.with_context(|| format!("{} is no program on the keeper's PATH", program.display()))?;

    let mut words: Vec<OsString> = vec!["/usr/bin/env".into()];
    words.extend(WITHHELD.iter().flat_map(|name| ["-u".into(), name.into()]));
    // The tmux server may have been started by an earlier keeper, with a different PATH.
    words.push(format!("PATH={}", std::env::var("PATH").unwrap_or_default()).into());
    words.extend(seat.env.iter().map(|(name, value)| format!("{name}={value}").into()));
    words.push(format!("SHUTGATE_SEAT={}", session.seat).into());
    words.push(format!("{INSTANCE_VARIABLE}={}", instance.name()).into());
    words.push(found.into());
    words.extend(arguments(seat.host, resume, opening).into_iter().map(Into::into));
    words.extend(seat.args.iter().map(Into::into));
    session.start(&directory, words)
}

/// Gives the arguments that resume and prompt a host. They go before the owner's, since one of those may
/// take any number of values.
fn arguments<'a>(host: Host, resume: Option<&'a str>, opening: &'a str) -> Vec<&'a str> {
    let (resuming, prompting) = match host {
        Host::Claude | Host::Cursor => ("--resume", None),
        Host::Codex => ("resume", None),
        Host::Gemini => ("--resume", Some("--prompt-interactive")),
        Host::Copilot => ("--resume", Some("--interactive")),
        Host::Opencode => ("--session", Some("--prompt")),
    };
    resume.into_iter().flat_map(|id| [resuming, id]).chain(prompting).chain([opening]).collect()
}

/// Ends the host and closes its session. It waits for `process` to go, so that the seat never runs twice.
fn end(session: &Session, process: Option<&ProcessIdentity>) {
    let signal = |signal| {
        let group = process.filter(|it| it.is_alive()).and_then(|it| Pid::from_raw(it.id.cast_signed()));
        group.is_some_and(|group| kill_process_group(group, signal).is_ok())
    };
    for kind in [Signal::TERM, Signal::KILL] {
        let since = Instant::now();
        if signal(kind) {
            while process.is_some_and(ProcessIdentity::is_alive) && since.elapsed() < EXIT_TIMEOUT {
                std::thread::sleep(Duration::from_millis(20));
            }
        }
    }
    session.close();
}

/// Ends the seat's run, if it has one, and notes `why` for its next start.
pub fn end_run(session: &Session, seat: &mut SeatRecord, why: &str) {
    let run = seat.run.take();
    end(session, run.as_ref().map(|run| &run.process));
    if run.is_some() {
        (seat.ended, seat.capped_until) = (Some(why.into()), None);
    }
}
