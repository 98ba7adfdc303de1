//! Puts a copy back.
//!
//! An agent may ask for this, so three things hold. Nothing is removed that has not been saved first.
//! Nothing is changed that the policy in force would stop. And a copy counts as restored only once all of it
//! is back, so that running the command again goes on with the same copy.

use std::collections::{HashMap, HashSet};
use std::io::{self, ErrorKind};

use model::bytes::to_os;
use model::{Effect, Target, Writing, path};
use store::{Store, files};

use crate::attempts::Attempts;
use crate::displaced::Displaced;
use crate::manifest::{Commit, Content, Item, Manifest};
use crate::missing::{Missing, is_diverted};
use crate::objects::Objects;
use crate::permission::{Authority, Requester};
use crate::tree::look_at;
use crate::workspace::Workspace;
use crate::{choice, commits, copies, draft, placing};

/// What a restore did. Its texts carry any [`bytes`](model::bytes).
#[derive(Debug, Default)]
pub struct Report {
    /// All of the copy was there already.
    pub was_in_place: bool,
    /// The files and links that are back.
    pub files: Vec<String>,
    /// The stashes and branches that are back, in words.
    pub references: Vec<String>,
    /// The id of the copy that holds what was overwritten.
    pub overwritten: Option<String>,
    /// What is not back, each with the reason.
    pub problems: Vec<String>,
    /// One of the problems is a failure, such as a full disk, and not a refusal. A retry may get past it.
    has_failed: bool,
}

impl Report {
    fn refuse(&mut self, what: &str, why: &str) {
        self.problems.push(format!("{what}: {why}"));
    }

    fn fail(&mut self, what: &str, error: &io::Error) {
        // No retry mends damaged contents, or gets past a file that was left in a directory's place.
        let is_lasting = matches!(
            error.kind(),
            ErrorKind::InvalidData | ErrorKind::AlreadyExists | ErrorKind::NotADirectory
        );
        self.has_failed |= !is_lasting;
        self.refuse(what, &error.to_string());
    }
}

/// An item to put back, and what has to go for it.
struct Step<'c> {
    item: &'c Item,
    displaced: Displaced,
}

/// Puts back all that is missing of `copy`, as far as each of `authorities` allows.
///
/// The first authority's bounds apply to the copy of what is overwritten, which is filed under `session`.
pub fn restore(
    store: &Store,
    machine: &dyn Workspace,
    copy: &Manifest,
    authorities: &[Authority],
    requester: Requester,
    session: &str,
) -> io::Result<Report> {
    let first = authorities.first().ok_or_else(|| io::Error::other("no policy is in force"))?;
    let (bounds, attempts) = (&first.policy.settings().undo, Attempts::new(store));
    let _lock = attempts.lock()?;
    take_over_unfinished(store, copy)?;
    attempts.start(&copy.id)?;

    let missing = Missing::of(machine, copy);
    let mut report = Report { was_in_place: missing.is_empty(), ..Report::default() };
    let steps = plan(copy, &missing, bounds.total_mib.saturating_mul(1 << 20), &mut report);
    let (steps, commits) = permitted(steps, missing.commits, authorities, requester, &mut report);
    report.overwritten = save_displaced(store, copy, &steps, session).map_err(|error| {
        files::at("nothing was restored, because what it would overwrite cannot be saved", &error)
    })?;

    let objects = Objects::new(store);
    put_items_back(&steps, &objects, &copy.id, &mut report);
    for commit in commits {
        match commits::put_back(machine, &objects, commit) {
            Ok(holder) => report.references.push(format!("{holder} in {}", commit.repo)),
            Err(error) => report.fail(&format!("the commit {}", commit.id), &error),
        }
    }

    if report.problems.is_empty() {
        attempts.finish(&copy.id)?;
        // What cannot be pruned now is tried again with the next copy.
        let _ = copies::prune(store, bounds);
    } else if !report.has_failed {
        // A refusal would be the same each time, so it must not keep this copy ahead of newer ones.
        attempts.give_up(&copy.id)?;
    }
    Ok(report)
}

/// Clears away after the project's earlier restores that were cut short. Only the latest attempt is retried.
fn take_over_unfinished(store: &Store, copy: &Manifest) -> io::Result<()> {
    for earlier in choice::unfinished(store)?.iter().filter(|earlier| earlier.project == copy.project) {
        let directories: HashSet<_> =
            earlier.items.iter().filter_map(|item| path::parent(&item.path)).collect();
        for directory in directories {
            // Where this fails, the directory is gone or closed, and the restore reports that if it matters.
            let _ = draft::remove_leftover(to_os(directory).as_ref(), &earlier.id);
        }
        if earlier.id != copy.id {
            Attempts::new(store).give_up(&earlier.id)?;
        }
    }
    Ok(())
}

/// Returns a step for each missing item, but none for one that would displace what cannot be saved.
fn plan<'c>(copy: &'c Manifest, missing: &Missing<'c>, mut room: u64, report: &mut Report) -> Vec<Step<'c>> {
    let paths: HashSet<&str> = missing.items.iter().map(|item| item.path.as_str()).collect();
    let parents: HashSet<&str> = paths.iter().filter_map(|file| path::parent(file)).collect();
    // A read-only directory is opened and closed again for what is missing in it.
    let is_needed = |item: &&Item| {
        paths.contains(item.path.as_str())
            || placing::is_read_only(item) && parents.contains(item.path.as_str())
    };
    let mut steps = Vec::new();
    for item in copy.items.iter().filter(is_needed) {
        match Displaced::by(item, room) {
            Ok(displaced) => {
                room -= displaced.bytes();
                steps.push(Step { item, displaced });
            }
            Err(error) => {
                report
                    .refuse(&item.path, &format!("what is there cannot be saved, so move it aside: {error}"));
            }
        }
    }
    steps
}

impl Step<'_> {
    /// Returns what it does to the disk, as the policy sees it.
    fn effects(&self) -> Vec<Effect> {
        let target = || Target::Path(self.item.path.clone());
        let write = |how| Effect::Write { target: target(), how };
        let is_file = matches!(self.item.content, Content::File { .. });
        match self.displaced.found.first() {
            Some(now) if is_file && now.metadata.is_file() => vec![write(Writing::Replace)],
            Some(_) => vec![Effect::Delete { target: target(), spared: Vec::new() }, write(Writing::Create)],
            None if self.item.is_directory() && matches!(look_at(&self.item.path), Ok(Some(_))) => {
                vec![Effect::ChangeMode { target: target(), recursive: false }]
            }
            None => vec![write(Writing::Create)],
        }
    }
}

/// Returns the steps and commits that every authority allows, and reports the others.
fn permitted<'c>(
    steps: Vec<Step<'c>>,
    commits: Vec<&'c Commit>,
    authorities: &[Authority],
    requester: Requester,
    report: &mut Report,
) -> (Vec<Step<'c>>, Vec<&'c Commit>) {
    let references = |commit: &Commit| path::join(&commit.repo, ".git/refs");
    let mut effects: Vec<Effect> = steps.iter().flat_map(Step::effects).collect();
    effects.extend(
        commits
            .iter()
            .map(|commit| Effect::Write { target: Target::Path(references(commit)), how: Writing::Append }),
    );
    let refusals = authorities.iter().flat_map(|authority| authority.refusals(&effects, requester));
    let refusals: HashMap<&str, String> =
        refusals.filter_map(|(index, why)| Some((effects.get(index)?.changed()?.text(), why))).collect();
    let mut is_allowed = |path: &str| refusals.get(path).inspect(|why| report.refuse(path, why)).is_none();
    let steps = steps.into_iter().filter(|step| is_allowed(&step.item.path)).collect();
    (steps, commits.into_iter().filter(|commit| is_allowed(&references(commit))).collect())
}

/// Saves all that `steps` displace, and returns that copy's id where there is anything.
fn save_displaced(
    store: &Store,
    copy: &Manifest,
    steps: &[Step],
    session: &str,
) -> io::Result<Option<String>> {
    if steps.iter().all(|step| step.displaced.found.is_empty()) {
        return Ok(None);
    }
    let objects = Objects::new(store);
    objects.make_room(steps.iter().map(|step| step.displaced.bytes()).sum())?;
    let cause = format!("overwritten by shutgate undo {}", copy.id);
    let mut saved = Manifest::new(session, copy.project.clone(), cause)?;
    saved.restores = Some(copy.id.clone());
    let found = steps.iter().flat_map(|step| &step.displaced.found);
    saved.items = found.map(|found| found.save(&objects)).collect::<io::Result<_>>()?;
    copies::publish(store, &mut saved)?;
    Ok(Some(saved.id))
}

fn put_items_back(steps: &[Step], objects: &Objects, id: &str, report: &mut Report) {
    let mut directories = Vec::new();
    for Step { item, displaced } in steps {
        if is_diverted(&item.path) {
            report.refuse(&item.path, "a link has taken the place of a directory above it");
            continue;
        }
        match placing::put_back(item, displaced, objects, id) {
            Ok(()) if item.is_directory() => directories.push(item),
            Ok(()) => report.files.push(item.path.clone()),
            Err(error) => report.fail(&item.path, &error),
        }
    }
    for directory in directories.into_iter().rev() {
        if let Err(error) = placing::close(directory) {
            report.fail(&directory.path, &error);
        }
    }
}
