//! What to save for one call.

use std::io;

use effects::{Caused, Discard, Effect, ToolCall};
use policy::config::Undo as Bounds;
use policy::{Finding, Level};
use store::session::Session;
use store::undo::trail::{Stamp, Trail};
use store::undo::{self, Found, Manifest, Objects};
use store::{Store, redact};
use world::{World, path};

use super::commits::{self, Tip};
use super::own::Owner;
use crate::judge::Judge;
use crate::machine::Machine;

const DELETE: &str = "work.delete";
const REPLACE: &str = "work.replace";
const DISCARD: &str = "work.discard";
/// More would hold a call up for too long.
const MOST_FILES: usize = 20_000;
const CAUSE_LIMIT: usize = 300;

pub struct Plan<'a> {
    store: &'a Store,
    machine: &'a Machine,
    bounds: &'a Bounds,
    findings: Vec<&'a Finding>,
    effects: Vec<Caused>,
    found: Vec<Found>,
    tips: Vec<Tip>,
}

impl<'a> Plan<'a> {
    /// Whether `finding` asks about something that a copy can keep.
    pub fn concerns(finding: &Finding) -> bool {
        finding.level == Level::Auth && [DELETE, REPLACE, DISCARD].contains(&finding.code.as_str())
    }

    /// It fails where a copy would: past the bounds, or for want of room or of leave to read.
    pub fn new(
        store: &'a Store,
        machine: &'a Machine,
        judge: &'a Judge,
        call: &ToolCall,
        findings: &'a [Finding],
    ) -> io::Result<Self> {
        let findings: Vec<_> = findings.iter().filter(|finding| Self::concerns(finding)).collect();
        if findings.iter().any(|finding| finding.losses.is_empty()) {
            return Err(io::Error::other("what would be lost cannot be listed"));
        }
        let (bounds, effects) = (&judge.settings().undo, effects::analyze(call, machine));
        let mut plan =
            Self { store, machine, bounds, findings, effects, found: Vec::new(), tips: Vec::new() };
        // All of a deleted folder is saved where it fits, so that it comes back whole.
        let whole =
            plan.findings.iter().flat_map(|finding| plan.deleted_by(finding).chain(lost_paths(finding)));
        let least = plan.findings.iter().flat_map(|finding| plan.at_stake(finding));
        let found = undo::survey(whole, plan.most_bytes(), MOST_FILES)
            .or_else(|_| undo::survey(least, plan.most_bytes(), MOST_FILES))?;
        Objects::new(store).make_room(found.iter().map(Found::bytes).sum())?;
        let mut tips = Vec::new();
        for caused in plan.findings.iter().flat_map(|finding| plan.causes(finding)) {
            if let Effect::Discard { repo: Some(repo), what } = caused {
                tips.extend(commits::tips(machine, repo, what)?);
            }
        }
        tips.dedup();
        (plan.found, plan.tips) = (found, tips);
        Ok(plan)
    }

    fn most_bytes(&self) -> u64 {
        self.bounds.copy_mib.min(self.bounds.total_mib).saturating_mul(1 << 20)
    }

    fn causes(&self, finding: &Finding) -> impl Iterator<Item = &Effect> {
        let is_cause = move |caused: &&Caused| {
            finding.span.is_none_or(|span| span == caused.span)
                && match &caused.effect {
                    Effect::Delete { target, .. } => {
                        finding.code == DELETE && shell::value::display(target.text()) == finding.target
                    }
                    Effect::Discard { repo, .. } => {
                        finding.code == DISCARD && repo.as_ref() == Some(&finding.target)
                    }
                    _ => false,
                }
        };
        self.effects.iter().filter(is_cause).map(|caused| &caused.effect)
    }

    fn deleted_by<'p>(&'p self, finding: &'p Finding) -> impl Iterator<Item = &'p str> {
        let paths = self.causes(finding).flat_map(|effect| match effect {
            Effect::Delete { target, .. } => target.paths(),
            _ => &[],
        });
        paths.map(String::as_str)
    }

    /// The paths that hold a finding's losses. A deleted repository's commits lie somewhere in its folder.
    fn at_stake<'p>(&'p self, finding: &'p Finding) -> Vec<&'p str> {
        self.deleted_by(finding).filter(|_| has_history(finding)).chain(lost_paths(finding)).collect()
    }

    /// Whether the call names what it loses, and all of that is the session's own work.
    pub fn is_own_work(&self, session: &Session, judge: &Judge) -> bool {
        if !self.bounds.own_work || self.findings.iter().flat_map(|it| self.causes(it)).any(is_sweeping) {
            return false;
        }
        let Some(owner) = Owner::new(&Trail::of(session), self.machine) else { return false };
        let guarded = || judge.in_force().policies().iter().flat_map(|policy| &policy.guarded);
        let may_go = |finding: &Finding, root: &str, found: &Found| {
            let (file, stamp) = (found.path.as_str(), Stamp::of(&found.metadata));
            match found.bytes() {
                _ if guarded().any(|root| path::within(file, root)) => false,
                0 => true,
                // A linked worktree's commits lie outside it, where the copy does not reach.
                _ if path::name(file) == ".git" && has_history(finding) => false,
                // A local clone shares its objects with its source, old as they are.
                _ if file[path::parent(root).map_or(0, str::len)..].contains("/.git/objects/") => true,
                _ if finding.code == REPLACE => owner.knows(file, &stamp),
                _ => owner.owns(file, &stamp),
            }
        };
        self.findings.iter().all(|finding| {
            let roots = self.at_stake(finding);
            !roots.is_empty()
                && roots.iter().all(|root| self.below(root).all(|found| may_go(finding, root, found)))
        })
    }

    fn below<'p>(&'p self, root: &'p str) -> impl Iterator<Item = &'p Found> {
        let from = &self.found[self.found.partition_point(|found| found.path.as_str() < root)..];
        let alike = from.iter().take_while(move |found| found.path.starts_with(root));
        alike.filter(move |found| path::within(&found.path, root))
    }

    /// Returns the copy's id.
    pub fn save(&self, session: &str) -> io::Result<String> {
        let mut cause = self.findings.first().map(|finding| finding.message.clone()).unwrap_or_default();
        redact::in_place(&mut cause, CAUSE_LIMIT);
        let mut copy = Manifest::new(session, self.machine.places().project.clone(), cause)?;
        let objects = Objects::new(self.store);
        copy.items = self.found.iter().map(|found| found.save(&objects)).collect::<io::Result<_>>()?;
        let mut room = self.most_bytes().saturating_sub(self.found.iter().map(Found::bytes).sum());
        for tip in &self.tips {
            let commit = tip.save(self.machine, &objects, room)?;
            room = room.saturating_sub(objects.size(&commit.pack)?);
            copy.commits.push(commit);
        }
        copy.publish(self.store)?;
        // What cannot be pruned now is tried again with the next copy.
        let _ = undo::prune(self.store, self.bounds);
        Ok(copy.id)
    }
}

fn is_sweeping(effect: &Effect) -> bool {
    let is_named =
        |what: &Discard| matches!(what, Discard::Edits { sweeping: false, .. } | Discard::Tracked { .. });
    matches!(effect, Effect::Discard { what, .. } if !is_named(what))
}

/// Whether stashes or commits are among its losses.
fn has_history(finding: &Finding) -> bool {
    finding.losses.iter().any(|loss| !loss.starts_with('/'))
}

fn lost_paths(finding: &Finding) -> impl Iterator<Item = &str> {
    finding.losses.iter().map(String::as_str).filter(|loss| loss.starts_with('/'))
}
