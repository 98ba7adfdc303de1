//! Messages on their way to the owner or to a seat. Each is a file, which goes once it has arrived.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use store::files;

use seats::Instance;

/// An agent that keeps sending must not fill the disk, nor the owner's phone.
const AGENTS_MESSAGES_KEPT: usize = 500;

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

/// Failures in a row, and when to try again.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Backoff {
    pub failures: u32,
    pub until: Timestamp,
}

/// The messages that wait for one recipient.
pub struct Queue {
    directory: PathBuf,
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

impl Queue {
    pub fn to_owner(instance: &Instance) -> Self {
        Self { directory: instance.path("outbox/owner") }
    }

    pub fn to_seat(instance: &Instance, seat: &str) -> Self {
        Self { directory: instance.path("outbox/seats").join(seat) }
    }

    pub fn add(&self, message: &Message) -> io::Result<()> {
        if matches!(message.from, Party::Seat(_)) && self.ids()?.len() >= AGENTS_MESSAGES_KEPT {
            return Err(io::Error::other(format!("{AGENTS_MESSAGES_KEPT} messages are waiting already")));
        }
        self.update(message)
    }

    pub fn update(&self, message: &Message) -> io::Result<()> {
        seats::write(&self.path(&message.id), message)
    }

    pub fn remove(&self, id: &str) -> io::Result<()> {
        files::remove_if_there(&self.path(id))
    }

    pub fn holds(&self, id: &str) -> bool {
        self.path(id).exists()
    }

    pub fn ids(&self) -> io::Result<Vec<String>> {
        let names = seats::names_in(&self.directory)?;
        Ok(names.iter().filter_map(|name| name.strip_suffix(".json").map(String::from)).collect())
    }

    /// Oldest first. A garbled file is set aside, so that it holds up no other.
    pub fn messages(&self) -> io::Result<Vec<Message>> {
        let mut messages = Vec::new();
        for path in self.ids()?.iter().map(|id| self.path(id)) {
            match seats::read(&path) {
                Err(error) if error.kind() == ErrorKind::InvalidData => {
                    fs::rename(&path, path.with_extension("garbled"))?;
                    return Err(error);
                }
                message => messages.extend(message?),
            }
        }
        Ok(messages)
    }

    fn path(&self, id: &str) -> PathBuf {
        self.directory.join(format!("{id}.json"))
    }
}
