//! The one way to the owner. [`send`] and [`Moment::alert`] queue a message, the [`courier`] takes it to
//! Telegram or a fallback, and the [`Listener`] brings back the owner's messages and button presses.

mod approvals;
pub mod courier;
pub(crate) mod fallback;
mod listener;
pub mod queue;
mod telegram;

use crate::outbox::queue::Queue;
use anyhow::{Result, ensure};
use audit::{self, EventKind, Record, Severity};
use jiff::SignedDuration;

pub use self::approvals::offer_requests;
pub use self::listener::Listener;
use crate::config::Role;
use crate::moment::Moment;
use crate::outbox::queue::{Message, Party};

pub const TEXT_LIMIT: usize = 64 << 10;
/// The owner has every alert anyway, so a seat that was away is spared the old ones.
const SEATS_ALERT_LASTS: SignedDuration = SignedDuration::from_hours(1);

/// Who hears of something besides the owner.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Alert<'a> {
    /// Nobody.
    Relay,
    /// The orchestrator, first, unless it is this seat.
    About(&'a str),
    /// The orchestrator, first, and the sentinels.
    Machine,
    /// The same, but the owner waits for neither.
    Page,
}

/// Puts a message on record and queues it for the owner, or for the seat `to`. Gives its id.
pub fn send(at: &Moment, mut message: Message, to: Option<&str>) -> Result<String> {
    ensure!(message.text.len() <= TEXT_LIMIT, "a message may have at most {} KiB", TEXT_LIMIT >> 10);
    // The owner may hand a seat a secret. A request is redacted already, in a way that can hide no command.
    let is_verbatim = (message.from == Party::Owner && to.is_some()) || !message.buttons.is_empty();
    message.text =
        if is_verbatim { at.config.without_token(&message.text) } else { at.config.scrubbed(&message.text) };
    to.map_or_else(|| Queue::to_owner(at.instance), |seat| Queue::to_seat(&at.instance, seat))
        .add(&message)?;
    let record = Record::event(EventKind::MessageSent, Severity::Info, &message.text)
        .by("", if let Party::Seat(seat) = &message.from { seat } else { "" }, "")
        .with_detail("from", message.from.to_string())
        .with_detail("to", to.unwrap_or("owner"))
        .with_detail("keeper", at.instance.name());
    // A record that cannot be written blocks every agent, which is just when the owner must be reached.
    if let Err(error) = audit::append(at.instance.store(), &record) {
        at.log(&format!("message {} is not on record: {error}", message.id));
    }
    Ok(message.id)
}

impl Moment<'_> {
    pub fn alert(&self, kind: Alert, text: &str) {
        let text = &text[..text.floor_char_boundary(TEXT_LIMIT / 2)];
        self.log(text);
        let copy_for = |seat: &str| {
            let expires = Some(self.now + SEATS_ALERT_LASTS);
            let copy =
                Message { expires, ..Message::new(Party::Keeper, self.config.scrubbed(text), self.now) };
            Queue::to_seat(&self.instance, seat).add(&copy).ok().map(|()| (seat.to_owned(), copy.id))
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
            self.aside(move |at| drop(courier::deliver_directly(at, &text)));
        }
    }
}
