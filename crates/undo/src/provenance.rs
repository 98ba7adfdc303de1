//! Whether a file holds nothing but the session's work.
//!
//! Where calls name a file, the proof is a chain: it was absent or clean, and each call found it exactly
//! as one before had left it. A file that no call names is the session's if it was born, and last
//! written, while its calls ran.

use std::collections::{HashMap, HashSet};

use crate::workspace::Workspace;
use model::{Fact, path};
use session::Session;
use session::trail::{Past, Stamp, Time, Trail, Version};
use world::{Files, Git, Stake, State};

use super::commits::git;
use crate::Found;

/// File times come from a clock that may lag by one tick.
const TICK: Time = SECOND / 100;
const SECOND: Time = 1_000_000_000;
/// A file is followed through this many renames.
const MAX_MOVES: u32 = 3;

/// Returns whether only the calls of `session` made all that `stakes` hold.
pub fn is_own_work(session: &Session, machine: &dyn Workspace, stakes: &[Stake]) -> std::io::Result<bool> {
    let Some(provenance) = SessionProvenance::new(&Trail::of(session), machine) else { return Ok(false) };
    let may_go = |stake: &Stake, found: &Found| {
        let (file, stamp) = (found.path.as_str(), Stamp::of(&found.metadata));
        match found.bytes() {
            0 => true,
            // A linked worktree's commits lie outside it, where the copy does not reach.
            _ if path::name(file) == ".git" && stake.with_history => false,
            // A local clone shares its objects with its source, old as they are.
            _ if file[path::parent(stake.path).map_or(0, str::len)..].contains("/.git/objects/") => true,
            _ if stake.replaced => provenance.knows(file, &stamp),
            _ => provenance.owns(file, &stamp),
        }
    };
    let mut room = super::plan::MAX_FILES;
    for stake in stakes {
        let found = crate::survey([stake.path], u64::MAX, room)?;
        room -= found.len();
        if !found.iter().all(|found| may_go(stake, found)) {
            return Ok(false);
        }
    }
    Ok(true)
}

/// The time in which one call ran.
struct Window {
    from: Time,
    to: Time,
    runs: bool,
}

struct Write {
    time: Time,
    before: Option<Stamp>,
    after: Option<Stamp>,
}

pub struct SessionProvenance<'m> {
    machine: &'m dyn Workspace,
    started: Time,
    dirty: HashSet<String>,
    windows: Vec<Window>,
    writes: HashMap<String, Vec<Write>>,
    /// The versions of each file that the model was shown.
    reads: HashMap<String, HashSet<Version>>,
    /// Where each version that a call left was first seen.
    first_left_at: HashMap<Version, String>,
    written_by_others: HashSet<String>,
}

impl<'m> SessionProvenance<'m> {
    /// `None` without a start note.
    pub fn new(trail: &Trail<'_>, machine: &'m dyn Workspace) -> Option<Self> {
        let Past { start, calls } = trail.read().ok()??;
        let mut owner = Self {
            machine,
            started: start.time,
            dirty: start.dirty.into_iter().collect(),
            windows: Vec::new(),
            writes: HashMap::new(),
            reads: HashMap::new(),
            first_left_at: HashMap::new(),
            written_by_others: trail.written_by_others(start.time).ok()?,
        };
        // A call without an end was declined or still runs, and proves nothing. But where the host
        // reports no ends at all, each call has to count as lasting until the next.
        let host_reports_ends = calls.iter().any(|(_, end)| end.is_some());
        for (index, (call, end)) in calls.iter().enumerate() {
            let to = match end {
                Some(end) => end.time,
                None if host_reports_ends => continue,
                None => calls.get(index + 1).map_or(Time::MAX, |(next, _)| next.time),
            };
            owner.windows.push(Window { from: call.time - TICK, to, runs: call.runs });
            let left = |file: &String| match end {
                Some(end) => end.left.get(file).copied(),
                None => {
                    let mut later = calls[index + 1..].iter().flat_map(|(later, _)| &later.writes);
                    let next =
                        later.find(|(path, _)| path == file).map_or_else(|| Stamp::at(file), |it| it.1);
                    next.filter(|stamp| stamp.version.modified <= to)
                }
            };
            for file in &call.reads {
                // What changed while the call ran may not be what it showed.
                let seen = left(file).filter(|stamp| stamp.changed <= call.time);
                owner.reads.entry(file.clone()).or_default().extend(seen.map(|stamp| stamp.version));
            }
            for (file, before) in &call.writes {
                let after = left(file);
                if let Some(after) = after {
                    owner.first_left_at.entry(after.version).or_insert_with(|| file.clone());
                }
                owner.writes.entry(file.clone()).or_default().push(Write {
                    time: to,
                    before: *before,
                    after,
                });
            }
        }
        Some(owner)
    }

    pub fn owns(&self, file: &str, now: &Stamp) -> bool {
        self.follows(file, now, HashSet::new(), MAX_MOVES)
    }

    /// Whether the session has seen all that the file holds: it read it, and only its own calls wrote since.
    pub fn knows(&self, file: &str, now: &Stamp) -> bool {
        self.follows(file, now, self.reads.get(file).cloned().unwrap_or_default(), MAX_MOVES)
    }

    /// Walks the file's writes, adding to `good` each version that is made of nothing but good ones.
    fn follows(&self, file: &str, now: &Stamp, mut good: HashSet<Version>, moves: u32) -> bool {
        let is_shared = self.written_by_others.contains(file);
        let mut is_new = !is_shared && self.may_be_new(file);
        // Up to here the file's versions are known exactly, so no window need vouch for them.
        let mut known_until = Time::MIN;
        let is_good = |stamp: &Stamp, good: &HashSet<Version>, is_new: bool, known_until: Time| {
            let by_program = |window: &Window| window.runs && window.to > known_until;
            good.contains(&stamp.version)
                || is_new && stamp.born.is_some() && self.is_born(file, stamp, by_program, moves)
        };
        for write in self.writes.get(file).into_iter().flatten() {
            let is_kept = match &write.before {
                Some(before) => is_good(before, &good, is_new, known_until) || self.was_clean(file, before),
                None => write.after.is_none_or(|after| self.is_born(file, &after, |_| true, moves)),
            };
            // `mv` may have put older contents in the place of good ones.
            let is_kept = is_kept
                && write.after.is_none_or(|after| {
                    write.before.is_some_and(|before| before.version.inode == after.version.inode)
                        || self.is_born(file, &after, |_| true, moves)
                });
            is_new = is_kept && !is_shared && (is_new || write.before.is_none());
            good.extend(write.after.filter(|_| is_kept).map(|after| after.version));
            known_until = write.time;
        }
        is_good(now, &good, is_new, known_until)
    }

    /// Whether this version came into being during the session's calls, and was written in one that `fits`.
    fn is_born(&self, file: &str, stamp: &Stamp, fits: impl Fn(&Window) -> bool, moves: u32) -> bool {
        if let Some(origin) = self.first_left_at.get(&stamp.version).filter(|origin| *origin != file) {
            return moves > 0 && self.follows(origin, stamp, HashSet::new(), moves - 1);
        }
        let around =
            |time| self.windows.iter().filter(move |window| (window.from..=window.to).contains(&time));
        stamp.born.is_none_or(|born| around(born).next().is_some())
            && around(stamp.version.modified).any(fits)
    }

    /// Whether the path was free when the session began. A late birth does not show that, since git and
    /// many other programs change a file by making it anew.
    fn may_be_new(&self, file: &str) -> bool {
        let is_late =
            |path: &str| Stamp::at(path).and_then(|it| it.born).is_some_and(|born| born >= self.started);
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

    /// Whether this version was the committed one: as the start note has it, or as git's index still does.
    fn was_clean(&self, file: &str, stamp: &Stamp) -> bool {
        let Fact::Known(Some(repo)) = self.machine.repo_of(file) else { return false };
        let Fact::Known(rows) = self.machine.status(repo, file) else { return false };
        let is_noted = stamp.changed < self.started
            && self.dirty_at(file).is_none()
            && self.machine.places().project.as_deref() == Some(repo);
        rows.iter().any(|row| match row.state {
            State::Edited { staged, .. } => is_noted || !staged && self.is_indexed(repo, file, stamp.version),
            _ => false,
        })
    }

    /// The index has each file's size and time as git last saw it unchanged, as after a commit or a pull.
    fn is_indexed(&self, repo: &str, file: &str, Version { size, modified, .. }: Version) -> bool {
        let time = format!("  mtime: {}:{}\n", modified / SECOND, modified % SECOND);
        git(self.machine, repo, &["ls-files", "--debug", "--", file])
            .is_ok_and(|entry| entry.contains(&time) && entry.contains(&format!("  size: {size}\t")))
    }

    fn dirty_at<'f>(&self, file: &'f str) -> Option<&'f str> {
        path::ancestors(file).find(|above| self.dirty.contains(*above))
    }
}
