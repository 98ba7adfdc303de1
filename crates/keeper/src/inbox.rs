//! Receives the owner's messages and button presses.
//!
//! Telegram keeps an update for a day, or until it is told that we have it, and it is told only once the
//! update has been acted on or queued.

use std::time::Duration;

use anyhow::Result;
use approval::requests::{self, Presence};
use jiff::Timestamp;
use seats::Document;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::config::Telegram;
use crate::outbox::approvals::{CHANNEL, press};
use crate::outbox::telegram::{Bot, Failure};
use crate::outbox::{self, Backoff, Message, Party};
use crate::seat::{self, SeatState};
use crate::tick::TickContext;

const LONG_POLL: Duration = Duration::from_secs(50);
/// Caps the backoff at about half a minute, since a call that waits for approval depends on the next poll.
const MAX_FAILURES_COUNTED: u32 = 5;
const HELP: &str = "Write to the orchestrator, or start with @SEAT to write to another seat.\n\
                    /status lists the seats.\n\
                    /restart SEAT resumes a seat that is stuck, which also dismisses any prompt that it shows.";

/// What is stored between polls.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct InboxState {
    /// One past the last update that was handled, until Telegram has been told.
    pub offset: Option<i64>,
}

impl Document for InboxState {
    const FILE: &str = "receiving.json";
}

#[derive(Default)]
pub struct Listener {
    /// Hooks hold their calls for Telegram only while a press would be heard.
    presence: Option<Presence>,
    is_connected: bool,
    backoff: Backoff,
}

impl Listener {
    /// Waits for updates and acts on them. Says whether it is worth calling again at once.
    pub fn listen(&mut self, tick: &TickContext) -> bool {
        let Some(telegram) = &tick.config.telegram else {
            *self = Self::default();
            return false;
        };
        if tick.now < self.backoff.until {
            return false;
        }
        let Err(error) = self.poll(tick, telegram) else { return true };
        tick.log(&format!("the owner's messages cannot be fetched: {error:#}"));
        let asked = if let Some(Failure::Transient(_, asked)) = error.downcast_ref() { *asked } else { None };
        let failures = self.backoff.failures.min(MAX_FAILURES_COUNTED);
        self.backoff = Backoff { failures, ..self.backoff }.after_failure(asked, Timestamp::now());
        self.is_connected = false;
        // One dropped connection must not refuse every call that waits.
        self.presence.take_if(|_| failures >= 2);
        false
    }

    fn poll(&mut self, tick: &TickContext, telegram: &Telegram) -> Result<()> {
        let bot = Bot::new(telegram);
        let InboxState { offset } = tick.instance.load().unwrap_or_default();
        let wait = if self.is_connected && offset.is_none() { LONG_POLL } else { Duration::ZERO };
        let updates = bot.updates(offset, wait)?;
        (self.is_connected, self.backoff) = (true, Backoff::default());
        if telegram.approvals != self.presence.is_some() {
            self.presence =
                telegram.approvals.then(|| requests::announce(tick.instance.store(), CHANNEL)).transpose()?;
        }
        if updates.is_empty() && offset.is_some() {
            // After a quiet week ids start anew at random, and an old offset would throw updates away.
            tick.instance.save(&InboxState::default())?;
        }
        for update in &updates {
            // The owner may have changed the config during the wait.
            let tick = TickContext::now(tick.instance, crate::config::load_or_last_good(tick.instance));
            act_on(&tick, &bot, update)?;
            tick.instance
                .save(&InboxState { offset: update["update_id"].as_i64().map(|id| id.saturating_add(1)) })?;
        }
        Ok(())
    }
}

fn act_on(tick: &TickContext, bot: &Bot, update: &Value) -> Result<()> {
    let Some(telegram) = &tick.config.telegram else { return Ok(()) };
    let (pressed, message) = (&update["callback_query"], &update["message"]);
    if pressed["from"]["id"] == telegram.owner && telegram.approvals {
        let outcome = press(tick.instance.store(), pressed["data"].as_str().unwrap_or_default())?;
        // Both fail for an old press, and the answer stands all the same.
        let _ = bot.answer_press(pressed, &outcome);
        if pressed["data"] != "-" {
            let _ = bot.close_buttons(pressed, &outcome);
        }
    } else if message["from"]["id"] == telegram.owner && message["chat"]["id"] == telegram.owner {
        if let Some(reply) = handle_message(tick, message["text"].as_str())? {
            outbox::send(tick, Message::new(Party::Keeper, reply, tick.now), None)?;
        }
    } else {
        let stranger = pressed["from"]["id"].as_i64().or(message["from"]["id"].as_i64());
        tick.log(&format!("ignored an update from Telegram user {}", stranger.unwrap_or_default()));
    }
    Ok(())
}

/// Passes on what the owner wrote, and gives the keeper's own reply if it has one.
fn handle_message(tick: &TickContext, text: Option<&str>) -> Result<Option<String>> {
    let Some(text) = text.map(str::trim) else { return Ok(Some("Only text is passed on.".into())) };
    let (first, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    let named = first.strip_prefix('@').filter(|name| tick.config.seats.contains_key(*name));
    let (to, text) = match (first, named, tick.config.orchestrator()) {
        ("/status", ..) => {
            let lines: Vec<_> =
                seat::list(tick)?.iter().map(|it| format!("{}: {}", it.name, it.in_words())).collect();
            return Ok(Some(if lines.is_empty() { "There are no seats.".into() } else { lines.join("\n") }));
        }
        ("/restart", ..) => {
            let done =
                seat::restart(tick, rest.trim()).map(|()| format!("{} is being restarted.", rest.trim()));
            return Ok(Some(done.unwrap_or_else(|error| format!("{error:#}"))));
        }
        ("/start" | "/help", ..) => return Ok(Some(HELP.into())),
        (_, Some(seat), _) => (seat, rest.trim_start()),
        (_, None, Some(seat)) => (seat, text),
        (_, None, None) => {
            return Ok(Some(format!("No seat is the orchestrator, so nobody got that.\n{HELP}")));
        }
    };
    outbox::send(tick, Message::new(Party::Owner, text, tick.now), Some(to))?;
    let seats = seat::list(tick).unwrap_or_default();
    let away = seats
        .iter()
        .find(|seat| seat.name == to && !matches!(seat.state, SeatState::Working | SeatState::Idle));
    Ok(away.map(|seat| format!("Your message is kept until {to} can take it. It is {}.", seat.in_words())))
}
