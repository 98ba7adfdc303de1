//! Holds a call while a person is asked, for only as long as some channel can reach one.

mod dialog;
mod scale;
mod sheet;

use std::io;
use std::time::Duration;

use jiff::Timestamp;
use store::Store;
use store::approvals::{self, Answer, Request, Turn};
use sys::failsafe;

use self::dialog::Dialog;
pub use self::scale::LossSizer;
pub use self::sheet::{CALL_MARGIN, LOSS_MARGIN, Room, sheet};
use crate::switches;

const LOOK_EVERY: Duration = Duration::from_millis(50);

pub enum Heard {
    Answer(Answer),
    Nothing,
    NobodyToAsk,
}

/// Lists `request`, and waits until `give_up` at most. Without an answer it stays listed.
pub fn ask(store: &Store, request: Request, give_up: Timestamp) -> io::Result<(Request, Heard)> {
    let program = dialog::Program::find();
    if program.is_none() && !approvals::any_channel_is_up(store)? {
        return Ok((approvals::file(store, request)?, Heard::NobodyToAsk));
    }
    let request = approvals::file(store, request.held_until(give_up))?;
    // The clock is not stopped but put back, so that even a hang in here ends before the host's timeout.
    failsafe::set_clock(time_until(give_up) + switches::deadline());
    let dialog = program.and_then(|program| program.show(&request).ok());
    let reached = wait(store, &request.id, dialog, give_up)?;
    failsafe::set_clock(switches::deadline());
    let silence = if reached { Heard::Nothing } else { Heard::NobodyToAsk };
    let heard = approvals::end_hold(store, &request.id)?.map_or(silence, Heard::Answer);
    Ok((request, heard))
}

/// Waits while another hook asks about the same call.
pub fn wait_for(turn: &Turn, give_up: Timestamp) {
    failsafe::set_clock(time_until(give_up) + switches::deadline());
    while !turn.has_come() && !time_until(give_up).is_zero() {
        std::thread::sleep(LOOK_EVERY);
    }
    failsafe::set_clock(switches::deadline());
}

/// Says whether the request was put before anyone. The dialog closes when this returns.
fn wait(store: &Store, id: &str, mut dialog: Option<Dialog>, give_up: Timestamp) -> io::Result<bool> {
    let mut reached = dialog.is_none();
    while approvals::find(store, id)?.is_some_and(|request| request.answer.is_none()) {
        if let Some(end) = dialog.as_mut().and_then(Dialog::end) {
            dialog = None;
            reached |= end != dialog::End::NotShown;
            if let dialog::End::Chose(choice) = end {
                // Another channel may have been quicker, and then its answer stands.
                let _ = approvals::answer(store, id, choice, "dialog");
            }
        }
        if dialog.is_none() {
            if !approvals::any_channel_is_up(store)? {
                return Ok(reached);
            }
            reached = true;
        }
        if time_until(give_up).is_zero() {
            break;
        }
        std::thread::sleep(LOOK_EVERY);
    }
    Ok(true)
}

fn time_until(time: Timestamp) -> Duration {
    time.duration_since(Timestamp::now()).try_into().unwrap_or_default()
}
