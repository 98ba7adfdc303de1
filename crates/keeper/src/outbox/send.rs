//! Records a message in the audit log and queues it.

use anyhow::{Result, ensure};
use audit::{self, EventKind, Record, Severity};

use super::message::{Message, Party};
use super::queue::Queue;
use crate::tick::TickContext;

pub const MAX_TEXT_SIZE: usize = 64 << 10;
/// Puts a message on record and queues it for the owner, or for the seat `to`. Gives its id.
pub fn send(tick: &TickContext, mut message: Message, to: Option<&str>) -> Result<String> {
    ensure!(message.text.len() <= MAX_TEXT_SIZE, "a message may have at most {} KiB", MAX_TEXT_SIZE >> 10);
    // The owner may hand a seat a secret. A request is redacted already, in a way that can hide no command.
    let is_verbatim = (message.from == Party::Owner && to.is_some()) || !message.buttons.is_empty();
    message.text = if is_verbatim {
        tick.config.without_token(&message.text)
    } else {
        tick.config.scrubbed(&message.text)
    };
    to.map_or_else(|| Queue::to_owner(tick.instance), |seat| Queue::to_seat(tick.instance, seat))
        .add(&message)?;
    let record = Record::event(EventKind::MessageSent, Severity::Info, &message.text)
        .by("", if let Party::Seat(seat) = &message.from { seat } else { "" }, "")
        .with_detail("from", message.from.to_string())
        .with_detail("to", to.unwrap_or("owner"))
        .with_detail("keeper", tick.instance.name());
    // A record that cannot be written blocks every agent, which is just when the owner must be reached.
    if let Err(error) = audit::append(tick.instance.store(), &record) {
        tick.log(&format!("message {} is not on record: {error}", message.id));
    }
    Ok(message.id)
}
