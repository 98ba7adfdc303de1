//! The first stage: the policies' decision, within the deadline.

use std::sync::mpsc::{self, RecvTimeoutError};

use judge::Judge;
use machine::Machine;
use model::Decision;
use store::Store;
use sys::failsafe;

use super::call::{Call, Prompt};
use super::fault::{Fault, FaultKind};
use crate::switches;

/// The analysis recurses, so its thread gets as much stack as a main thread has.
const STACK_SIZE: usize = 8 << 20;

const START_THE_KEEPER: &str = "The owner can run `shutgate keeper start`, or take `require_keeper` out of the \
                                policy and run `shutgate policy apply`.";

pub struct Judged {
    pub decision: Decision,
    /// A question can be left to the host's own prompt.
    pub host_prompts: bool,
    /// The bounds on a copy of what the call would lose.
    pub undo: policy::settings::Undo,
}

pub fn judge(store: &Store, call: &Call, machine: &Machine) -> Result<Judged, Fault> {
    if failsafe::is_installed() {
        decide(store, call, machine)
    } else {
        on_a_thread(store.clone(), call.clone())
    }
}

fn decide(store: &Store, call: &Call, machine: &Machine) -> Result<Judged, Fault> {
    switches::provoke_fault();
    let judge = Judge::load(store, machine, machine.seat())?;
    if judge.settings().require_keeper && !seats::is_beating(store, jiff::Timestamp::now()) {
        let problem = "the policy requires the keeper, and its heartbeat is stale";
        return Err(Fault::new(FaultKind::Keeper, problem).with_way_out(START_THE_KEEPER));
    }
    let host_prompts = match call.prompt {
        Prompt::Nobody => false,
        Prompt::Bypassed => judge.settings().approvals.host_prompt_in_bypass,
        Prompt::Usual => true,
    };
    Ok(Judged {
        decision: judge.decide(&call.tool, machine),
        host_prompts,
        undo: judge.settings().undo.clone(),
    })
}

/// Judges in a process that serves many calls, such as the MCP proxy. The failsafe's timer would end all of
/// it, so a thread that hangs is left behind instead.
fn on_a_thread(store: Store, call: Call) -> Result<Judged, Fault> {
    let (sender, receiver) = mpsc::channel();
    let work = move || sender.send(decide(&store, &call, &call.machine(&store))).is_ok();
    // A thread that cannot start drops its sender. A panic aborts the whole process, which forwards nothing.
    let _ = std::thread::Builder::new().stack_size(STACK_SIZE).spawn(work);
    receiver.recv_timeout(switches::deadline()).map_err(|error| match error {
        RecvTimeoutError::Timeout => Fault::new(FaultKind::Deadline, "judging this call took too long"),
        RecvTimeoutError::Disconnected => Fault::new(FaultKind::Crash, "judging this call failed"),
    })?
}
