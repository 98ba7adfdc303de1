//! Hooks hold a call for the dashboard only while a page is open. A server that nobody looks at must
//! not keep an unattended agent waiting.

use std::io;
use std::time::{Duration, Instant};

use approval::requests::{self, Presence};
use store::Store;

/// An open page asks for the state again as soon as it has its answer.
const MAX_SILENCE: Duration = super::api::MAX_WAIT.saturating_add(Duration::from_secs(4));

#[derive(Default)]
pub struct OpenPages(Option<(Presence, Instant)>);

impl OpenPages {
    pub fn keep_up(&mut self, store: &Store) -> io::Result<()> {
        let presence = match self.0.take() {
            Some((presence, _)) => presence,
            None => requests::announce(store, super::api::CHANNEL)?,
        };
        self.0 = Some((presence, Instant::now()));
        Ok(())
    }

    pub fn expire(&mut self) {
        self.0.take_if(|(_, last_seen)| last_seen.elapsed() > MAX_SILENCE);
    }
}
