//! What the writer and the verifier of a pack agree on.

use std::collections::BTreeMap;
use std::io::{self, Read};

use audit::chain::Link;
use audit::period::Period;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

pub const VERSION: u32 = 1;
pub const DIRECTORY: &str = "shutgate-pack";
pub const MANIFEST: &str = "manifest.json";
pub const RECORDS: &str = "records.jsonl";

#[derive(Serialize, Deserialize)]
pub struct Manifest {
    pub version: u32,
    pub machine: String,
    pub created: Timestamp,
    pub period: Period,
    /// What the first record follows, and the last record. Neither is there in a pack with none.
    pub start: Option<Link>,
    pub end: Option<Link>,
    /// The SHA-256 of every other file.
    pub files: BTreeMap<String, String>,
}

/// Hashes what is read through it.
pub struct Hashed<R> {
    pub inner: R,
    pub hash: Sha256,
}

impl<R> Hashed<R> {
    pub fn finish(self) -> String {
        hex::encode(self.hash.finalize())
    }
}

impl<R: Read> Read for Hashed<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.inner.read(buffer)?;
        self.hash.update(&buffer[..length]);
        Ok(length)
    }
}
