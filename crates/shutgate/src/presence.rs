//! Makes sure that a person is at the terminal, and asks that person for the factor.

use std::io::IsTerminal;

use anyhow::{Context, bail, ensure};
use approval::factors::{self, Leeway};
use store::Store;

/// Fails unless this runs on a terminal outside any agent's tool call. `purpose` follows "only a person can".
pub fn require(purpose: &str) -> anyhow::Result<()> {
    if let Some((host, sign)) = hosts::agents::running_this() {
        bail!(
            "only a person can {purpose}, and this runs inside {} ({sign}). Run it in a terminal of your own",
            host.title()
        );
    }
    ensure!(
        std::io::stdin().is_terminal(),
        "only a person can {purpose}, and this is not a terminal. Run it in one; over SSH, use `ssh -t`"
    );
    Ok(())
}

/// Succeeds once a person at a terminal has given the factor. A failure goes on record.
pub fn prove(store: &Store, purpose: &str, leeway: Leeway) -> anyhow::Result<()> {
    require(purpose)
        .and_then(|()| factors::prove(store, purpose, leeway, ask_secret))
        .map_err(|error| factors::record_refusal(store, purpose, &error))
}

/// Reads a line from the terminal without showing it.
pub fn ask_secret(prompt: &str) -> anyhow::Result<String> {
    rpassword::prompt_password(prompt).context("no answer came from the terminal")
}
