//! A short account of a session, written at its end.

use std::collections::BTreeSet;
use std::io;

use audit::{Outcome, Record, Snapshot};
use jiff::Timestamp;
use model::{Fact, path};
use session::trail::{Past, Trail};
use store::{files, text};
use undo::commits::git;
use world::{Files, Git, State};

use super::event::Context;

const MAX_LINES: usize = 15;
const MAX_LINE_BYTES: usize = 150;

impl Context<'_> {
    /// Writes the digest. A session that did nothing leaves the last digest in place.
    pub fn save_digest(&self) -> io::Result<()> {
        let Some(past) = Trail::of(self.session).read()? else { return Ok(()) };
        let since = Timestamp::from_nanosecond(past.start.time.into()).map_err(io::Error::other)?;
        let repo = self
            .machine
            .places()
            .project
            .as_deref()
            .filter(|project| self.machine.repo_of(project).is_certainly(|repo| repo.is_some()));
        let sections = [
            section("Files changed", self.changed_files(&past, repo)),
            section("Commits", repo.map(|repo| self.commits(&past, repo, since)).unwrap_or_default()),
            section("Refusals", self.refusals(since)?),
        ];
        if sections.iter().all(String::is_empty) {
            return Ok(());
        }
        let (host, now) = (self.payload.sender.title(), Timestamp::now());
        let digest = format!("# A session of {host}, from {since:.0} to {now:.0}\n{}", sections.concat());
        files::replace(&self.directory().digest(), digest.as_bytes())
    }

    /// Returns the files that its calls named, and those that git shows changed since its start.
    fn changed_files(&self, past: &Past, repo: Option<&str>) -> Vec<String> {
        let named = past.calls.iter().flat_map(|(call, _)| &call.writes).map(|(file, _)| file);
        let was_dirty = |row: &str| past.start.dirty.iter().any(|file| path::within(file, row));
        let rows = match repo.map(|repo| self.machine.status(repo, repo)) {
            Some(Fact::Known(rows)) => rows,
            Some(Fact::Unknown(_)) | None => [].into(),
        };
        let rows = rows.iter().filter(|row| row.state != State::Ignored && !was_dirty(&row.path));
        let places = self.machine.places();
        let files = named
            .chain(rows.map(|row| &row.path))
            .filter(|file| !model::directories::is_scratch(places, file));
        let short = |file: &String| {
            places.project.as_ref().and_then(|it| path::relative(file, it)).unwrap_or(file).into()
        };
        files.map(short).collect::<BTreeSet<String>>().into_iter().collect()
    }

    fn commits(&self, past: &Past, repo: &str, since: Timestamp) -> Vec<String> {
        let range = past.start.head.as_ref().map_or("HEAD".into(), |head| format!("{head}..HEAD"));
        let since = format!("--max-age={}", since.as_second());
        let log =
            git(self.machine, repo, &["log", "--no-show-signature", "--format=%h %s", &since, &range, "--"]);
        log.unwrap_or_default().lines().map(String::from).collect()
    }

    fn refusals(&self, since: Timestamp) -> io::Result<Vec<String>> {
        let is_refusal = |record: &Record| {
            use Outcome::*;
            record.session == self.payload.session
                && matches!(record.outcome, Some(Blocked | Denied | Timeout | FailClosed))
        };
        let lines = Snapshot::take(self.store)?.since(since).backwards();
        let records =
            lines.filter_map(|line| line.ok()?.record().ok()).take_while(|record| record.time >= since);
        let reasons = records.filter(is_refusal).filter_map(|record| record.reasons.into_iter().next());
        Ok(reasons.map(|reason| format!("[{}] {}", reason.code, reason.message)).collect())
    }
}

fn section(title: &str, items: Vec<String>) -> String {
    let line = |mut item: String| {
        redact::in_place(&mut item, MAX_LINE_BYTES);
        format!("- {}\n", text::visible(&item))
    };
    match items.len() {
        0 => String::new(),
        count => format!(
            "\n## {title}: {count}\n{}",
            items.into_iter().take(MAX_LINES).map(line).collect::<String>()
        ),
    }
}
