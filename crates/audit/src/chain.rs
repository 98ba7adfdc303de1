//! How lines are tied together. A line ends in `,"hash":"…"}`, the SHA-256 of all that stands before
//! that ending, which includes `prev`, the hash of the line before.

use std::borrow::Cow;
use std::io;

use store::hash::sha256;

use crate::record::{Record, VERSION};

const HASH_OPENS: &[u8] = b",\"hash\":\"";
const HASH_CLOSES: &[u8] = b"\"}";
const HASH_DIGITS: usize = 64;

/// A record's place in the chain.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Link {
    pub seq: u64,
    pub hash: String,
}

impl Link {
    /// Returns what the first record follows.
    pub fn origin() -> Self {
        Self { seq: 0, hash: "0".repeat(HASH_DIGITS) }
    }

    pub fn of(record: &Record) -> Self {
        Self { seq: record.seq, hash: record.hash.clone() }
    }

    /// Adds `record` to `lines` as the one after this link, and moves on to it.
    pub fn extend(&mut self, mut record: Record, lines: &mut Vec<u8>) -> io::Result<()> {
        record.version = VERSION;
        record.seq = self.seq.saturating_add(1);
        record.prev.clone_from(&self.hash);
        record.hash.clear();
        let start = lines.len();
        lines.extend_from_slice(escape_hidden(serde_json::to_string(&record)?).as_bytes());
        lines.pop();
        *self = Self { seq: record.seq, hash: sha256(&lines[start..]) };
        for part in [HASH_OPENS, self.hash.as_bytes(), HASH_CLOSES, b"\n"] {
            lines.extend_from_slice(part);
        }
        Ok(())
    }
}

/// JSON leaves some characters raw that a terminal obeys. Escaped, a line is safe wherever it is shown.
pub fn escape_hidden(json: String) -> String {
    if !json.bytes().any(|byte| byte >= 0x7f) {
        return json;
    }
    let mut safe = String::with_capacity(json.len());
    for c in json.chars() {
        if c < '\x7f' || matches!(store::text::visible(c.encode_utf8(&mut [0; 4])), Cow::Borrowed(_)) {
            safe.push(c);
        } else {
            safe.extend(c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")));
        }
    }
    safe
}

/// Returns whether a line, without its line break, still matches its own hash.
pub fn is_intact(line: &[u8]) -> bool {
    let parts = line.strip_suffix(HASH_CLOSES).and_then(|line| line.split_last_chunk::<HASH_DIGITS>());
    parts.is_some_and(|(rest, hash)| {
        rest.strip_suffix(HASH_OPENS).is_some_and(|body| sha256(body).as_bytes() == hash)
    })
}

/// What the file `head` says: the newest record, and the size of the current file with it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Head {
    pub link: Link,
    pub size: u64,
}

impl Head {
    /// Returns the text of the file. Its length never changes, so that one write in place replaces it.
    pub fn to_text(&self) -> String {
        format!("{VERSION} {:020} {:020} {}\n", self.link.seq, self.size, self.link.hash)
    }

    pub fn read(file: &std::fs::File) -> io::Result<Option<Self>> {
        let mut bytes = [0; 128];
        let length = std::os::unix::fs::FileExt::read_at(file, &mut bytes, 0)?;
        Ok(str::from_utf8(&bytes[..length]).ok().and_then(Self::parse))
    }

    fn parse(text: &str) -> Option<Self> {
        let mut fields = text.split_ascii_whitespace();
        let mut number = || fields.next()?.parse::<u64>().ok();
        let (version, seq, size) = (number()?, number()?, number()?);
        let hash = fields.next().filter(|hash| hash.len() == HASH_DIGITS && version == u64::from(VERSION))?;
        Some(Self { link: Link { seq, hash: hash.into() }, size })
    }
}
