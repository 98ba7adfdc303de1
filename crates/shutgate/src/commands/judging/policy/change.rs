//! The commands that change which policy is approved. All loosening goes through [`Change::make`] or [`trust`].

use std::io::Write;
use std::path::Path;

use anyhow::{Context, bail, ensure};
use audit::{self, EventKind, Record, Severity};
use judge::policies::{self, Approved};
use judge::sources;
use machine::Machine;
use policy::config::loosenings_from;
use policy::settings::Mode;
use similar::TextDiff;
use store::text::visible;
use store::{Store, files, versioned};

use super::Text;
use crate::commands::judging::{absolute_directory, factor};
use crate::terminal::{BAD, FAINT, GOOD, WARNING};

const UNSHOWN: &str = "the change cannot be shown, so nothing was done";

pub fn apply(store: &Store, file: Option<&Path>, out: &mut impl Write) -> anyhow::Result<()> {
    let new = Text::named(store, file);
    on_record(
        store,
        "apply",
        new.and_then(|new| Change { store, new, summary: "applied".into(), is_new: true }.make(out)),
    )
}

pub fn rollback(store: &Store, version: Option<usize>, out: &mut impl Write) -> anyhow::Result<()> {
    let mut roll_back = || {
        let version = version.map_or_else(|| version_before(store), Ok)?;
        let summary = if version == 0 {
            "rolled back to the defaults".into()
        } else {
            format!("rolled back to version {version}")
        };
        Change { store, new: Text::version(store, version)?, summary, is_new: false }.make(out)
    };
    on_record(store, "rollback", roll_back())
}

/// The newest whole version whose text is not what the owner's file holds now.
fn version_before(store: &Store) -> anyhow::Result<usize> {
    let now = policies::read(&policies::owner_file(store)).map(Option::unwrap_or_default).ok();
    let history = policies::history(store)?;
    ensure!(
        !history.is_empty() || now.as_ref().is_none_or(|now| !now.is_empty()),
        "there is nothing to roll back"
    );
    let is_another = |change: &policies::Change| {
        policies::read_copy(store, &change.hash).is_ok_and(|text| Some(text) != now)
    };
    Ok(history.iter().rposition(is_another).map_or(0, |place| place + 1))
}

struct Change<'a> {
    store: &'a Store,
    new: Text,
    summary: String,
    /// It has never been approved before.
    is_new: bool,
}

impl Change<'_> {
    fn make(self, out: &mut impl Write) -> anyhow::Result<()> {
        let Self { store, new, .. } = &self;
        let record = match Approved::read(store) {
            Err(error) if versioned::is_of_another(&error) => {
                bail!("{}: {error}", Approved::file(store).display())
            }
            // A damaged list is made anew.
            record => record.ok(),
        };
        let (approved, edited) = (Text::approved(store), Text::named(store, None).ok());
        let is_written = edited.as_ref().is_some_and(|edited| edited.bytes == new.bytes);
        let is_approved = approved.as_ref().is_ok_and(|approved| approved.bytes == new.bytes);
        if is_written && is_approved {
            return Ok(writeln!(out, "Nothing to do: that policy is approved already.")?);
        }
        let loosened = self.loosened(record.as_ref(), approved.as_ref().ok(), edited.as_ref());
        let shown_as_old = if is_approved { edited.as_ref() } else { approved.as_ref().ok() };
        difference(shown_as_old.map_or(&[], |old| &old.bytes), &new.bytes, out)
            .and_then(|()| list_loosenings(&loosened, out))
            .context(UNSHOWN)?;
        if !loosened.is_empty() {
            if self.is_new {
                self.require_audit(approved.as_ref().ok())?;
            }
            factor::prove(store, "loosen the policy")?;
        }
        self.commit(record, is_written, is_approved, &loosened, out)
    }

    fn loosened(
        &self,
        record: Option<&Approved>,
        approved: Option<&Text>,
        edited: Option<&Text>,
    ) -> Vec<String> {
        // The very text that was approved only mends its lost copy.
        let mends = record.and_then(|record| record.owner.clone()) == Some(policies::hash(&self.new.bytes));
        let mut loosened = Vec::new();
        if approved.is_none() && !mends {
            loosened.push("the approved policy cannot be read, so this may loosen anything".into());
        }
        let trusts_any = record.is_some_and(|record| !record.projects.is_empty());
        // What was tightened by hand is in force as well.
        for old in approved.into_iter().chain(edited) {
            for &mode in if trusts_any { &Mode::ALL[..] } else { &[Mode::Light] } {
                let found = loosenings_from(&old.layer, &self.new.layer, mode);
                let found: Vec<_> =
                    found.into_iter().filter(|loosening| !loosened.contains(loosening)).collect();
                loosened.extend(found);
            }
        }
        loosened
    }

    fn require_audit(&self, approved: Option<&Text>) -> anyhow::Result<()> {
        let floor = Text::read(sources::FLOOR.as_ref())?;
        let is_required =
            approved.into_iter().chain([&floor]).any(|text| text.layer.settings("").require_audit);
        ensure!(
            !is_required || auditor::challenge::has_passed(self.store, &policies::hash(&self.new.bytes))?,
            "the policy requires an auditor's PASS. Run `shutgate challenge --policy \"WHAT THE CHANGE DOES\"` first"
        );
        Ok(())
    }

    fn commit(
        &self,
        shown: Option<Approved>,
        is_written: bool,
        is_approved: bool,
        loosened: &[String],
        out: &mut impl Write,
    ) -> anyhow::Result<()> {
        let Self { store, new, summary, .. } = self;
        let _lock = Approved::lock(store)?;
        ensure!(Approved::read(store).ok() == shown, "the policy was changed meanwhile, so nothing was done");
        let (severity, summary) = match loosened {
            [] => (Severity::Info, summary.clone()),
            _ => (Severity::Warning, format!("{summary}, loosening: {}", loosened.join("; "))),
        };
        let event = Record::event(EventKind::PolicyChanged, severity, &summary)
            .with_detail("sha256", policies::hash(&new.bytes));
        audit::append(store, &event).context("the change cannot be put on record")?;
        if !is_written {
            self.write_owners_file(out)?;
        }
        if !is_approved {
            shown.unwrap_or_default().approve(store, &new.bytes, &summary)?;
        }
        // It is done, and must not go on record as failed, whether or not anyone still reads.
        let _ = writeln!(out, "{GOOD}The policy is {}.{GOOD:#}", self.summary);
        Ok(())
    }

    /// Keeps what it replaces, unless that is in the history.
    fn write_owners_file(&self, out: &mut impl Write) -> anyhow::Result<()> {
        let file = policies::owner_file(self.store);
        let aside =
            self.store.path(format!("policy.replaced-{}.toml", jiff::Timestamp::now().as_millisecond()));
        let is_kept = match policies::read(&file) {
            Ok(None) => false,
            Ok(Some(old))
                if old.is_empty() || policies::read_copy(self.store, &policies::hash(&old)).is_ok() =>
            {
                false
            }
            Ok(Some(old)) => files::replace(&aside, &old).map(|()| true)?,
            Err(_) => std::fs::rename(&file, &aside).map(|()| true)?,
        };
        if is_kept {
            // A reader that has gone is no reason to stop half-way.
            let _ = writeln!(out, "The file as it was is kept as {}.", aside.display());
        }
        // Through a link, as dotfile managers make.
        Ok(files::replace(&file.canonicalize().unwrap_or(file), &self.new.bytes)?)
    }
}

pub fn trust(store: &Store, revoke: bool, out: &mut impl Write) -> anyhow::Result<()> {
    let mut trust = || {
        let machine = Machine::new(store, None, &absolute_directory(None)?);
        let project = machine.places().project.as_deref().context("this folder is in no project")?;
        let record = sources::approved(store)?;
        let hash = record.projects.get(project).map(String::as_str);
        let old = Text::copy(store, hash).ok();
        let new = if revoke { Text::default() } else { Text::read(&policies::project_file(project))? };
        if old.as_ref().is_some_and(|old| old.bytes == new.bytes) {
            let state = if hash.is_some() {
                "is trusted as it is"
            } else {
                "has no policy that is or could be trusted"
            };
            return Ok(writeln!(out, "Nothing to do: {} {state}.", visible(project))?);
        }
        difference(&old.unwrap_or_default().bytes, &new.bytes, out).context(UNSHOWN)?;
        let text = Some(&*new.bytes).filter(|text| !text.is_empty());
        let purpose = format!(
            "{} the policy of {}",
            if text.is_some() { "trust" } else { "stop trusting" },
            visible(project)
        );
        // Either way can loosen: a trusted copy keeps tightening after its file is gone.
        factor::prove(store, &purpose)?;

        let _lock = Approved::lock(store)?;
        let event = Record::event(EventKind::PolicyChanged, Severity::Warning, format!("chose to {purpose}"));
        audit::append(store, &event.with_detail("sha256", policies::hash(&new.bytes)))?;
        sources::approved(store)?.trust(store, project, text)?;
        Ok(writeln!(out, "{GOOD}Done.{GOOD:#}")?)
    };
    on_record(store, "trust", trust())
}

fn on_record(store: &Store, command: &str, attempt: anyhow::Result<()>) -> anyhow::Result<()> {
    attempt.inspect_err(|error| {
        if error.is::<factor::Refused>() {
            return;
        }
        let message = format!("policy {command} failed: {error:#}");
        // It has failed whether or not this can be written.
        let _ = audit::append(store, &Record::event(EventKind::PolicyRefused, Severity::Warning, message));
    })
}

fn difference(old: &[u8], new: &[u8], out: &mut impl Write) -> std::io::Result<()> {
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

pub fn list_loosenings(loosened: &[String], out: &mut impl Write) -> std::io::Result<()> {
    if loosened.is_empty() {
        return writeln!(out, "This loosens nothing.");
    }
    writeln!(out, "{WARNING}This loosens the policy:{WARNING:#}")?;
    loosened.iter().try_for_each(|loosening| writeln!(out, "  - {}", visible(loosening)))
}
