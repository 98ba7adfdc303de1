//! Asks a person for the enrolled factor.

use anyhow::{Context, bail, ensure};
use approval::factors::{self, Enrolment, Factor, Tries};
use argon2::Argon2;
use argon2::password_hash::PasswordVerifier;
use argon2::password_hash::phc::PasswordHash;
use audit::{self, EventKind, Record, Severity};
use jiff::Timestamp;
use store::Store;
use store::hash::sha256;
use totp_rs::{Builder, Secret, Totp};

use crate::commands::person;

pub const HOW_TO_ENROL: &str = "Enrol one with `shutgate factor totp` or `shutgate factor password`.";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Leeway {
    None,
    /// A recovery code will do.
    Recovery,
    /// The disk may be full, so the try need not be counted.
    Uncounted,
}

/// Succeeds once a person at a terminal has given the factor. `purpose` follows "to".
pub fn prove(store: &Store, purpose: &str) -> anyhow::Result<()> {
    on_record(store, purpose, challenge(store, purpose, Leeway::None))
}

pub fn prove_or_recover(store: &Store, purpose: &str) -> anyhow::Result<()> {
    on_record(store, purpose, challenge(store, purpose, Leeway::Recovery))
}

/// For emergencies: succeeds where no factor is enrolled or readable, and works on a full disk.
pub fn prove_if_usable(store: &Store, purpose: &str) -> anyhow::Result<()> {
    match enrolment(store) {
        Ok(Some(_)) => on_record(store, purpose, challenge(store, purpose, Leeway::Uncounted)),
        Ok(None) | Err(_) => Ok(()),
    }
}

/// A failed attempt that is on record, so that a command which it ends need not put it there again.
#[derive(Debug)]
pub struct Refused(String);

impl std::fmt::Display for Refused {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&self.0)
    }
}

/// Puts a failed attempt on record.
pub fn on_record(store: &Store, purpose: &str, attempt: anyhow::Result<()>) -> anyhow::Result<()> {
    attempt.map_err(|error| {
        let message = format!("refused to {purpose}: {error:#}");
        // It is refused whether or not this can be written.
        let _ = audit::append(store, &Record::event(EventKind::FactorRefused, Severity::Warning, message));
        anyhow::Error::msg(Refused(format!("{error:#}")))
    })
}

pub fn enrolment(store: &Store) -> anyhow::Result<Option<Enrolment>> {
    let read = || {
        let enrolment = Enrolment::read(store)?;
        match enrolment.as_ref().map(|enrolment| &enrolment.factor) {
            Some(Factor::Password(hash)) => _ = PasswordHash::new(hash)?,
            Some(Factor::Totp(secret)) => _ = totp(secret)?,
            None => {}
        }
        anyhow::Ok(enrolment)
    };
    let file = store.path(factors::FILE);
    read().map_err(|error| match error.downcast_ref().is_some_and(store::versioned::is_of_another) {
        true => error.context(file.display().to_string()),
        false => error.context(format!("{} is damaged. Remove it and enrol a factor again", file.display())),
    })
}

fn challenge(store: &Store, purpose: &str, leeway: Leeway) -> anyhow::Result<()> {
    person::require(purpose)?;
    let enrolled =
        || enrolment(store)?.with_context(|| format!("it takes a factor to {purpose}. {HOW_TO_ENROL}"));
    let wanted = match enrolled()?.factor {
        Factor::Password(_) => "Password",
        Factor::Totp(_) => "Code from your authenticator app",
    };
    let or_else = if leeway == Leeway::Recovery { " (or a recovery code)" } else { "" };
    may_try(&Tries::read(store))?;
    let answer = ask(&format!("{wanted}{or_else}, to {purpose}: "))?;

    let counted = |result: std::io::Result<()>| match leeway {
        Leeway::Uncounted => Ok(()),
        _ => result.context("the try cannot be counted"),
    };
    let mut lock = None;
    counted(Tries::lock(store).map(|held| lock = Some(held)))?;
    let (mut enrolment, mut tries) = (enrolled()?, Tries::read(store));
    may_try(&tries)?;
    // It is a failure until shown otherwise, so that ending this process early saves no try.
    tries.failures = tries.failures.saturating_add(1);
    tries.last_failure = Timestamp::now();
    counted(tries.write(store))?;

    let recovery = enrolment.recovery.iter().position(|hash| *hash == recovery_hash(&answer));
    if let Some(used) = recovery.filter(|_| leeway == Leeway::Recovery) {
        enrolment.recovery.remove(used);
        audit::append(
            store,
            &Record::event(EventKind::FactorChanged, Severity::Warning, "used a recovery code"),
        )?;
        enrolment.write(store)?;
    } else {
        verify(&enrolment.factor, &answer, &mut tries)?;
    }
    tries.failures = 0;
    counted(tries.write(store))
}

fn may_try(tries: &Tries) -> anyhow::Result<()> {
    match tries.wait(Timestamp::now()) {
        Some(wait) => bail!("too many wrong tries. Try again in {} s", wait.as_secs() + 1),
        None => Ok(()),
    }
}

fn verify(factor: &Factor, answer: &str, tries: &mut Tries) -> anyhow::Result<()> {
    match factor {
        Factor::Password(hash) => {
            let verified = Argon2::default().verify_password(answer.as_bytes(), &PasswordHash::new(hash)?);
            ensure!(verified.is_ok(), "wrong password");
        }
        Factor::Totp(secret) => {
            let step = totp(secret)?.check_current(&digits(answer)).context("wrong code")?;
            ensure!(step > tries.last_step, "that code has been used. Wait for the next one");
            tries.last_step = step;
        }
    }
    Ok(())
}

/// Reads a line from the terminal without showing it.
pub fn ask(prompt: &str) -> anyhow::Result<String> {
    rpassword::prompt_password(prompt).context("no answer came from the terminal")
}

/// RFC 6238 as every app has it: SHA-1, six digits, 30 s, and one step's leeway.
pub fn totp(secret: &str) -> anyhow::Result<Totp> {
    Ok(Builder::new().with_secret(Secret::try_from_base32(secret)?).with_skew(1).build()?)
}

/// Apps show a code in groups.
pub fn digits(code: &str) -> String {
    code.split_whitespace().collect()
}

pub fn recovery_hash(code: &str) -> String {
    sha256(digits(code).replace('-', "").to_lowercase())
}
