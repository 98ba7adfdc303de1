//! What auditors wrote, one file for each report.

use std::{fs, io};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use store::hash::sha256;
use store::{Store, files, versioned};

use audit::{EventKind, Record, Severity};

const DIRECTORY: &str = "auditor/reports";
pub const VERSION: u32 = 1;
const MAX_TEXT_BYTES: usize = 256 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Conclusion {
    /// The claim stood up.
    Pass,
    /// It was refuted.
    Fail,
    /// The auditor could not tell, or did not say.
    Unsure,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Report {
    #[serde(rename = "v")]
    pub version: u32,
    pub time: Timestamp,
    pub host: String,
    pub cwd: String,
    pub claim: String,
    /// For a change of policy, the hash of exactly what was looked at.
    pub subject: Option<String>,
    #[serde(rename = "finding")]
    pub conclusion: Conclusion,
    pub text: String,
}

impl Report {
    pub fn id(&self) -> String {
        sha256(format!("{} {}", self.time, self.claim))[..8].to_owned()
    }
}

/// Redacts the report, keeps it, and puts its hash on record.
pub fn file(store: &Store, report: &mut Report) -> io::Result<()> {
    redact::in_place(&mut report.claim, redact::TEXT_LIMIT);
    redact::in_place(&mut report.text, MAX_TEXT_BYTES);
    let bytes = serde_json::to_vec_pretty(report)?;
    files::replace(&store.path(DIRECTORY).join(report.id()).with_extension("json"), &bytes)?;
    let (severity, word) = match report.conclusion {
        Conclusion::Pass => (Severity::Info, "upheld"),
        Conclusion::Fail => (Severity::Warning, "refuted"),
        Conclusion::Unsure => (Severity::Info, "could not settle"),
    };
    let event =
        Record::event(EventKind::AuditorReported, severity, format!("an auditor {word}: {}", report.claim));
    audit::append(store, &event.with_detail("report", report.id()).with_detail("sha256", sha256(&bytes)))?;
    Ok(())
}

/// Oldest first.
pub fn list(store: &Store) -> io::Result<Vec<Report>> {
    let mut reports = Vec::<Report>::new();
    for path in files::list(&store.path(DIRECTORY))? {
        if path.extension().is_some_and(|extension| extension == "json") {
            let report = versioned::parse(&fs::read(&path)?, VERSION);
            reports.push(report.map_err(|error| files::at(path.display(), &error))?);
        }
    }
    reports.sort_by_key(|report| report.time);
    Ok(reports)
}
