//! A message, as it is stored while it waits in a queue.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::backoff::Backoff;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Party {
    Owner,
    Keeper,
    Seat(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Message {
    /// Ids sort oldest first.
    pub id: String,
    pub time: Timestamp,
    pub from: Party,
    pub text: String,
    pub buttons: Vec<Button>,
    /// When it is no longer worth delivering.
    pub expires: Option<Timestamp>,
    /// The seat that is to have it first, and the id of that seat's copy.
    pub follows: Option<(String, String)>,
    pub progress: Progress,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Button {
    pub label: String,
    pub data: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    /// How many parts of a long text have arrived.
    pub parts: usize,
    /// Telegram has refused this message, and is not offered it again before then.
    pub refused_until: Option<Timestamp>,
    pub fallback: Backoff,
    pub on_desktop: bool,
    /// Why Telegram, or else the last fallback, did not take it.
    pub problem: Option<String>,
}

impl std::fmt::Display for Party {
    /// A seat may call itself anything, so only a plain word of that is shown.
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let plain = |c: char| if c.is_alphanumeric() || "-.".contains(c) { c } else { '_' };
        match self {
            Party::Owner => out.write_str("owner"),
            Party::Keeper => out.write_str("keeper"),
            Party::Seat(seat) => write!(out, "seat {}", seat.chars().take(40).map(plain).collect::<String>()),
        }
    }
}

impl Message {
    pub fn new(from: Party, text: impl Into<String>, now: Timestamp) -> Self {
        Self {
            id: format!("{:020}-{:08x}", now.as_nanosecond(), fastrand::u32(..)),
            time: now,
            from,
            text: text.into(),
            buttons: Vec::new(),
            expires: None,
            follows: None,
            progress: Progress::default(),
        }
    }
}
