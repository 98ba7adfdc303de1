//! `panic`: opens, shows and closes the window in which every call passes.

use std::io::Write;

use anstream::stdout;
use anyhow::{Context, ensure};
use approval::factors::{Enrolment, Leeway};
use approval::panic::{self, MAX_LENGTH, REASON_VARIABLE, UNTIL_VARIABLE, Window};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use store::Store;
use store::text::visible;

use crate::presence;
use crate::terminal::{BAD, GOOD};

#[derive(clap::Subcommand)]
pub enum Panic {
    /// Open a window in which every call passes, and is recorded with what its verdict would have been
    On {
        /// How long it stays open; 240 at most
        #[arg(long, value_name = "N", value_parser = clap::value_parser!(i64).range(1..))]
        minutes: i64,
        /// What is wrong. It goes on record
        #[arg(long, value_name = "TEXT")]
        reason: String,
    },
    /// Say whether a window is open
    Status,
    /// Close the window
    Off,
}

impl Panic {
    pub fn run(self, store: &Store) -> anyhow::Result<()> {
        match self {
            Panic::On { minutes, reason } => open(store, minutes, &reason)?,
            Panic::Status => show(panic::window(store).as_ref())?,
            Panic::Off => {
                panic::close(store).context("the panic window cannot be closed")?;
                show(None)?;
            }
        }
        if let Some(window) = Window::from_variables() {
            let until = local(window.until);
            writeln!(
                stdout(),
                "{BAD}{UNTIL_VARIABLE} is set here:{BAD:#} hosts started with it pass every call until {until}."
            )?;
        }
        Ok(())
    }
}

fn open(store: &Store, minutes: i64, reason: &str) -> anyhow::Result<()> {
    ensure!(!reason.trim().is_empty(), "--reason is empty: say what is wrong");
    presence::require("open a panic window")?;
    let length = SignedDuration::from_mins(minutes.min(MAX_LENGTH.as_mins()));
    let other_way = |since: &str| {
        let until = (Timestamp::now() + length).as_millisecond();
        format!("start the host with {UNTIL_VARIABLE}={until} {REASON_VARIABLE}=TEXT instead, since {since}")
    };
    // This is for emergencies, so it works where no factor is enrolled or readable, and on a full disk.
    if let Ok(Some(_)) = Enrolment::read(store) {
        // A wrong clock or a damaged count of tries fails even the right answer.
        presence::prove(store, "open a panic window", Leeway::Uncounted)
            .with_context(|| format!("try again, or {}", other_way("the factor was not accepted")))?;
    }
    if minutes > MAX_LENGTH.as_mins() {
        writeln!(stdout(), "A window lasts {} hours at most.", MAX_LENGTH.as_hours())?;
    }
    let window = panic::open(store, length, reason)
        .with_context(|| other_way("~/.shutgate/panic cannot be written"))?;
    Ok(show(Some(&window))?)
}

fn show(window: Option<&Window>) -> std::io::Result<()> {
    let Some(Window { until, reason }) = window else {
        return writeln!(stdout(), "{GOOD}Panic is off.{GOOD:#} The gate is enforcing.");
    };
    let minutes = until.duration_since(Timestamp::now()).as_secs().unsigned_abs().div_ceil(60);
    writeln!(
        stdout(),
        "{BAD}Panic is ON.{BAD:#} Every call passes until {} ({minutes} min).",
        local(*until)
    )?;
    writeln!(stdout(), "Reason: {}\nTo close it: shutgate panic off", visible(reason))
}

fn local(time: Timestamp) -> String {
    time.to_zoned_datetime(TimeZone::system()).strftime("%H:%M %Z").to_string()
}
