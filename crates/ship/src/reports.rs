//! Ship checks and accepted risks, under `~/.shutgate/ship/`.
//!
//! A tree and a check have one [`Report`] of the last run and one of the last accepted risk, so that
//! accepting a risk leaves the failure as it is. Each is sealed with a key that lies beside it: a report
//! that some program has edited, made up or copied from another tree is no report.

use std::io::{self, Read, Write};
use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use store::hash::sha256;
use store::{Store, files};
use world::{Check, CheckStatus, Clearance, TreeState};

const VERSION: u32 = 1;
const KEY: &str = "ship/key";
const KEY_SIZE: usize = 32;
const MAX_FILE_BYTES: u64 = 4 << 20;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Report {
    version: u32,
    pub status: Status,
    pub time: Timestamp,
    root: String,
    check: String,
    scanner_report: Option<String>,
    tree: String,
    commit: Option<String>,
    /// Why it failed, or why the risk is accepted.
    pub reason: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Pass,
    Fail,
    RiskAccepted,
}

#[derive(Serialize, Deserialize)]
struct Sealed {
    report: Report,
    seal: String,
}

impl Report {
    pub fn new(check: &Check, snapshot: &TreeState, status: Status, reason: &str) -> Self {
        Self {
            version: VERSION,
            status,
            time: Timestamp::now(),
            root: check.root.clone(),
            check: check.command.clone(),
            scanner_report: check.report.clone(),
            tree: snapshot.hash.clone(),
            commit: snapshot.commit.clone(),
            reason: reason.into(),
        }
    }

    fn checked(&self) -> Check {
        Check { root: self.root.clone(), command: self.check.clone(), report: self.scanner_report.clone() }
    }

    pub fn save(self, store: &Store) -> io::Result<()> {
        let path = path(store, &self.checked(), self.status == Status::RiskAccepted);
        let sealed = Sealed { seal: self.seal(&own_key(store)?)?, report: self };
        files::replace(&path, &serde_json::to_vec_pretty(&sealed)?)
    }

    fn seal(&self, key: &[u8]) -> io::Result<String> {
        let content = Sha256::digest(serde_json::to_vec(self)?);
        Ok(hex::encode(Sha256::new().chain_update(key).chain_update(content).finalize()))
    }

    fn clearance(self) -> Clearance {
        let status = match self.status {
            Status::Pass => CheckStatus::Passed,
            Status::Fail => CheckStatus::Failed(self.reason),
            Status::RiskAccepted => CheckStatus::RiskAccepted(self.reason),
        };
        Clearance { hash: self.tree, commit: self.commit, status }
    }
}

/// Returns the last run of `check`, and the last risk accepted in its place, as far as they are genuine.
pub fn clearances(store: &Store, check: &Check) -> io::Result<Vec<Clearance>> {
    let Some(key) = files::read(&store.path(KEY), MAX_FILE_BYTES)?.filter(|key| key.len() == KEY_SIZE) else {
        return Ok(Vec::new());
    };
    let mut clearances = Vec::new();
    for is_risk in [false, true] {
        let bytes = files::read(&path(store, check, is_risk), MAX_FILE_BYTES)?.unwrap_or_default();
        if let Ok(Sealed { report, seal }) = serde_json::from_slice(&bytes)
            && (report.version, &report.checked(), report.seal(&key)?) == (VERSION, check, seal)
        {
            clearances.push(report.clearance());
        }
    }
    Ok(clearances)
}

fn path(store: &Store, check: &Check, is_risk: bool) -> PathBuf {
    let name = sha256([&*check.root, &check.command].join("\0"));
    store.path(format!("ship/{name}.{}.json", if is_risk { "risk" } else { "report" }))
}

/// Returns the key, which is made at first need.
fn own_key(store: &Store) -> io::Result<Vec<u8>> {
    let (mut file, mut key) = (files::lock(&store.path(KEY))?, Vec::new());
    file.read_to_end(&mut key)?;
    if key.len() != KEY_SIZE {
        key = sys::random::bytes::<KEY_SIZE>()?.into();
        file.set_len(0)?;
        file.write_all(&key)?;
    }
    Ok(key)
}
