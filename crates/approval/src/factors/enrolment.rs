//! The enrolled factor and its recovery codes, in `factor.json`.

use std::io;

use anyhow::ensure;
use audit::{EventKind, Record, Severity};
use serde::{Deserialize, Serialize};
use store::hash::sha256;
use store::{Store, files, versioned};

use super::factor::{Factor, NewFactor};
use super::tries::Tries;

pub const FILE: &str = "factor.json";
pub const HOW_TO_ENROL: &str = "Enrol one with `shutgate factor totp` or `shutgate factor password`.";

const VERSION: u32 = 1;
const MAX_FILE_BYTES: u64 = 1 << 16;
const RECOVERY_CODES: usize = 8;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Enrolment {
    version: u32,
    pub factor: Factor,
    /// The SHA-256 of each recovery code that is still unused.
    pub recovery: Vec<String>,
}

impl Enrolment {
    pub fn new(factor: Factor, recovery: Vec<String>) -> Self {
        Self { version: VERSION, factor, recovery }
    }

    /// `None` where no factor is enrolled. The error for a damaged file says what to do.
    pub fn read(store: &Store) -> anyhow::Result<Option<Self>> {
        let file = store.path(FILE);
        let read = || {
            let Some(bytes) = files::read(&file, MAX_FILE_BYTES)? else { return Ok(None) };
            let enrolment: Self = versioned::parse(&bytes, VERSION)?;
            enrolment.factor.validate()?;
            anyhow::Ok(Some(enrolment))
        };
        read().map_err(|error| match error.downcast_ref().is_some_and(versioned::is_of_another) {
            true => error.context(file.display().to_string()),
            false => {
                error.context(format!("{} is damaged. Remove it and enrol a factor again", file.display()))
            }
        })
    }

    pub fn write(&self, store: &Store) -> io::Result<()> {
        files::replace(&store.path(FILE), &serde_json::to_vec(self)?)
    }

    /// Uses up `answer` if it is an unused recovery code, and says whether it was one.
    pub(super) fn spend_recovery_code(&mut self, store: &Store, answer: &str) -> io::Result<bool> {
        let hash = recovery_hash(answer);
        let Some(used) = self.recovery.iter().position(|unused| *unused == hash) else { return Ok(false) };
        self.recovery.remove(used);
        audit::append(
            store,
            &Record::event(EventKind::FactorChanged, Severity::Warning, "used a recovery code"),
        )?;
        self.write(store)?;
        Ok(true)
    }
}

/// Puts `new` in the place of `replaced`, and returns the new recovery codes. Only their hashes are kept.
pub fn enrol(store: &Store, replaced: Option<&Enrolment>, new: NewFactor) -> anyhow::Result<Vec<String>> {
    let codes = (0..RECOVERY_CODES).map(|_| recovery_code()).collect::<io::Result<Vec<_>>>()?;
    let _lock = Tries::lock(store)?;
    ensure!(
        Enrolment::read(store)?.as_ref() == replaced,
        "the factor was changed meanwhile, so nothing was done"
    );
    let message = format!("enrolled {}", new.name());
    audit::append(store, &Record::event(EventKind::FactorChanged, Severity::Warning, message))?;
    Tries::starting_after(new.last_step).write(store)?;
    Enrolment::new(new.factor, codes.iter().map(|code| recovery_hash(code)).collect()).write(store)?;
    Ok(codes)
}

/// Makes a code of 80 random bits, as four groups of five hex digits.
fn recovery_code() -> io::Result<String> {
    let code = hex::encode(sys::random::bytes::<10>()?);
    Ok([0, 5, 10, 15].map(|start| &code[start..start + 5]).join("-"))
}

fn recovery_hash(code: &str) -> String {
    sha256(code.replace(|c: char| c.is_whitespace() || c == '-', "").to_lowercase())
}
