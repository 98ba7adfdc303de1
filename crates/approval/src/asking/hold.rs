//! Waits for a person's answer.

use std::io;
use std::time::Duration;

use jiff::Timestamp;
use store::Store;
use sys::failsafe;

use super::dialog::{self, Dialog};
use crate::requests::{self, Answer, CallLock, Request};

const POLL_INTERVAL: Duration = Duration::from_millis(50);

/// The times that the gate allows around asking.
pub struct Limits {
    /// The time to judge a call, which starts again once the asking ends.
    pub deadline: Duration,
    /// How long a dialog stays open.
    pub dialog: Duration,
    /// The only directory to look in for a dialog program. Only tests set it.
    pub dialog_directory: Option<String>,
}

/// How the asking ended.
pub enum Response {
    Answer(Answer),
    Nothing,
    NobodyToAsk,
}

/// Lists `request`, and waits until `give_up` at most. Without an answer it stays listed.
pub fn ask(
    store: &Store,
    request: Request,
    give_up: Timestamp,
    limits: &Limits,
) -> io::Result<(Request, Response)> {
    let program = dialog::Program::find(limits.dialog_directory.as_deref());
    if program.is_none() && !requests::any_channel_is_up(store)? {
        return Ok((requests::file(store, request)?, Response::NobodyToAsk));
    }
    let request = requests::file(store, request.held_until(give_up))?;
    // The clock is not stopped but put back, so that even a hang in here ends before the host's timeout.
    failsafe::set_clock(time_until(give_up) + limits.deadline);
    let dialog = program.and_then(|program| program.show(&request, limits.dialog).ok());
    let reached = wait(store, &request.id, dialog, give_up)?;
    failsafe::set_clock(limits.deadline);
    let silence = if reached { Response::Nothing } else { Response::NobodyToAsk };
    let response = requests::end_hold(store, &request.id)?.map_or(silence, Response::Answer);
    Ok((request, response))
}

/// Waits while another hook asks about the same call.
pub fn wait_for(lock: &CallLock, give_up: Timestamp, limits: &Limits) {
    failsafe::set_clock(time_until(give_up) + limits.deadline);
    while !lock.has_come() && !time_until(give_up).is_zero() {
        std::thread::sleep(POLL_INTERVAL);
    }
    failsafe::set_clock(limits.deadline);
}

/// Waits for an answer, and says whether the request was put before anyone.
/// The dialog closes when this returns.
fn wait(store: &Store, id: &str, mut dialog: Option<Dialog>, give_up: Timestamp) -> io::Result<bool> {
    let mut reached = dialog.is_none();
    while requests::find(store, id)?.is_some_and(|request| request.answer.is_none()) {
        if let Some(end) = dialog.as_mut().and_then(Dialog::end) {
            dialog = None;
            reached |= end != dialog::End::NotShown;
            if let dialog::End::Chose(choice) = end {
                // Another channel may have been quicker, and then its answer stands.
                let _ = requests::answer(store, id, choice, "dialog");
            }
        }
        if dialog.is_none() {
            if !requests::any_channel_is_up(store)? {
                return Ok(reached);
            }
            reached = true;
        }
        if time_until(give_up).is_zero() {
            break;
        }
        std::thread::sleep(POLL_INTERVAL);
    }
    Ok(true)
}

fn time_until(time: Timestamp) -> Duration {
    time.duration_since(Timestamp::now()).try_into().unwrap_or_default()
}
