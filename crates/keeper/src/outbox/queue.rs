//! Messages on their way to the owner or to a seat. Each is a file, which goes once it has arrived.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::PathBuf;

use seats::Instance;
use store::files;

use super::message::{Message, Party};

/// An agent that keeps sending must not fill the disk, nor the owner's phone.
const MAX_AGENT_MESSAGES: usize = 500;

/// The messages that wait for one recipient.
pub struct Queue {
    directory: PathBuf,
}

impl Queue {
    pub fn to_owner(instance: &Instance) -> Self {
        Self { directory: instance.path("outbox/owner") }
    }

    pub fn to_seat(instance: &Instance, seat: &str) -> Self {
        Self { directory: instance.path("outbox/seats").join(seat) }
    }

    pub fn add(&self, message: &Message) -> io::Result<()> {
        if matches!(message.from, Party::Seat(_)) && self.ids()?.len() >= MAX_AGENT_MESSAGES {
            return Err(io::Error::other(format!("{MAX_AGENT_MESSAGES} messages are waiting already")));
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

    /// Reads the messages, oldest first. A garbled file is renamed, so that it holds up no other.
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
