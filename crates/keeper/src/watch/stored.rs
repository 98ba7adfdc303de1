//! What the owner has been told of each watch, so that a restart repeats no alert.

use jiff::Timestamp;
use seats::Document;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct WatchRecords {
    pub seen: BTreeMap<String, LastReport>,
    pub pruned: Option<Timestamp>,
}

/// The state of a watch that the owner knows of.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LastReport {
    pub state: String,
    /// The mark of the reading that was reported.
    pub mark: String,
    pub since: Timestamp,
    pub told: Timestamp,
}

impl Document for WatchRecords {
    const FILE: &str = "watches.json";
}
