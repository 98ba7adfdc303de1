//! The hook process: from its arguments and stdin to its exit.

mod installed;
mod lifecycle;
mod seat;
pub mod unhook;

use std::ffi::OsStr;

use audit::backlog;
use hosts::{Answer, Event, Host, Payload, Reply};
use rustix::buffer::spare_capacity;
use rustix::stdio::stdin;
use store::Store;
use sys::failsafe;
use world::Caller;

use crate::pipeline::{self, Bypass, Call, Fault, FaultKind, Prompt};
use crate::switches;

/// The last argument in a project's settings, which tells that registration from the user's.
pub const IN_PROJECT: &str = "project";
const PAYLOAD_LIMIT: usize = 16 << 20;
const USAGE: &str = "shutgate-hook is run by a host, as `shutgate-hook HOST` with a payload on stdin.\n\
                     `shutgate setup` registers it.\n";

pub fn run(arguments: &[&OsStr]) -> ! {
    failsafe::install_handlers(switches::deadline());
    let (program, host, part) = match arguments {
        [program, host] => (program, host, None),
        [program, host, scope] if *scope == IN_PROJECT => (program, host, None),
        [program, host, part] if let Some(part) = part.to_str().and_then(|part| part.parse().ok()) => {
            (program, host, Some(part))
        }
        _ => failsafe::finish(b"", USAGE.as_bytes(), 2),
    };
    let host: Host = match host.to_string_lossy().parse() {
        Ok(host) => host,
        Err(error) => failsafe::finish(b"", format!("shutgate: blocked: {error}\n").as_bytes(), 2),
    };
    let reply = match installed::store(program.as_ref()) {
        Ok(store) => serve(&store, host, part, arguments),
        Err(fault) => host.reply(Answer::Refuse(&fault.to_string())),
    };
    failsafe::finish(reply.stdout.as_bytes(), reply.stderr.as_bytes(), reply.exit.into())
}

/// With `part`, it is one of the further start hooks that each hand back a part of a long text.
fn serve(store: &Store, host: Host, part: Option<usize>, arguments: &[&OsStr]) -> Reply {
    let bypass = Bypass::find(store);
    expect_faults(store, host, bypass.as_ref());
    let payload = match read_payload(store, host) {
        Ok(payload) => payload,
        Err(fault) => return host.reply(pipeline::unjudged(store, host.name(), fault, bypass).answer()),
    };
    let sender = payload.sender;
    let had_bypass = bypass.is_some();
    let bypass = bypass.and_then(|bypass| bypass.unless_set_in(store, &payload.cwd));
    // Some hosts run the hooks that were registered for another.
    if sender != host || had_bypass != bypass.is_some() {
        expect_faults(store, sender, bypass.as_ref());
    }
    let recorded = match payload.event {
        Event::Tool { call, subagent, in_background, prompts, heeds_questions } => {
            let Payload { session, cwd, .. } = payload;
            let caller = Caller { subagent, in_background };
            let prompt = match heeds_questions && sender.can_ask() && !subagent && sender.is_attended() {
                true if prompts => Prompt::Usual,
                true => Prompt::Bypassed,
                false => Prompt::Nobody,
            };
            let (host, registration) =
                (sender.name().into(), Some(arguments.join(OsStr::new(" ")).to_string_lossy().into()));
            pipeline::answer_in(
                store,
                &Call { host, session, cwd, tool: call, prompt, caller, registration },
                bypass,
            )
        }
        Event::ConfigChange { file } => {
            match crate::hook::unhook::unhooks(store, &payload.cwd, file.as_deref()) {
                Some(reason) => pipeline::unhooking(store, sender.name(), &payload.session, reason, bypass),
                None => return Reply::default(),
            }
        }
        _ => {
            on_fault(Reply::default());
            return sender.inform(&payload.notice.name, &lifecycle::observe(store, &payload, part));
        }
    };
    sender.reply(recorded.answer())
}

/// Has a crash or a hang from here on refuse the call, or pass it in a panic window, and leave a note.
fn expect_faults(store: &Store, host: Host, bypass: Option<&Bypass>) {
    on_fault(match bypass {
        Some(bypass) => host.reply(bypass.answer()),
        None => host.reply(Answer::Refuse(pipeline::CUT_SHORT)),
    });
    backlog::note_if_cut_short(store, &pipeline::draft(host.name(), bypass));
}

fn on_fault(Reply { stdout, stderr, exit }: Reply) {
    failsafe::prepare(failsafe::FallbackReply {
        stdout: stdout.into(),
        stderr: stderr.into(),
        exit: exit.into(),
    });
}

fn read_payload(store: &Store, host: Host) -> Result<Payload, Fault> {
    let fault = |problem: String| Fault::new(FaultKind::Payload, problem);
    let bytes = read_stdin().map_err(|error| fault(format!("the payload cannot be read: {error}")))?;
    if bytes.len() > PAYLOAD_LIMIT {
        let problem = format!("the payload is larger than {} MiB", PAYLOAD_LIMIT >> 20);
        return Err(fault(problem).with_way_out("Instead: split the work into smaller calls."));
    }
    host.read(&bytes)
        .inspect(|payload| seat::record_event(store, payload, &bytes))
        .map_err(|error| fault(error.to_string()))
}

/// Stops once it is past the limit. Each page that is touched costs time, so the buffer is never cleared
/// and grows in long strides.
fn read_stdin() -> rustix::io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(4096);
    while bytes.len() <= PAYLOAD_LIMIT && rustix::io::read(stdin(), spare_capacity(&mut bytes))? > 0 {
        if bytes.len() == bytes.capacity() {
            bytes.reserve(1 << 20);
        }
    }
    Ok(bytes)
}
