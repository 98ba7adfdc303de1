//! The tree that is to be shipped.

use std::process::{Command, Stdio};

use anyhow::{Context, anyhow, ensure};
use audit::Record;
use git::Repositories;
use policy::config::InForce;
use store::Store;
use world::{Check, TreeState, World};

use crate::operator::{Operator, Progress};
use crate::tree_hash;

/// A working tree, under the policies that the gate would use in it.
pub struct Tree<'a> {
    pub(crate) store: &'a Store,
    pub(crate) policies: &'a InForce,
    pub(crate) operator: &'a dyn Operator,
    /// It only says how to start git, since its answers about the tree would be stale.
    world: &'a dyn World,
    seat: &'a str,
    root: &'a str,
    /// There is at least one.
    pub(crate) checks: Vec<Check>,
}

impl<'a> Tree<'a> {
    /// Fails where no policy sets a check.
    pub fn new(
        store: &'a Store,
        world: &'a dyn World,
        root: &'a str,
        seat: &'a str,
        policies: &'a InForce,
        operator: &'a dyn Operator,
    ) -> anyhow::Result<Self> {
        let mut checks = Vec::new();
        for check in policies.ships().iter().filter_map(|ship| ship.check_of(root)) {
            checks.extend((!checks.contains(&check)).then_some(check));
        }
        ensure!(!checks.is_empty(), "no policy sets a check. That takes `check = \"COMMAND\"` under [ship]");
        Ok(Self { store, policies, operator, world, seat, root, checks })
    }

    /// Hashes the tree as it is now. `Repositories` keeps its answers, so each look takes a new one.
    pub(crate) fn snapshot(&self, check: &Check) -> anyhow::Result<TreeState> {
        let git = Repositories::new(self.world.places(), self.world.environment());
        tree_hash::take(&git, check).map_err(|why| anyhow!("{} cannot be hashed: {why}", self.root))
    }

    /// Announces `command`, and prepares it to run at the root.
    pub(crate) fn shell(&self, command: &str) -> Command {
        self.operator.report(Progress::Running(command));
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", command]).current_dir(model::bytes::to_os(self.root)).stdin(Stdio::null());
        shell
    }

    pub(crate) fn record(&self, event: Record) -> anyhow::Result<()> {
        let event = event.by("", self.seat, "").with_detail("root", self.root);
        audit::append(self.store, &event).map(drop).context("the record cannot be written")
    }
}
