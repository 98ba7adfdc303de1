//! `pass`: an agent releases itself, where the policy lets it. It is a speed bump, so it needs no person.

use std::io::Write;

use anyhow::{Context, ensure};
use approval::tokens;
use audit::{self, EventKind, Record, Severity};
use judge::Judge;
use machine::Machine;
use store::Store;
use store::text::visible;

#[derive(clap::Args)]
pub struct Pass {
    /// The rule, as the refusal names it
    code: String,
    /// Why the call is right. It goes on record
    #[arg(long, value_name = "TEXT")]
    reason: String,
}

impl Pass {
    pub fn run(self, store: &Store) -> anyhow::Result<()> {
        let Self { code, reason } = self;
        ensure!(!reason.trim().is_empty(), "--reason is empty: say why the call is right");
        let directory = std::env::current_dir().context("the current folder is gone")?;
        // The hook names a seat after the project that the session started in, wherever it has gone since.
        let machine = Machine::new(store, hosts::agents::session().as_deref(), &directory.to_string_lossy());
        let seat = machine.seat();
        ensure!(
            Judge::load(store, &machine, seat)?.releases_by_token(&code),
            "no token releases `{code}` here: that takes `release = \"token\"` for the rule in the owner's policy"
        );
        let issued =
            Record::event(EventKind::TokenIssued, Severity::Warning, format!("a pass for {code}: {reason}"));
        audit::append(
            store,
            &issued.by("", seat, "").with_detail("code", &*code).with_detail("reason", &*reason),
        )?;
        tokens::issue(store, seat, &code, &reason)?;
        let (seat, minutes) = (visible(seat), tokens::LASTS.as_mins());
        Ok(writeln!(std::io::stdout(), "One call of {seat} may pass {code} within {minutes} minutes.")?)
    }
}
