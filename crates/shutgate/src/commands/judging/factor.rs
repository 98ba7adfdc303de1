//! `shutgate factor`: enrols the proof of a person that loosening needs.

use std::io::Write;
use std::process::ExitCode;

use approval::factors::{self, Enrolment, HOW_TO_ENROL, Leeway, NewFactor, TotpSecret};
use qrcode::QrCode;
use qrcode::render::unicode::Dense1x2;
use store::Store;

use crate::presence::{self, ask_secret};
use crate::terminal::wrapped;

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

fn status(store: &Store) -> anyhow::Result<()> {
    let status = match Enrolment::read(store)? {
        Some(Enrolment { factor, recovery, .. }) => {
            format!("The factor is {}. Unused recovery codes: {}.", factor.name(), recovery.len())
        }
        None => format!("No factor is enrolled, so nothing can be loosened. {HOW_TO_ENROL}"),
    };
    Ok(writeln!(std::io::stdout(), "{}", wrapped("", &status))?)
}

fn enrol(store: &Store, choose: fn() -> anyhow::Result<NewFactor>) -> anyhow::Result<()> {
    const PURPOSE: &str = "enrol a factor";
    presence::require(PURPOSE).map_err(|error| factors::record_refusal(store, PURPOSE, &error))?;
    if Enrolment::read(store)?.is_some() {
        presence::prove(store, "replace the factor", Leeway::Recovery)?;
    }
    // It is read again, since the proof may have used up a recovery code.
    let replaced = Enrolment::read(store)?;
    let new = choose()?;
    let name = new.name();
    let codes = factors::enrol(store, replaced.as_ref(), new)?;
    println!("You have enrolled {name}. Keep these recovery codes away from this machine.");
    println!(
        "Each can replace a lost factor once, and they are not shown again.\n\n  {}",
        codes.join("\n  ")
    );
    Ok(())
}

fn new_password() -> anyhow::Result<NewFactor> {
    NewFactor::password(&ask_secret("New password: ")?, || ask_secret("Once more: "))
}

fn new_totp() -> anyhow::Result<NewFactor> {
    let secret = TotpSecret::generate()?;
    let picture = QrCode::new(secret.link()).map_err(anyhow::Error::msg)?.render::<Dense1x2>().build();
    println!("Scan this with an authenticator app:\n");
    for line in picture.lines() {
        // Black on white whatever the terminal's colours are, since not every app reads a negative.
        println!("\x1b[38;5;16;48;5;231m{line}\x1b[0m");
    }
    println!("\nOr type in this key: {}", secret.key());
    secret.confirm(&ask_secret("The code that it shows: ")?)
}
