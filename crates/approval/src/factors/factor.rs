//! The two kinds of factor: how each is made, and how an answer is verified against it.

use anyhow::{Context, ensure};
use argon2::Argon2;
use argon2::password_hash::phc::PasswordHash;
use argon2::password_hash::{PasswordHasher, PasswordVerifier};
use serde::{Deserialize, Serialize};
use totp_rs::{Builder, Secret, Totp};

const MIN_PASSWORD_CHARACTERS: usize = 8;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Factor {
    /// Its Argon2id hash, as a PHC string.
    Password(String),
    /// The shared secret, in Base32.
    Totp(String),
}

impl Factor {
    pub fn name(&self) -> &'static str {
        match self {
            Factor::Password(_) => "a password",
            Factor::Totp(_) => "an authenticator app",
        }
    }

    /// Fails where the stored hash or secret is damaged.
    pub(super) fn validate(&self) -> anyhow::Result<()> {
        match self {
            Factor::Password(hash) => _ = PasswordHash::new(hash)?,
            Factor::Totp(secret) => _ = totp(secret)?,
        }
        Ok(())
    }

    /// Fails unless `answer` is right. A code must be newer than `last_step`, which then moves on to it.
    pub(super) fn verify(&self, answer: &str, last_step: &mut u64) -> anyhow::Result<()> {
        match self {
            Factor::Password(hash) => {
                let verified =
                    Argon2::default().verify_password(answer.as_bytes(), &PasswordHash::new(hash)?);
                ensure!(verified.is_ok(), "wrong password");
            }
            Factor::Totp(secret) => {
                let step = step_of(secret, answer)?.context("wrong code")?;
                ensure!(step > *last_step, "that code has been used. Wait for the next one");
                *last_step = step;
            }
        }
        Ok(())
    }
}

/// A factor that a person has confirmed, and that is ready to be enrolled.
pub struct NewFactor {
    pub(super) factor: Factor,
    /// The time step of the code that confirmed it. It is 0 for a password.
    pub(super) last_step: u64,
}

impl NewFactor {
    /// Hashes `password`, once `ask_again` has given the same one.
    pub fn password(
        password: &str,
        ask_again: impl FnOnce() -> anyhow::Result<String>,
    ) -> anyhow::Result<Self> {
        ensure!(
            password.chars().count() >= MIN_PASSWORD_CHARACTERS,
            "a password needs {MIN_PASSWORD_CHARACTERS} characters or more"
        );
        ensure!(ask_again()? == password, "the two passwords differ, so nothing was enrolled");
        let hash = Argon2::default().hash_password(password.as_bytes())?;
        Ok(Self { factor: Factor::Password(hash.to_string()), last_step: 0 })
    }

    pub fn name(&self) -> &'static str {
        self.factor.name()
    }
}

/// A secret for an authenticator app, which no code has confirmed yet.
pub struct TotpSecret(String);

impl TotpSecret {
    pub fn generate() -> std::io::Result<Self> {
        Ok(Self(Secret::new_stack(sys::random::bytes()?).to_base32()))
    }

    /// Returns the key in Base32, for a person to type in.
    pub fn key(&self) -> &str {
        &self.0
    }

    /// Returns the link for an app to scan. Base32 needs no escaping, and all other settings are the apps' defaults.
    pub fn link(&self) -> String {
        format!("otpauth://totp/Shutgate:policy?secret={}&issuer=Shutgate", self.0)
    }

    /// Succeeds if `code` shows that the app has this secret.
    pub fn confirm(self, code: &str) -> anyhow::Result<NewFactor> {
        let last_step = step_of(&self.0, code)?
            .context("that is not the code, so nothing was enrolled. Is the clock right?")?;
        Ok(NewFactor { factor: Factor::Totp(self.0), last_step })
    }
}

/// RFC 6238 as every app has it: SHA-1, six digits, 30 s, and one step's leeway.
fn totp(secret: &str) -> anyhow::Result<Totp> {
    Ok(Builder::new().with_secret(Secret::try_from_base32(secret)?).with_skew(1).build()?)
}

/// Returns the time step of `code`, if it is valid now. Apps show a code in groups, so blanks do not count.
fn step_of(secret: &str, code: &str) -> anyhow::Result<Option<u64>> {
    Ok(totp(secret)?.check_current(&code.split_whitespace().collect::<String>()))
}
