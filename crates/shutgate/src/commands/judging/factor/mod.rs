//! `shutgate factor`: enrols the proof of a person that loosening needs. [`prove`] asks for it.

mod proof;

use std::io::Write;
use std::process::ExitCode;

use anyhow::{Context, ensure};
use approval::factors::{Enrolment, Factor, Tries};
use argon2::Argon2;
use argon2::password_hash::PasswordHasher;
use audit::{self, EventKind, Record, Severity};
use qrcode::QrCode;
use qrcode::render::unicode::Dense1x2;
use store::Store;
use totp_rs::Secret;

pub use self::proof::{Refused, prove, prove_if_usable};
use crate::commands::person;
use crate::terminal::wrapped;

const SHORTEST_PASSWORD: usize = 8;
const RECOVERY_CODES: usize = 8;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Say which factor is enrolled
    Status,
    /// Enrol a password, in place of any other factor
    Password,
    /// Enrol an authenticator app, in place of any other factor
    Totp,
}

impl Command {
    pub fn run(self, store: &Store) -> anyhow::Result<ExitCode> {
        match self {
            Command::Status => status(store)?,
            Command::Password => enrol(store, new_password)?,
            Command::Totp => enrol(store, new_totp)?,
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn name(factor: &Factor) -> &'static str {
    match factor {
        Factor::Password(_) => "a password",
        Factor::Totp(_) => "an authenticator app",
    }
}

fn status(store: &Store) -> anyhow::Result<()> {
    let status = match proof::enrolment(store)? {
        Some(Enrolment { factor, recovery, .. }) => {
            format!("The factor is {}. Unused recovery codes: {}.", name(&factor), recovery.len())
        }
        None => format!("No factor is enrolled, so nothing can be loosened. {}", proof::HOW_TO_ENROL),
    };
    Ok(writeln!(std::io::stdout(), "{}", wrapped("", &status))?)
}

/// `choose` also gives the time step of the code that it used up, if any.
fn enrol(store: &Store, choose: fn() -> anyhow::Result<(Factor, u64)>) -> anyhow::Result<()> {
    proof::on_record(store, "enrol a factor", person::require("enrol a factor"))?;
    if proof::enrolment(store)?.is_some() {
        proof::prove_or_recover(store, "replace the factor")?;
    }
    let before = proof::enrolment(store)?;
    let (factor, last_step) = choose()?;
    let codes = (0..RECOVERY_CODES).map(|_| recovery_code()).collect::<anyhow::Result<Vec<_>>>()?;
    let message = format!("enrolled {}", name(&factor));
    {
        let _lock = Tries::lock(store)?;
        ensure!(proof::enrolment(store)? == before, "the factor was changed meanwhile, so nothing was done");
        audit::append(store, &Record::event(EventKind::FactorChanged, Severity::Warning, &message))?;
        let mut tries = Tries::default();
        tries.last_step = last_step;
        tries.write(store)?;
        Enrolment::new(factor, codes.iter().map(|code| proof::recovery_hash(code)).collect()).write(store)?;
    }
    println!("You have {message}. Keep these recovery codes away from this machine.");
    println!(
        "Each can replace a lost factor once, and they are not shown again.\n\n  {}",
        codes.join("\n  ")
    );
    Ok(())
}

fn new_password() -> anyhow::Result<(Factor, u64)> {
    let password = proof::ask("New password: ")?;
    ensure!(
        password.chars().count() >= SHORTEST_PASSWORD,
        "a password needs {SHORTEST_PASSWORD} characters or more"
    );
    ensure!(proof::ask("Once more: ")? == password, "the two passwords differ, so nothing was enrolled");
    Ok((Factor::Password(Argon2::default().hash_password(password.as_bytes())?.to_string()), 0))
}

fn new_totp() -> anyhow::Result<(Factor, u64)> {
    let secret = Secret::new_stack(sys::random::bytes()?).to_base32();
    let totp = proof::totp(&secret)?;
    // Base32 needs no escaping, and all else is as apps assume it.
    let link = format!("otpauth://totp/Shutgate:policy?secret={secret}&issuer=Shutgate");
    let picture = QrCode::new(link).map_err(anyhow::Error::msg)?.render::<Dense1x2>().build();
    println!("Scan this with an authenticator app:\n");
    for line in picture.lines() {
        // Black on white whatever the terminal's colours are, since not every app reads a negative.
        println!("\x1b[38;5;16;48;5;231m{line}\x1b[0m");
    }
    println!("\nOr type in this key: {secret}");
    let step = totp.check_current(&proof::digits(&proof::ask("The code that it shows: ")?));
    Ok((
        Factor::Totp(secret),
        step.context("that is not the code, so nothing was enrolled. Is the clock right?")?,
    ))
}

/// 80 bits, as four groups of five.
fn recovery_code() -> anyhow::Result<String> {
    let code = hex::encode(sys::random::bytes::<10>()?);
    Ok([0, 5, 10, 15].map(|start| &code[start..start + 5]).join("-"))
}
