//! What to save for one call.

use std::io;

use model::{Decision, Effect, Finding, Loss};
use policy::settings::Undo as Bounds;
use store::Store;

use crate::commits::{self, Tip};
use crate::copies;
use crate::manifest::Manifest;
use crate::objects::Objects;
use crate::tree::{self, Found, MAX_FILES, Reach};
use crate::workspace::Workspace;

const MAX_CAUSE: usize = 300;

pub struct Plan<'a> {
    store: &'a Store,
    machine: &'a dyn Workspace,
    bounds: &'a Bounds,
    cause: String,
    found: Vec<Found>,
    tips: Vec<Tip>,
}

impl<'a> Plan<'a> {
    /// Lists the work that `decision` says would be lost. It fails where a copy would: past the bounds, or for
    /// want of room or of permission.
    pub fn new(
        store: &'a Store,
        machine: &'a dyn Workspace,
        bounds: &'a Bounds,
        decision: &Decision,
    ) -> io::Result<Self> {
        let findings: Vec<&Finding> = decision
            .own_work
            .iter()
            .chain(&decision.findings)
            .filter(|finding| finding.asks_about_work())
            .collect();
        if findings.iter().any(|finding| finding.losses.is_empty()) {
            return Err(io::Error::other("what would be lost cannot be listed"));
        }
        // All of a deleted directory is saved where it fits, so that it comes back whole.
        let whole = findings.iter().flat_map(|finding| {
            decision.deleted_by(finding).chain(finding.losses.iter().filter_map(Loss::path))
        });
        let least = findings.iter().flat_map(|finding| decision.at_stake(finding));
        let found = tree::survey(whole, Reach::Work, max_bytes(bounds), MAX_FILES)
            .or_else(|_| tree::survey(least, Reach::Work, max_bytes(bounds), MAX_FILES))?;
        Objects::new(store).make_room(found.iter().map(Found::bytes).sum())?;
        let mut tips = Vec::new();
        for effect in findings.iter().flat_map(|finding| decision.causes(finding)) {
            if let Effect::Discard { repo: Some(repo), what } = effect {
                tips.extend(commits::tips(machine, repo, what)?);
            }
        }
        tips.dedup();
        let mut cause = findings.first().map(|finding| finding.message.clone()).unwrap_or_default();
        redact::in_place(&mut cause, MAX_CAUSE);
        Ok(Self { store, machine, bounds, cause, found, tips })
    }

    /// Saves the copy, and returns its id.
    pub fn save(&self, session: &str) -> io::Result<String> {
        let mut copy = Manifest::new(session, self.machine.places().project.clone(), self.cause.clone())?;
        let objects = Objects::new(self.store);
        copy.items = self.found.iter().map(|found| found.save(&objects)).collect::<io::Result<_>>()?;
        let mut room = max_bytes(self.bounds).saturating_sub(self.found.iter().map(Found::bytes).sum());
        for tip in &self.tips {
            let commit = tip.save(self.machine, &objects, room)?;
            room = room.saturating_sub(objects.size(&commit.pack)?);
            copy.commits.push(commit);
        }
        copies::publish(self.store, &mut copy)?;
        // What cannot be pruned now is tried again with the next copy.
        let _ = copies::prune(self.store, self.bounds);
        Ok(copy.id)
    }
}

fn max_bytes(bounds: &Bounds) -> u64 {
    bounds.copy_mib.min(bounds.total_mib).saturating_mul(1 << 20)
}
