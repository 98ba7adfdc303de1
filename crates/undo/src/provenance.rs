//! Whether a file holds nothing but the session's work.
//!
//! A yes lets a call delete the file unasked, so each doubt has to end in a no. These invariants hold:
//!
//! - Nothing is proved without the note that was taken at the session's start, or from a damaged trail.
//! - The proof is about a [`Version`] (inode, size and modification time), never about a name. Whoever else
//!   writes the file makes a version that no call has left.
//! - Where calls name the file, the proof is a chain. It starts where the file was absent or as committed,
//!   and each call must have found exactly a version that is already proved. One write on top of an unproved
//!   version breaks the chain, and only a write to a free or clean path starts a new one.
//! - A version that no call has left is the session's only if the path was free at the start, no other
//!   session has named it, and the file was both born and last written while a call ran. That call must be
//!   one that runs programs, and must end after the last call that named the file.
//! - A version keeps the standing of the path where it was first seen, so a rename proves nothing.
//! - Having read a file is enough to replace it, but never to delete it.
//!
//! The blind spot is in the fourth: the trail says when a program ran, and not who wrote. A file that a
//! person creates during a command looks like that command's. This is why a copy is always saved.
//!
//! The proof runs under the judging clock. For each file it may look things up, but never scan the trail
//! or start a program.

use std::collections::{HashMap, HashSet};
use std::io;

use model::{Fact, path};
use session::Session;
use session::trail::{Began, Ended, Past, Stamp, Time, Trail, Version};
use world::{Cache, Stake, State};

use crate::index::Indexes;
use crate::tree::{self, Found, MAX_FILES, Reach};
use crate::windows::Windows;
use crate::workspace::Workspace;

/// A file is followed through this many renames.
const MAX_MOVES: u32 = 3;

/// Returns whether only the calls of `session` made all that `stakes` hold.
pub fn is_own_work(session: &Session, machine: &dyn Workspace, stakes: &[Stake]) -> io::Result<bool> {
    let Some(provenance) = SessionProvenance::read(&Trail::of(session), machine, stakes)? else {
        return Ok(false);
    };
    let mut room = MAX_FILES;
    for stake in stakes {
        let found = tree::survey([stake.path], Reach::Work, u64::MAX, room)?;
        room -= found.len();
        if !found.iter().all(|found| provenance.may_lose(stake, found)) {
            return Ok(false);
        }
    }
    Ok(true)
}

/// What one call did to a file that it named.
struct Write {
    /// When the call ended.
    time: Time,
    before: Option<Stamp>,
    after: Option<Stamp>,
}

/// A session's trail, arranged by file.
struct SessionProvenance<'m> {
    machine: &'m dyn Workspace,
    indexes: Indexes<'m>,
    started: Time,
    /// What was not as committed at the start.
    dirty: HashSet<String>,
    /// When any call ran.
    calls: Windows,
    /// When calls ran that may write files without naming them.
    programs: Windows,
    /// Each file's writes, oldest first.
    writes: HashMap<String, Vec<Write>>,
    /// The versions of each file that the model was shown.
    reads: HashMap<String, HashSet<Version>>,
    /// Where each version that a call left was first seen.
    first_left_at: HashMap<Version, String>,
    written_by_others: HashSet<String>,
    born_since_start: Cache<String, bool>,
}

/// Returns each call that is known to have run, oldest first, with its end.
///
/// A call without an end was declined or still runs, and proves nothing. But where the host reports no
/// ends at all, they have to be inferred.
fn finished(calls: Vec<(Began, Option<Ended>)>) -> Vec<(Began, Ended)> {
    if calls.iter().any(|(_, end)| end.is_some()) {
        return calls.into_iter().filter_map(|(call, end)| Some((call, end?))).collect();
    }
    // Each call lasts until the next, and has left a file as its next writer found it, or as it is now.
    let (mut time, mut found_next) = (Time::MAX, HashMap::<String, Option<Stamp>>::new());
    let mut inferred = Vec::new();
    for (call, _) in calls.into_iter().rev() {
        let left = call.files().filter_map(|file| {
            let stamp = found_next.get(file).copied().unwrap_or_else(|| Stamp::at(file))?;
            (stamp.version.modified <= time).then(|| (file.clone(), stamp))
        });
        let end = Ended { began: call.time, time, left: left.collect() };
        found_next.extend(call.writes.iter().cloned());
        time = call.time;
        inferred.push((call, end));
    }
    inferred.reverse();
    inferred
}

impl<'m> SessionProvenance<'m> {
    /// Returns `None` where the trail can prove nothing.
    fn read(trail: &Trail<'_>, machine: &'m dyn Workspace, stakes: &[Stake<'m>]) -> io::Result<Option<Self>> {
        let Some(Past { start, calls, is_damaged: false }) = trail.read()? else { return Ok(None) };
        let calls = finished(calls);
        let span = |(call, end): &(Began, Ended)| call.time..=end.time;
        let mut provenance = Self {
            machine,
            indexes: Indexes::new(machine, stakes.iter().map(|stake| stake.path)),
            started: start.time,
            dirty: start.dirty.into_iter().collect(),
            calls: calls.iter().map(span).collect(),
            programs: calls.iter().filter(|(call, _)| call.runs).map(span).collect(),
            writes: HashMap::new(),
            reads: HashMap::new(),
            first_left_at: HashMap::new(),
            written_by_others: trail.written_by_others(start.time)?,
            born_since_start: Cache::default(),
        };
        for (call, end) in calls {
            provenance.add(call, &end);
        }
        Ok(Some(provenance))
    }

    fn add(&mut self, call: Began, end: &Ended) {
        for file in call.reads {
            // What changed while the call ran may not be what it showed.
            let seen = end.left.get(&file).filter(|stamp| stamp.changed <= call.time);
            self.reads.entry(file).or_default().extend(seen.map(|stamp| stamp.version));
        }
        for (file, before) in call.writes {
            let after = end.left.get(&file).copied();
            if let Some(after) = after {
                self.first_left_at.entry(after.version).or_insert_with(|| file.clone());
            }
            self.writes.entry(file).or_default().push(Write { time: end.time, before, after });
        }
    }

    /// Returns whether `found`, which lies at or below `stake`, may be lost unasked.
    fn may_lose(&self, stake: &Stake, found: &Found) -> bool {
        let (file, stamp) = (found.path.as_str(), Stamp::of(&found.metadata));
        let is_git_object = || {
            let mut within_stake = path::ancestors(file).take_while(|above| path::within(above, stake.path));
            within_stake
                .any(|above| path::name(above) == ".git" && path::within(file, &path::join(above, "objects")))
        };
        match found.bytes() {
            0 => true,
            // A linked worktree's commits lie outside it, where the copy does not reach.
            _ if path::name(file) == ".git" && stake.with_history => false,
            // A local clone shares its objects with its source, old as they are.
            _ if is_git_object() => true,
            _ if stake.replaced => self.knows(file, &stamp),
            _ => self.owns(file, &stamp),
        }
    }

    /// Returns whether only the session's calls made this version, from nothing or from the committed one.
    fn owns(&self, file: &str, now: &Stamp) -> bool {
        self.follows(file, now, HashSet::new(), MAX_MOVES)
    }

    /// Returns whether the session has seen all that the file holds: it read it, and only its calls wrote since.
    fn knows(&self, file: &str, now: &Stamp) -> bool {
        self.follows(file, now, self.reads.get(file).cloned().unwrap_or_default(), MAX_MOVES)
    }

    /// Returns whether `now` is proved. It walks the file's writes, and adds to the `good` versions each one
    /// that a call made from a good one.
    fn follows(&self, file: &str, now: &Stamp, mut good: HashSet<Version>, moves: u32) -> bool {
        let is_shared = self.written_by_others.contains(file);
        let mut is_new = !is_shared && self.may_be_new(file);
        // Up to here the file's versions are known exactly, so no window need vouch for them.
        let mut known_until = Time::MIN;
        let is_good = |stamp: &Stamp, good: &HashSet<Version>, is_new: bool, known_until: Time| {
            let by_program = |time| self.programs.end_around(time).is_some_and(|end| end > known_until);
            good.contains(&stamp.version)
                || is_new && stamp.born.is_some() && self.is_born(file, stamp, by_program, moves)
        };
        let by_any_call = |time| self.calls.contains(time);
        for write in self.writes.get(file).into_iter().flatten() {
            let is_kept = match &write.before {
                Some(before) => is_good(before, &good, is_new, known_until) || self.was_clean(file, before),
                None => write.after.is_none_or(|after| self.is_born(file, &after, by_any_call, moves)),
            };
            // `mv` may have put older contents in the place of good ones.
            let is_kept = is_kept
                && write.after.is_none_or(|after| {
                    write.before.is_some_and(|before| before.version.inode == after.version.inode)
                        || self.is_born(file, &after, by_any_call, moves)
                });
            is_new = is_kept && !is_shared && (is_new || write.before.is_none());
            good.extend(write.after.filter(|_| is_kept).map(|after| after.version));
            known_until = write.time;
        }
        is_good(now, &good, is_new, known_until)
    }

    /// Returns whether this version was born during a call, and last written at a time that `fits`.
    fn is_born(&self, file: &str, stamp: &Stamp, fits: impl Fn(Time) -> bool, moves: u32) -> bool {
        if let Some(origin) = self.first_left_at.get(&stamp.version).filter(|origin| *origin != file) {
            return moves > 0 && self.follows(origin, stamp, HashSet::new(), moves - 1);
        }
        stamp.born.is_none_or(|born| self.calls.contains(born)) && fits(stamp.version.modified)
    }

    /// Returns whether the path was free when the session began. A late birth does not show that, since git
    /// and many other programs change a file by making it anew.
    fn may_be_new(&self, file: &str) -> bool {
        let is_late = |path: &str| self.is_born_since_start(path);
        let in_new_directory = || path::parent(file).is_some_and(is_late);
        let is_free = match self.dirty_at(file) {
            Some(row) => !is_late(row) && in_new_directory(),
            None => {
                self.machine.places().project.as_ref().is_some_and(|it| path::within(file, it))
                    || in_new_directory()
            }
        };
        let repo = match self.machine.repo_of(file) {
            Fact::Known(Some(repo)) => repo,
            Fact::Known(None) => return is_free,
            Fact::Unknown(_) => return false,
        };
        let git = path::join(repo, ".git");
        let is_untracked = || self.machine.tracked(repo, file).is_certainly(|tracked| tracked.is_empty());
        is_free && (is_late(&git) || !path::within(file, &git) && is_untracked())
    }

    /// Returns whether this version was the committed one, by the start note or by git's index.
    fn was_clean(&self, file: &str, stamp: &Stamp) -> bool {
        let Fact::Known(Some(repo)) = self.machine.repo_of(file) else { return false };
        let Fact::Known(rows) = self.machine.status(repo, file) else { return false };
        let is_noted = stamp.changed < self.started
            && self.dirty_at(file).is_none()
            && self.machine.places().project.as_deref() == Some(repo);
        rows.iter().any(|row| match row.state {
            State::Edited { staged, .. } => {
                is_noted || !staged && self.indexes.has(repo, file, stamp.version)
            }
            _ => false,
        })
    }

    /// Returns the path of the start note that `file` is, or lies below.
    fn dirty_at<'f>(&self, file: &'f str) -> Option<&'f str> {
        path::ancestors(file).find(|above| self.dirty.contains(*above))
    }

    fn is_born_since_start(&self, directory: &str) -> bool {
        let born = || Stamp::at(directory).and_then(|stamp| stamp.born);
        self.born_since_start.get(directory, || born().is_some_and(|born| born >= self.started))
    }
}
