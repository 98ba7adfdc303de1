//! Changes which policy is approved. All loosening goes through this file, and takes the factor.

use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use approval::factors::Refused;
use audit::{EventKind, Record, Severity};
use policy::config::loosenings_from;
use policy::settings::Mode;
use store::text::visible;
use store::{Store, files, versioned};

use crate::policies::{self, Approved};
use crate::sources;
use crate::text::PolicyText;

const UNSHOWN: &str = "the change cannot be shown, so nothing was done";

/// The person who sees a change before it is made, and who must agree to any loosening.
pub trait Approver {
    fn show_difference(&mut self, old: &[u8], new: &[u8]) -> std::io::Result<()>;

    fn show_loosenings(&mut self, loosenings: &[String]) -> std::io::Result<()>;

    /// Says where an unapproved file was put, just before it is replaced.
    fn show_backup(&mut self, backup: &Path);

    /// Returns whether an auditor has upheld the text with this hash.
    fn has_audit(&self, hash: &str) -> std::io::Result<bool>;

    /// Succeeds once the person has given the factor. `purpose` follows "to".
    fn prove(&mut self, purpose: &str) -> anyhow::Result<()>;
}

/// Approves the owner's file, or puts `file` in its place. Returns what was done, or `None` where that
/// policy is approved already.
pub fn apply(
    store: &Store,
    file: Option<&Path>,
    approver: &mut dyn Approver,
) -> anyhow::Result<Option<String>> {
    recording_failure(store, "apply", || {
        Proposal { store, new: PolicyText::named(store, file)?, summary: "applied".into(), is_new: true }
            .make(approver)
    })
}

/// Goes back to `version`, or else to the one before the owner's file. It returns what [`apply`] does.
pub fn rollback(
    store: &Store,
    version: Option<usize>,
    approver: &mut dyn Approver,
) -> anyhow::Result<Option<String>> {
    recording_failure(store, "rollback", || {
        let version = version.map_or_else(|| version_before(store), Ok)?;
        let summary = if version == 0 {
            "rolled back to the defaults".into()
        } else {
            format!("rolled back to version {version}")
        };
        Proposal { store, new: PolicyText::version(store, version)?, summary, is_new: false }.make(approver)
    })
}

/// Returns the newest whole version whose text is not what the owner's file holds now.
fn version_before(store: &Store) -> anyhow::Result<usize> {
    let now = policies::read(&policies::owner_file(store)).map(Option::unwrap_or_default).ok();
    let history = policies::history(store)?;
    ensure!(
        !history.is_empty() || now.as_ref().is_none_or(|now| !now.is_empty()),
        "there is nothing to roll back"
    );
    let is_another = |change: &policies::HistoryEntry| {
        policies::read_copy(store, &change.hash).is_ok_and(|text| Some(text) != now)
    };
    Ok(history.iter().rposition(is_another).map_or(0, |place| place + 1))
}

/// A text that is to become the owner's approved policy.
struct Proposal<'a> {
    store: &'a Store,
    new: PolicyText,
    summary: String,
    /// It has never been approved before.
    is_new: bool,
}

impl Proposal<'_> {
    fn make(self, approver: &mut dyn Approver) -> anyhow::Result<Option<String>> {
        let Self { store, new, .. } = &self;
        let record = match Approved::read(store) {
            Err(error) if versioned::is_of_another(&error) => {
                bail!("{}: {error}", Approved::file(store).display())
            }
            // A damaged list is made anew.
            record => record.ok(),
        };
        let (approved, edited) = (PolicyText::approved(store), PolicyText::named(store, None).ok());
        let is_written = edited.as_ref().is_some_and(|edited| edited.bytes == new.bytes);
        let is_approved = approved.as_ref().is_ok_and(|approved| approved.bytes == new.bytes);
        if is_written && is_approved {
            return Ok(None);
        }
        let loosened = self.loosened(record.as_ref(), approved.as_ref().ok(), edited.as_ref());
        let shown_as_old = if is_approved { edited.as_ref() } else { approved.as_ref().ok() };
        approver
            .show_difference(shown_as_old.map_or(&[], |old| &old.bytes), &new.bytes)
            .and_then(|()| approver.show_loosenings(&loosened))
            .context(UNSHOWN)?;
        if !loosened.is_empty() {
            if self.is_new {
                self.require_audit(approved.as_ref().ok(), approver)?;
            }
            approver.prove("loosen the policy")?;
        }
        self.commit(record, is_written, is_approved, &loosened, approver)?;
        Ok(Some(self.summary))
    }

    /// Lists all that the new text loosens, against both the approved policy and the edited file.
    fn loosened(
        &self,
        record: Option<&Approved>,
        approved: Option<&PolicyText>,
        edited: Option<&PolicyText>,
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

    fn require_audit(&self, approved: Option<&PolicyText>, approver: &dyn Approver) -> anyhow::Result<()> {
        let floor = PolicyText::read(sources::FLOOR.as_ref())?;
        let is_required =
            approved.into_iter().chain([&floor]).any(|text| text.layer.settings("").require_audit);
        ensure!(
            !is_required || approver.has_audit(&policies::hash(&self.new.bytes))?,
            "the policy requires an auditor's PASS. Run `shutgate challenge --policy \"WHAT THE CHANGE DOES\"` first"
        );
        Ok(())
    }

    /// Makes the change, unless the list of approved policies is no longer the one that was `shown`.
    fn commit(
        &self,
        shown: Option<Approved>,
        is_written: bool,
        is_approved: bool,
        loosened: &[String],
        approver: &mut dyn Approver,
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
            if let Some(backup) = self.back_up_owners_file()? {
                approver.show_backup(&backup);
            }
            // It is written through a link, such as dotfile managers make.
            let file = policies::owner_file(store);
            files::replace(&file.canonicalize().unwrap_or(file), &new.bytes)?;
        }
        if !is_approved {
            shown.unwrap_or_default().approve(store, &new.bytes, &summary)?;
        }
        Ok(())
    }

    /// Keeps the owner's file under another name, unless it is empty or its text is in the history.
    fn back_up_owners_file(&self) -> std::io::Result<Option<PathBuf>> {
        let file = policies::owner_file(self.store);
        let backup =
            self.store.path(format!("policy.replaced-{}.toml", jiff::Timestamp::now().as_millisecond()));
        let is_in_history = |text: &[u8]| policies::read_copy(self.store, &policies::hash(text)).is_ok();
        match policies::read(&file) {
            Ok(Some(old)) if !old.is_empty() && !is_in_history(&old) => files::replace(&backup, &old)?,
            Ok(_) => return Ok(None),
            Err(_) => std::fs::rename(&file, &backup)?,
        }
        Ok(Some(backup))
    }
}

/// What [`trust`] has done.
pub enum Trust {
    Changed,
    /// The policy of this project is trusted as it is.
    AlreadyTrusted(String),
    /// This project has no policy that is or could be trusted.
    NoPolicy(String),
}

/// Lets the policy of the project that holds `directory` loosen. With `revoke`, takes that back.
pub fn trust(
    store: &Store,
    directory: &str,
    revoke: bool,
    approver: &mut dyn Approver,
) -> anyhow::Result<Trust> {
    recording_failure(store, "trust", || {
        let machine = machine::Machine::new(store, None, directory);
        let project = machine.places().project.as_deref().context("this folder is in no project")?;
        let record = sources::approved(store)?;
        let hash = record.projects.get(project).map(String::as_str);
        let old = PolicyText::copy(store, hash).ok();
        let new =
            if revoke { PolicyText::default() } else { PolicyText::read(&policies::project_file(project))? };
        if old.as_ref().is_some_and(|old| old.bytes == new.bytes) {
            let unchanged = if hash.is_some() { Trust::AlreadyTrusted } else { Trust::NoPolicy };
            return Ok(unchanged(project.into()));
        }
        approver.show_difference(&old.unwrap_or_default().bytes, &new.bytes).context(UNSHOWN)?;
        let text = Some(&*new.bytes).filter(|text| !text.is_empty());
        let purpose = format!(
            "{} the policy of {}",
            if text.is_some() { "trust" } else { "stop trusting" },
            visible(project)
        );
        // Either way can loosen: a trusted copy keeps tightening after its file is gone.
        approver.prove(&purpose)?;

        let _lock = Approved::lock(store)?;
        let event = Record::event(EventKind::PolicyChanged, Severity::Warning, format!("chose to {purpose}"));
        audit::append(store, &event.with_detail("sha256", policies::hash(&new.bytes)))?;
        sources::approved(store)?.trust(store, project, text)?;
        Ok(Trust::Changed)
    })
}

/// Runs `attempt`, and puts its failure on record unless a refused proof has done so.
fn recording_failure<T>(
    store: &Store,
    command: &str,
    attempt: impl FnOnce() -> anyhow::Result<T>,
) -> anyhow::Result<T> {
    attempt().inspect_err(|error| {
        if error.is::<Refused>() {
            return;
        }
        let message = format!("policy {command} failed: {error:#}");
        // It has failed whether or not this can be written.
        let _ = audit::append(store, &Record::event(EventKind::PolicyRefused, Severity::Warning, message));
    })
}
