//! Hears the owner. Telegram keeps an update for a day, or until it is told that we have it, and it is told
//! only once the update has been acted on or queued.

use std::time::Duration;

use anyhow::Result;
use approval::requests::{self, Presence};
use jiff::Timestamp;
use serde_json::Value;

use super::approvals::{CHANNEL, press};
use super::courier::back_off;
use super::telegram::{Bot, Failure};
use crate::config::Telegram;
use crate::moment::Moment;
use crate::outbox::queue::{Backoff, Message, Party};
use crate::seat::{self, State};
use crate::state::Receiving;

const LONG_POLL: Duration = Duration::from_secs(50);
/// A wait for an approval hangs on this, so it is kept short.
const MAX_FAILURES_COUNTED: u32 = 5;
const HELP: &str = "Write to the orchestrator, or start with @SEAT to write to another seat.\n\
                    /status lists the seats.\n\
                    /restart SEAT resumes a seat that is stuck, which also dismisses any prompt that it shows.";

#[derive(Default)]
pub struct Listener {
    /// Hooks hold their calls for Telegram only while a press would be heard.
    presence: Option<Presence>,
    is_connected: bool,
    backoff: Backoff,
}

impl Listener {
    /// Waits for updates and acts on them. Says whether it is worth calling again at once.
    pub fn listen(&mut self, at: &Moment) -> bool {
        let Some(telegram) = &at.config.telegram else {
            *self = Self::default();
            return false;
        };
        if at.now < self.backoff.until {
            return false;
        }
        let Err(error) = self.poll(at, telegram) else { return true };
        at.log(&format!("the owner's messages cannot be fetched: {error:#}"));
        let asked = if let Some(Failure::Passing(_, asked)) = error.downcast_ref() { *asked } else { None };
        let failures = self.backoff.failures.min(MAX_FAILURES_COUNTED);
        self.backoff = back_off(Backoff { failures, ..self.backoff }, asked, Timestamp::now());
        self.is_connected = false;
        // One dropped connection must not refuse every call that waits.
        self.presence.take_if(|_| failures >= 2);
        false
    }

    fn poll(&mut self, at: &Moment, telegram: &Telegram) -> Result<()> {
        let bot = Bot::new(telegram);
        let Receiving { offset } = at.instance.load().unwrap_or_default();
        let wait = if self.is_connected && offset.is_none() { LONG_POLL } else { Duration::ZERO };
        let updates = bot.updates(offset, wait)?;
        (self.is_connected, self.backoff) = (true, Backoff::default());
        if telegram.approvals != self.presence.is_some() {
            self.presence =
                telegram.approvals.then(|| requests::announce(at.instance.store(), CHANNEL)).transpose()?;
        }
        if updates.is_empty() && offset.is_some() {
            // After a quiet week ids start anew at random, and an old offset would throw updates away.
            at.instance.save(&Receiving::default())?;
        }
        for update in &updates {
            // The owner may have changed the config during the wait.
            let at = Moment::now(at.instance, crate::config::load_or_last_good(at.instance));
            act_on(&at, &bot, update)?;
            at.instance
                .save(&Receiving { offset: update["update_id"].as_i64().map(|id| id.saturating_add(1)) })?;
        }
        Ok(())
    }
}

fn act_on(at: &Moment, bot: &Bot, update: &Value) -> Result<()> {
    let Some(telegram) = &at.config.telegram else { return Ok(()) };
    let (pressed, message) = (&update["callback_query"], &update["message"]);
    if pressed["from"]["id"] == telegram.owner && telegram.approvals {
        let outcome = press(at.instance.store(), pressed["data"].as_str().unwrap_or_default())?;
        // Both fail for an old press, and the answer stands all the same.
        let _ = bot.answer_press(pressed, &outcome);
        if pressed["data"] != "-" {
            let _ = bot.close_buttons(pressed, &outcome);
        }
    } else if message["from"]["id"] == telegram.owner && message["chat"]["id"] == telegram.owner {
        if let Some(reply) = hear(at, message["text"].as_str())? {
            super::send(at, Message::new(Party::Keeper, reply, at.now), None)?;
        }
    } else {
        let stranger = pressed["from"]["id"].as_i64().or(message["from"]["id"].as_i64());
        at.log(&format!("ignored an update from Telegram user {}", stranger.unwrap_or_default()));
    }
    Ok(())
}

/// Passes on what the owner wrote, and gives the keeper's own reply if it has one.
fn hear(at: &Moment, text: Option<&str>) -> Result<Option<String>> {
    let Some(text) = text.map(str::trim) else { return Ok(Some("Only text is passed on.".into())) };
    let (first, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    let named = first.strip_prefix('@').filter(|name| at.config.seats.contains_key(*name));
    let (to, text) = match (first, named, at.config.orchestrator()) {
        ("/status", ..) => {
            let lines: Vec<_> =
                seat::list(at)?.iter().map(|it| format!("{}: {}", it.name, it.in_words())).collect();
            return Ok(Some(if lines.is_empty() { "There are no seats.".into() } else { lines.join("\n") }));
        }
        ("/restart", ..) => {
            let done =
                seat::restart(at, rest.trim()).map(|()| format!("{} is being restarted.", rest.trim()));
            return Ok(Some(done.unwrap_or_else(|error| format!("{error:#}"))));
        }
        ("/start" | "/help", ..) => return Ok(Some(HELP.into())),
        (_, Some(seat), _) => (seat, rest.trim_start()),
        (_, None, Some(seat)) => (seat, text),
        (_, None, None) => {
            return Ok(Some(format!("No seat is the orchestrator, so nobody got that.\n{HELP}")));
        }
    };
    super::send(at, Message::new(Party::Owner, text, at.now), Some(to))?;
    let seats = seat::list(at).unwrap_or_default();
    let away =
        seats.iter().find(|seat| seat.name == to && !matches!(seat.state, State::Working | State::Idle));
    Ok(away.map(|seat| format!("Your message is kept until {to} can take it. It is {}.", seat.in_words())))
}
