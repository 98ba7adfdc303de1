//! The commands that change which policy is approved.

use std::io::{self, Write};
use std::path::Path;

use approval::factors::Leeway;
use judge::change::{self, Approver, Trust};
use similar::TextDiff;
use store::Store;
use store::text::visible;

use crate::directory::absolute_directory;
use crate::presence;
use crate::terminal::{BAD, FAINT, GOOD, WARNING};

pub fn apply(store: &Store, file: Option<&Path>, out: &mut impl Write) -> anyhow::Result<()> {
    let done = change::apply(store, file, &mut Terminal { store, out })?;
    Ok(report(done, out)?)
}

pub fn rollback(store: &Store, version: Option<usize>, out: &mut impl Write) -> anyhow::Result<()> {
    let done = change::rollback(store, version, &mut Terminal { store, out })?;
    Ok(report(done, out)?)
}

fn report(done: Option<String>, out: &mut impl Write) -> io::Result<()> {
    let Some(done) = done else { return writeln!(out, "Nothing to do: that policy is approved already.") };
    // The change is made, so the command must not fail for a reader that has gone.
    let _ = writeln!(out, "{GOOD}The policy is {done}.{GOOD:#}");
    Ok(())
}

pub fn trust(store: &Store, revoke: bool, out: &mut impl Write) -> anyhow::Result<()> {
    let (project, state) =
        match change::trust(store, &absolute_directory(None)?, revoke, &mut Terminal { store, out })? {
            Trust::Changed => return Ok(writeln!(out, "{GOOD}Done.{GOOD:#}")?),
            Trust::AlreadyTrusted(project) => (project, "is trusted as it is"),
            Trust::NoPolicy(project) => (project, "has no policy that is or could be trusted"),
        };
    Ok(writeln!(out, "Nothing to do: {} {state}.", visible(&project))?)
}

/// The person at this terminal.
struct Terminal<'a, W> {
    store: &'a Store,
    out: &'a mut W,
}

impl<W: Write> Approver for Terminal<'_, W> {
    fn show_difference(&mut self, old: &[u8], new: &[u8]) -> io::Result<()> {
        difference(old, new, self.out)
    }

    fn show_loosenings(&mut self, loosenings: &[String]) -> io::Result<()> {
        list_loosenings(loosenings, self.out)
    }

    fn show_backup(&mut self, backup: &Path) {
        // A reader that has gone is no reason to stop half-way.
        let _ = writeln!(self.out, "The file as it was is kept as {}.", backup.display());
    }

    fn has_audit(&self, hash: &str) -> io::Result<bool> {
        auditor::challenge::has_passed(self.store, hash)
    }

    fn prove(&mut self, purpose: &str) -> anyhow::Result<()> {
        presence::prove(self.store, purpose, Leeway::None)
    }
}

fn difference(old: &[u8], new: &[u8], out: &mut impl Write) -> io::Result<()> {
    let [old, new] = [old, new].map(|text| String::from_utf8_lossy(text).replace("\r\n", "\n"));
    let difference = TextDiff::from_lines(&old, &new).unified_diff().missing_newline_hint(false).to_string();
    for line in difference.lines() {
        let style = match line.as_bytes().first() {
            Some(b'+') => GOOD,
            Some(b'-') => BAD,
            _ => FAINT,
        };
        writeln!(out, "{style}{}{style:#}", visible(line))?;
    }
    Ok(())
}

pub fn list_loosenings(loosened: &[String], out: &mut impl Write) -> io::Result<()> {
    if loosened.is_empty() {
        return writeln!(out, "This loosens nothing.");
    }
    writeln!(out, "{WARNING}This loosens the policy:{WARNING:#}")?;
    loosened.iter().try_for_each(|loosening| writeln!(out, "  - {}", visible(loosening)))
}
