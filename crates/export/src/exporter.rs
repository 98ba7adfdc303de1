//! Sends new records in batches, and retries.

use std::time::Duration;

use anyhow::Context;
use audit::Snapshot;
use audit::chain::Link;
use audit::cursor::Cursor;
use audit::search::{self, Found};
use store::Store;

use crate::sink::{Failure, Sink};
use crate::{otlp, syslog, webhook};

const BATCH_RECORDS: usize = 500;
const BATCH_BYTES: usize = 512 << 10;
const FIRST_PAUSE: Duration = Duration::from_millis(250);
const MAX_PAUSE: Duration = Duration::from_secs(60);
/// The most that a server may ask us to wait.
const MAX_RETRY_AFTER: Duration = Duration::from_secs(3600);

#[derive(Clone)]
pub enum Destination {
    /// OTLP/HTTP logs. An address without a path gets `/v1/logs`.
    Otlp { url: String, headers: Vec<(String, String)> },
    /// RFC 5424 over `tls://`, `tcp://` or `udp://`.
    Syslog { url: String },
    /// Signed as Standard Webhooks are.
    Webhook { url: String, secret: String },
}

pub struct Exporter<'a> {
    store: &'a Store,
    sink: Box<dyn Sink>,
    cursor: Cursor,
    batch_records: usize,
}

impl<'a> Exporter<'a> {
    pub fn open(store: &'a Store, destination: &Destination) -> anyhow::Result<Self> {
        let (name, sink): (_, Box<dyn Sink>) = match destination {
            Destination::Otlp { url, headers } => {
                (format!("otlp {url}"), Box::new(otlp::Otlp::new(url, headers)?))
            }
            Destination::Syslog { url } => (format!("syslog {url}"), Box::new(syslog::Syslog::new(url)?)),
            Destination::Webhook { url, secret } => {
                (format!("webhook {url}"), Box::new(webhook::Webhook::new(url, secret)?))
            }
        };
        Ok(Self { store, sink, cursor: Cursor::open(store, &name)?, batch_records: BATCH_RECORDS })
    }

    /// Returns the newest record that the destination has taken.
    pub fn delivered(&self) -> &Link {
        self.cursor.delivered()
    }

    /// Sends all that is new and says how many records that was. A batch is tried `attempts` times, with
    /// growing pauses. `warn` hears of each failure, and of anything odd about the record.
    pub fn catch_up(&mut self, attempts: u32, warn: &mut dyn FnMut(&str)) -> anyhow::Result<u64> {
        if self.was_rewritten()? {
            warn("the record no longer continues what was delivered, so all of it is sent again");
            self.cursor.move_to(Link::origin())?;
        }
        let mut new = search::after(self.store, self.delivered().seq)?.peekable();
        let (mut batch, mut bytes, mut sent) = (Vec::new(), 0, 0);
        let mut previous = self.delivered().seq;
        while let Some(found) = new.next() {
            let found = found?;
            if previous > 0 && found.record.seq > previous.saturating_add(1) {
                warn(&format!(
                    "records {} to {} are gone and were never sent",
                    previous + 1,
                    found.record.seq - 1
                ));
            }
            previous = found.record.seq;
            bytes += found.line.len();
            batch.push(found);
            if batch.len() >= self.batch_records || bytes >= BATCH_BYTES || new.peek().is_none() {
                self.deliver(&batch, attempts, warn)?;
                sent += batch.len() as u64;
                (batch, bytes) = (Vec::new(), 0);
            }
        }
        Ok(sent)
    }

    /// Returns whether the record that was delivered last has since become another one.
    fn was_rewritten(&self) -> anyhow::Result<bool> {
        let delivered = self.delivered();
        let head = Snapshot::take(self.store)?.head;
        if delivered.seq == 0 || head.as_ref() == Some(delivered) {
            return Ok(false);
        }
        Ok(match search::after(self.store, delivered.seq - 1)?.next().transpose()? {
            Some(Found { record, .. }) => record.seq == delivered.seq && record.hash != delivered.hash,
            None => head.is_none_or(|head| head.seq < delivered.seq),
        })
    }

    fn deliver(&mut self, batch: &[Found], attempts: u32, warn: &mut dyn FnMut(&str)) -> anyhow::Result<()> {
        let Some(last) = batch.last() else { return Ok(()) };
        let (mut attempt, mut pause) = (1, FIRST_PAUSE);
        let error = loop {
            match self.sink.send(batch) {
                Ok(remark) => {
                    remark.inspect(|remark| warn(remark));
                    return self.cursor.move_to(Link::of(&last.record)).context("the cursor cannot be saved");
                }
                Err(Failure::TooLarge) if batch.len() > 1 => {
                    self.batch_records = batch.len() / 2;
                    return batch
                        .chunks(batch.len() / 2)
                        .try_for_each(|half| self.deliver(half, attempts, warn));
                }
                Err(Failure::TooLarge) => break anyhow::anyhow!("the server finds it too large"),
                Err(Failure::Transient(error, asked)) if attempt < attempts => {
                    let wait = asked.map_or(pause, |asked| asked.clamp(pause, MAX_RETRY_AFTER));
                    warn(&format!("{error:#}; trying again in {:.1} s", wait.as_secs_f32()));
                    std::thread::sleep(wait);
                    (attempt, pause) = (attempt + 1, MAX_PAUSE.min(pause * 2));
                }
                Err(Failure::Transient(error, _) | Failure::Permanent(error)) => break error,
            }
        };
        let first = batch.first().unwrap_or(last).record.seq;
        Err(error.context(format!("record {first} was not delivered; the next export starts there")))
    }
}
