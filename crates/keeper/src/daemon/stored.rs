//! What is stored of the keeper's own starts, stops and outages.

use jiff::Timestamp;
use seats::Document;
use serde::{Deserialize, Serialize};

use crate::process::ProcessIdentity;

/// The keeper's own starts and stops.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct DaemonRecord {
    /// The latest keeper, unless a person has stopped it.
    pub process: Option<ProcessIdentity>,
    pub last_stop: Option<Timestamp>,
    pub storm_paged: Option<Timestamp>,
    pub stopped_by_owner: bool,
}

/// What the timer that revives the keeper has seen.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Outage {
    pub since: Option<Timestamp>,
    pub paged: Option<Timestamp>,
}

impl Document for DaemonRecord {
    const FILE: &str = "life.json";
}

impl Document for Outage {
    const FILE: &str = "outage.json";
}
