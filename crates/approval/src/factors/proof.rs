//! Asks for the enrolled factor and verifies the answer.

use anyhow::Context;
use audit::{EventKind, Record, Severity};
use jiff::Timestamp;
use store::Store;

use super::enrolment::{Enrolment, HOW_TO_ENROL};
use super::factor::Factor;
use super::tries::Tries;

/// What one proof allows beyond the usual.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Leeway {
    None,
    /// A recovery code will do.
    Recovery,
    /// The disk may be full, so the try need not be counted.
    Uncounted,
}

/// A failed proof that is on record already, so that the command which it ends need not record it again.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Refused(String);

/// Succeeds if `ask`, given a prompt, returns the factor. `purpose` follows "to" in that prompt.
///
/// The caller makes sure that a person answers, and passes a failure to [`record_refusal`].
pub fn prove(
    store: &Store,
    purpose: &str,
    leeway: Leeway,
    ask: impl FnOnce(&str) -> anyhow::Result<String>,
) -> anyhow::Result<()> {
    let enrolled =
        || Enrolment::read(store)?.with_context(|| format!("it takes a factor to {purpose}. {HOW_TO_ENROL}"));
    let wanted = match enrolled()?.factor {
        Factor::Password(_) => "Password",
        Factor::Totp(_) => "Code from your authenticator app",
    };
    let or_else = if leeway == Leeway::Recovery { " (or a recovery code)" } else { "" };
    Tries::read(store).ensure_allowed()?;
    let answer = ask(&format!("{wanted}{or_else}, to {purpose}: "))?;

    let counted = |result: std::io::Result<()>| match leeway {
        Leeway::Uncounted => Ok(()),
        _ => result.context("the try cannot be counted"),
    };
    let mut lock = None;
    counted(Tries::lock(store).map(|held| lock = Some(held)))?;
    let (mut enrolment, mut tries) = (enrolled()?, Tries::read(store));
    tries.ensure_allowed()?;
    // It is a failure until shown otherwise, so that ending this process early saves no try.
    tries.failures = tries.failures.saturating_add(1);
    tries.last_failure = Timestamp::now();
    counted(tries.write(store))?;

    let recovered = leeway == Leeway::Recovery && enrolment.spend_recovery_code(store, &answer)?;
    if !recovered {
        enrolment.factor.verify(&answer, &mut tries.last_step)?;
    }
    tries.failures = 0;
    counted(tries.write(store))
}

/// Puts a failed attempt to `purpose` on record, and returns its error as a [`Refused`].
pub fn record_refusal(store: &Store, purpose: &str, error: &anyhow::Error) -> anyhow::Error {
    let message = format!("refused to {purpose}: {error:#}");
    // It is refused whether or not this can be written.
    let _ = audit::append(store, &Record::event(EventKind::FactorRefused, Severity::Warning, message));
    Refused(format!("{error:#}")).into()
}
