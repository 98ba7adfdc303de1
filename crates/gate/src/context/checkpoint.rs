//! What is kept just before and just after a compaction.

use std::fmt::Write;
use std::io;

use jiff::Timestamp;
use store::files;

use super::event::Context;
use crate::context::directory::Alarm;

const MESSAGES: usize = 10;
/// In bytes. What the user said matters more than the agent's account of itself.
const MAX_USER_BYTES: usize = 1500;
const MAX_AGENT_BYTES: usize = 700;

impl Context<'_> {
    pub fn checkpoint(&self) -> io::Result<()> {
        let (directory, time) = (self.directory(), format!("{:.0}", Timestamp::now()));
        let Err(error) =
            self.exchanges(&time).and_then(|text| directory.save_checkpoint(self.session, &text))
        else {
            return Ok(());
        };
        let note = format!("CHECKPOINT FAILED at {time}: {error}. Any earlier checkpoint is kept.\n");
        files::replace(&directory.failure(), note.as_bytes())
    }

    fn exchanges(&self, time: &str) -> io::Result<String> {
        let source = self
            .payload
            .transcript
            .as_ref()
            .ok_or_else(|| io::Error::other("the host named no transcript"))?;
        let messages = hosts::transcript_tail::last_messages(source.as_ref(), MESSAGES)?;
        if messages.is_empty() {
            return Err(io::Error::other(format!("no message was found in {source}")));
        }
        let mut text = format!("# The last exchanges before the compaction at {time}\n");
        for mut message in messages {
            let (speaker, limit) =
                if message.from_user { ("User", MAX_USER_BYTES) } else { ("Agent", MAX_AGENT_BYTES) };
            redact::in_place(&mut message.text, limit);
            let _ = write!(text, "\n## {speaker}\n{}\n", message.text.trim());
        }
        Ok(text)
    }

    pub fn save_summary(&self, given: Option<&str>) -> io::Result<()> {
        Alarm::rearm(self.session)?;
        let summary = match (given, &self.payload.transcript) {
            (None, Some(file)) => hosts::transcript_tail::summary(file.as_ref())?,
            _ => given.map(Into::into),
        };
        let summary = summary.filter(|summary| !summary.trim().is_empty());
        summary.map_or(Ok(()), |summary| self.directory().save_summary(&redact::secrets(&summary)))
    }
}
