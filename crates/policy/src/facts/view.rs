//! One effect's view of the call, the policy and the world.

use std::borrow::Cow;
use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeMap;
use std::fmt::Display;

use model::Fact::{self, Known};
use model::{EffectRecord, ToolCall, Unknown, directories, known, path, value};
use world::{Kind, Places, State, World};

use crate::settings::{Guards, Policy};

/// What stays the same for all effects of a call, under every policy.
#[derive(Clone, Copy)]
pub struct Context<'c> {
    /// The directory that messages name paths from.
    pub cwd: &'c str,
    /// The tool call, where the effects come from one.
    pub call: Option<&'c ToolCall>,
    pub world: &'c dyn World,
}

/// Answers that are costly to work out, and that many effects would ask for again.
#[derive(Default)]
pub struct Memo {
    /// Where links and variables have put parts of the control plane, and any doubt that these are all.
    pub(super) linked_controls: OnceCell<(Vec<String>, Option<Unknown>)>,
    /// Whether a directory holds nothing but what builds make.
    pub(super) only_products: RefCell<BTreeMap<String, Fact<bool>>>,
    /// How many names and repositories the searches for clones have met so far.
    pub(super) searched: Cell<(usize, usize)>,
}

#[derive(Clone, Copy)]
pub struct Facts<'c> {
    pub cwd: &'c str,
    pub call: Option<&'c ToolCall>,
    pub world: &'c dyn World,
    pub places: &'c Places,
    pub policy: &'c Policy,
    /// All effects that are known so far.
    pub effects: &'c [EffectRecord],
    /// The index of the effect that is being judged.
    pub index: usize,
    pub memo: &'c Memo,
}

impl<'c> Facts<'c> {
    pub fn new(
        context: Context<'c>,
        policy: &'c Policy,
        memo: &'c Memo,
        effects: &'c [EffectRecord],
        index: usize,
    ) -> Self {
        let Context { cwd, call, world } = context;
        Self { cwd, call, world, places: world.places(), policy, effects, index, memo }
    }

    pub fn guards(&self) -> Option<&'c Guards> {
        self.policy.guards.as_deref()
    }

    pub fn is_scratch(&self, file: &str) -> bool {
        directories::is_scratch(self.places, file)
    }

    pub fn in_project(&self, file: &str) -> bool {
        self.places.project.as_ref().is_some_and(|project| path::within(file, project))
    }

    /// `file` as seen from the home directory, here or on a remote host.
    pub fn below_home<'f>(&self, file: &'f str) -> Option<&'f str> {
        path::relative(file, &self.places.home).or_else(|| path::relative(file, "~"))
    }

    /// Returns whether `record` comes from a script that is as its project or its installer left it.
    ///
    /// What cannot be worked out in such a script is not held against whoever runs it.
    pub fn in_trusted_script(&self, record: &EffectRecord) -> bool {
        record.script().is_some_and(|script| self.is_unchanged(script).is_certainly(|unchanged| unchanged))
    }

    fn is_unchanged(&self, script: &str) -> Fact<bool> {
        // Git lists no FIFO, and one holds whatever is written to it next.
        if known!(self.world.kind(script)) == Some(Kind::Other) {
            return Known(false);
        }
        let Some(repo) = known!(self.world.repo_of(script)) else {
            return Known(!self.is_scratch(script) && !known!(self.world.was_written(script)));
        };
        let rows = known!(self.status(repo, script));
        if rows.is_empty() {
            // Git reports nothing about what lies in its own directory.
            let is_unwatched = path::within(script, &path::join(repo, ".git"));
            return Known(!is_unwatched || !known!(self.world.was_written(script)));
        }
        // Git vouches for nothing that it ignores. Installers put scripts there, and so do agents.
        let is_installed = script
            .split('/')
            .any(|name| directories::is_generated(name) || matches!(name, "venv" | "vendor"));
        let is_ignored = rows.iter().all(|row| row.state == State::Ignored);
        Known(is_ignored && is_installed && !known!(self.world.was_written(script)))
    }

    /// A path or any other value, as short as the reader will know it.
    pub fn show<'t>(&self, text: &'t str) -> Cow<'t, str> {
        let short = match (path::relative(text, self.cwd), path::relative(text, &self.places.home)) {
            (Some(rest), _) if !rest.is_empty() && self.cwd != "/" => Cow::Borrowed(rest),
            (_, Some("")) => Cow::Borrowed("~"),
            (_, Some(rest)) => Cow::Owned(format!("~/{rest}")),
            _ => Cow::Borrowed(text),
        };
        if value::is_known(&short) { short } else { Cow::Owned(value::display(&short).into_owned()) }
    }

    /// Returns the first few of `items`, and how many more there are.
    pub fn list(&self, items: &[impl Display]) -> String {
        const SHOWN: usize = 5;
        let shown: Vec<String> =
            items.iter().take(SHOWN).map(|item| self.show(&item.to_string()).into_owned()).collect();
        match items.len().saturating_sub(SHOWN) {
            0 => shown.join(", "),
            more => format!("{} and {more} more", shown.join(", ")),
        }
    }
}
