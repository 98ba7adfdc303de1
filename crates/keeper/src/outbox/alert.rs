//! Tells the owner, and the seats that should know, of something that the keeper has seen.

use jiff::SignedDuration;

use super::courier;
use super::message::{Message, Party};
use super::queue::Queue;
use super::send::{MAX_TEXT_SIZE, send};
use crate::config::Role;
use crate::tick::TickContext;

/// How long a seat's copy of an alert waits. The owner gets every alert, so a seat needs no old ones.
const SEAT_ALERT_LIFETIME: SignedDuration = SignedDuration::from_hours(1);

/// Who hears of something besides the owner.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Alert<'a> {
    /// Only the owner is told.
    Relay,
    /// It is about this seat. The orchestrator is told first, unless it is that seat.
    About(&'a str),
    /// It is about the machine. The orchestrator is told first, and the sentinels too.
    Machine,
    /// Like `Machine`, but the owner is told at once.
    Page,
}

impl TickContext<'_> {
    pub fn alert(&self, kind: Alert, text: &str) {
        let text = &text[..text.floor_char_boundary(MAX_TEXT_SIZE / 2)];
        self.log(text);
        let copy_for = |seat: &str| {
            let expires = Some(self.now + SEAT_ALERT_LIFETIME);
            let copy =
                Message { expires, ..Message::new(Party::Keeper, self.config.scrubbed(text), self.now) };
            Queue::to_seat(self.instance, seat).add(&copy).ok().map(|()| (seat.to_owned(), copy.id))
        };
        let orchestrator =
            self.config.orchestrator().filter(|seat| ![Alert::Relay, Alert::About(seat)].contains(&kind));
        let follows = orchestrator.and_then(copy_for).filter(|_| kind != Alert::Page);
        if matches!(kind, Alert::Machine | Alert::Page) {
            self.config.seats_with(Role::Sentinel).for_each(|seat| drop(copy_for(seat)));
        }
        if let Err(error) =
            send(self, Message { follows, ..Message::new(Party::Keeper, text, self.now) }, None)
        {
            // The disk is full, most likely, and that may be what the alert is about.
            self.log(&format!("the alert cannot be queued: {error:#}"));
            let text = text.to_owned();
            self.spawn_background(move |tick| drop(courier::deliver_directly(tick, &text)));
        }
    }
}
