//! What is stored of each cron: how far it has fired, and its last receipt.

use jiff::Timestamp;
use seats::Document;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CronRecords(pub BTreeMap<String, CronRecord>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CronRecord {
    /// The schedule that `handled` is about. If the config's differs, the cron starts afresh.
    pub schedule: String,
    /// All that was due up to here has been fired.
    pub handled: Timestamp,
    /// The firing that has no receipt yet.
    pub open: Option<Firing>,
    pub receipt: Option<Receipt>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Firing {
    pub due: Timestamp,
    /// When the owner is next alerted that it has no receipt.
    pub expected: Timestamp,
    /// For a prompt, the seat and the id of its message.
    pub prompt: Option<(String, String)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Receipt {
    pub due: Timestamp,
    pub time: Timestamp,
    pub ok: bool,
    pub note: String,
}

impl Document for CronRecords {
    const FILE: &str = "crons.json";
}
