//! The few calls of Telegram's Bot API that the keeper makes. No error from here holds the token.

use std::time::Duration;

use jiff::SignedDuration;
use serde_json::{Value, json};

use super::message::Button;
use crate::config::{Telegram, Url};

const API: &str = "https://api.telegram.org";
/// Counted in UTF-16 units, which is never fewer than Telegram counts.
const MAX_PART_LENGTH: usize = 4096;
const TIMEOUT: Duration = Duration::from_secs(15);
const MAX_ANSWER_SIZE: u64 = 8 << 20;

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    /// A retry may succeed, after the wait that Telegram asked for.
    #[error("{0}")]
    Transient(String, Option<SignedDuration>),
    #[error("{0}")]
    Refused(String),
}

pub struct Bot<'a> {
    settings: &'a Telegram,
    agent: &'a ureq::Agent,
}

impl<'a> Bot<'a> {
    pub fn new(settings: &'a Telegram) -> Self {
        // One for the process, so that a connection and the system's roots are used again.
        static AGENT: std::sync::LazyLock<ureq::Agent> = std::sync::LazyLock::new(|| https::agent(TIMEOUT));
        Self { settings, agent: &AGENT }
    }

    /// Sends one of the [`parts`] of a message. With no `parse_mode` it stays text, and no link in it is
    /// fetched.
    pub fn send(&self, text: &str, buttons: &[Button]) -> Result<(), Failure> {
        let mut message = json!({"chat_id": self.settings.owner, "text": text, "link_preview_options": {"is_disabled": true}});
        if !buttons.is_empty() {
            let rows: Vec<_> =
                buttons.iter().map(|it| json!([{"text": it.label, "callback_data": it.data}])).collect();
            message["reply_markup"] = json!({"inline_keyboard": rows});
        }
        self.call("sendMessage", &message, TIMEOUT).map(drop)
    }

    /// Waits up to `wait` for news. Telegram forgets the updates before `offset`.
    pub fn updates(&self, offset: Option<i64>, wait: Duration) -> Result<Vec<Value>, Failure> {
        let mut query = json!({"timeout": wait.as_secs(), "allowed_updates": ["message", "callback_query"]});
        if let Some(offset) = offset {
            query["offset"] = offset.into();
        }
        let updates = self.call("getUpdates", &query, wait + TIMEOUT)?;
        serde_json::from_value(updates)
            .map_err(|_| Failure::Transient("the updates are no list".into(), None))
    }

    /// Ends the spinner on a pressed button, with a word on what came of it.
    pub fn answer_press(&self, press: &Value, text: &str) -> Result<(), Failure> {
        self.call("answerCallbackQuery", &json!({"callback_query_id": press["id"], "text": text}), TIMEOUT)
            .map(drop)
    }

    /// Leaves the pressed message with one dead button, which says what came of it.
    pub fn close_buttons(&self, press: &Value, label: &str) -> Result<(), Failure> {
        let markup = json!({"inline_keyboard": [[{"text": label, "callback_data": "-"}]]});
        let message = &press["message"]["message_id"];
        let edit = json!({"chat_id": self.settings.owner, "message_id": message, "reply_markup": markup});
        self.call("editMessageReplyMarkup", &edit, TIMEOUT).map(drop)
    }

    fn call(&self, method: &str, body: &Value, limit: Duration) -> Result<Value, Failure> {
        let Telegram { token, url, .. } = self.settings;
        let hidden = |text: String| text.replace(token, redact::MARK);
        let passing = |error: ureq::Error| Failure::Transient(hidden(error.to_string()), None);
        let request = self.agent.post(Url::joined(url.as_ref(), API, &format!("bot{token}/{method}")));
        let request = request.content_type("application/json").config().timeout_global(Some(limit)).build();
        let mut response = request.send(body.to_string()).map_err(passing)?;
        let bytes =
            response.body_mut().with_config().limit(MAX_ANSWER_SIZE).read_to_vec().map_err(passing)?;
        let mut answer: Value = serde_json::from_slice(&bytes).unwrap_or_default();
        if answer["ok"] == true {
            return Ok(answer["result"].take());
        }
        let status = response.status();
        let said = answer["description"].as_str().map_or(status.to_string(), String::from);
        let problem = hidden(format!("Telegram answered: {said}"));
        let asked = answer["parameters"]["retry_after"].as_i64().map(|wait| wait.clamp(1, 86_400));
        Err(match status.as_u16() {
            400..500 if !matches!(status.as_u16(), 408 | 429) => Failure::Refused(problem),
            _ => Failure::Transient(problem, asked.map(SignedDuration::from_secs)),
        })
    }
}

/// `text` in pieces that Telegram takes, cut after a line, else after a word, where one is near.
pub fn parts(mut text: &str) -> Vec<&str> {
    let mut parts = Vec::new();
    while !text.is_empty() {
        let mut length = 0;
        let over = text.char_indices().find(|(_, c)| {
            length += c.len_utf16();
            length > MAX_PART_LENGTH
        });
        let end = over.map_or(text.len(), |(limit, _)| {
            let after = |mark| text[..limit].rfind(mark).filter(|at| *at > limit / 2).map(|at| at + 1);
            after('\n').or_else(|| after(' ')).unwrap_or(limit)
        });
        let (part, rest) = text.split_at(end);
        // Telegram refuses a message of nothing but blanks.
        parts.extend(Some(part).filter(|part| !part.trim().is_empty()));
        text = rest;
    }
    parts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_text_is_split_whole_and_within_the_limit() {
        for text in ["a".repeat(4096), "a".repeat(4097), "😀".repeat(5000), "a line of text\n".repeat(900)]
        {
            let parts = parts(&text);
            assert_eq!(parts.concat(), text);
            assert!(parts.iter().all(|part| part.encode_utf16().count() <= MAX_PART_LENGTH));
            assert_eq!(parts.len(), text.encode_utf16().count().div_ceil(MAX_PART_LENGTH));
            assert!(!text.contains('\n') || parts.iter().all(|part| part.ends_with('\n')));
        }
    }
}
