//! Telegram as a channel for approvals: each request goes out with buttons, and a press answers it.

use std::collections::BTreeSet;

use anyhow::Result;
use approval::asking::{PromptLimits, render_prompt};
use approval::requests::{self, AnswerError, Choice, Request};
use seats::Document;
use serde::{Deserialize, Serialize};
use store::Store;
use store::hash::sha256;

use super::message::{Button, Message, Party};
use super::send::send;
use crate::tick::TickContext;

pub const CHANNEL: &str = "telegram";
const PROMPT_LIMITS: PromptLimits = PromptLimits { call_lines: 20, line_length: 300, concerns: 4, losses: 8 };
const BUTTONS: [(Choice, &str); 3] =
    [(Choice::Once, "Allow once"), (Choice::Session, "Allow for this session"), (Choice::Deny, "Deny")];

/// The requests for approval that the owner has been sent.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct OfferedRequests(BTreeSet<String>);

impl Document for OfferedRequests {
    const FILE: &str = "offered.json";
}

/// Identifies a request in its buttons. Ids are short and are reused, while a button stays in the chat for
/// good, so the tag also has a hash of what the owner was shown.
fn tag(request: &Request) -> String {
    let Request { id, host, session, cwd, call, concerns, .. } = request;
    let shown = format!("{:?}", (host, session, cwd, call, concerns));
    format!("{id}:{}", &sha256(shown)[..32])
}

/// Queues each request that the owner has not been sent.
pub fn offer_requests(tick: &TickContext) -> Result<()> {
    if !tick.config.telegram.as_ref().is_some_and(|telegram| telegram.approvals) {
        return Ok(());
    }
    let (before, mut offered) =
        (tick.instance.load::<OfferedRequests>().unwrap_or_default(), OfferedRequests::default());
    let mut messages = Vec::new();
    for request in requests::pending(tick.instance.store())? {
        let tag = tag(&request);
        if !before.0.contains(&tag) && request.session != store::install::PROBE_SESSION {
            let text = format!("Request {}: {}", request.id, render_prompt(&request, PROMPT_LIMITS));
            let button = |(choice, label): (Choice, &str)| Button {
                label: label.into(),
                data: format!("{tag}:{}", choice.name()),
            };
            messages.push(Message {
                buttons: BUTTONS.map(button).into(),
                ..Message::new(Party::Keeper, text, request.time)
            });
        }
        offered.0.insert(tag);
    }
    for message in messages {
        send(tick, message, None)?;
    }
    if offered != before {
        tick.instance.save(&offered)?;
    }
    Ok(())
}

/// Gives the answer that the owner's button stands for, and says what came of it.
pub(crate) fn press(store: &Store, data: &str) -> Result<String> {
    const GONE: &str = "No longer waiting for an answer";
    let (pressed, choice) = data.rsplit_once(':').unwrap_or_default();
    let request = requests::find(store, pressed.split(':').next().unwrap_or_default())?;
    let request = request.filter(|request| request.answer.is_none() && tag(request) == pressed);
    let choice = BUTTONS.into_iter().find(|(known, _)| known.name() == choice);
    let Some((request, (choice, _))) = request.zip(choice) else { return Ok(GONE.into()) };
    match requests::answer(store, &request.id, choice, CHANNEL) {
        Ok(_) => Ok(format!("Request {} was {}", request.id, choice.in_words())),
        Err(AnswerError::Io(error)) => Err(error.into()),
        Err(_) => Ok(GONE.into()),
    }
}
