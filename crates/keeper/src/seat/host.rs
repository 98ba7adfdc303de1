//! Starts and ends a seat's host.

use std::ffi::OsString;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use hosts::Host;
use rustix::process::{Pid, Signal, kill_process_group};
use seats::INSTANCE_VARIABLE;
use setup::Places;
use setup::doctor::{Line, Status};

use super::tmux::Session;
use crate::state::{Conversation, Process};
use crate::{command, config};

const TIME_TO_LEAVE: Duration = Duration::from_secs(2);
/// The first two would lead an agent's own `tmux` to the other seats, and the rest would have the host take
/// itself for another agent's child.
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
    let folder = command::in_home(instance, &seat.folder);
    ensure!(folder.is_dir(), "its folder {} is missing", folder.display());
    let places = Places { store: instance.store().clone(), project: Some(folder.clone()), root: "/".into() };
    let is_unguarded = |line: &Line| line.status == Status::Failure || line.check.ends_with(".trusted");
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
    // The server may be older than this keeper, and have another's.
    words.push(format!("PATH={}", std::env::var("PATH").unwrap_or_default()).into());
    words.extend(seat.env.iter().map(|(name, value)| format!("{name}={value}").into()));
    words.push(format!("SHUTGATE_SEAT={}", session.seat).into());
    words.push(format!("{INSTANCE_VARIABLE}={}", instance.name()).into());
    words.push(found.into());
    words.extend(arguments(seat.host, resume, opening).into_iter().map(Into::into));
    words.extend(seat.args.iter().map(Into::into));
    session.start(&folder, words)
}

/// They stand before the owner's, one of which may take any number of values.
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

/// Returns once `process` is gone, so that the next start cannot double it.
pub fn end(session: &Session, process: Option<&Process>) {
    let signal = |signal| {
        let group = process.filter(|it| it.lives()).and_then(|it| Pid::from_raw(it.id.cast_signed()));
        group.is_some_and(|group| kill_process_group(group, signal).is_ok())
    };
    for kind in [Signal::TERM, Signal::KILL] {
        let since = Instant::now();
        if signal(kind) {
            while process.is_some_and(Process::lives) && since.elapsed() < TIME_TO_LEAVE {
                std::thread::sleep(Duration::from_millis(20));
            }
        }
    }
    session.close();
}
