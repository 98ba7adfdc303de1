//! What the rules need to know about paths and repositories.

pub mod control;
mod loss;
pub mod runs;
pub mod shared;
pub mod shipping;
pub mod stamps;

use std::borrow::Cow;
use std::cell::{Cell, OnceCell};

use effects::{Caused, ToolCall, folders};
pub use loss::Loss;
use shell::value;
use world::{Places, State, World, path};

use crate::Policy;
use crate::config::Guards;

/// One call's view of the world.
pub struct Facts<'c> {
    pub call: &'c ToolCall,
    pub policy: &'c Policy,
    pub world: &'c dyn World,
    pub places: &'c Places,
    /// All of the call's effects, and the place of the one that is being judged.
    pub effects: &'c [Caused],
    pub place: Cell<usize>,
    /// The call has been searched for edits beside a deletion, which need happen only once.
    pub separated: Cell<bool>,
    /// The committed files that the call has deleted so far.
    pub deleted: Cell<usize>,
    /// The command's text has been searched, which need happen only once.
    pub searched: Cell<bool>,
    questions_to_git: Cell<usize>,
    linked_controls: OnceCell<Vec<String>>,
}

impl<'c> Facts<'c> {
    pub fn new(call: &'c ToolCall, policy: &'c Policy, world: &'c dyn World) -> Self {
        let places = world.places();
        Self {
            call,
            policy,
            world,
            places,
            effects: &[],
            place: Cell::new(0),
            separated: Cell::new(false),
            deleted: Cell::new(0),
            searched: Cell::new(false),
            questions_to_git: Cell::new(0),
            linked_controls: OnceCell::new(),
        }
    }

    pub fn with_effects(self, effects: &'c [Caused]) -> Self {
        Self { effects, ..self }
    }

    pub fn guards(&self) -> Option<&'c Guards> {
        self.policy.guards.as_deref()
    }

    pub fn is_scratch(&self, file: &str) -> bool {
        folders::is_scratch(self.places, file)
    }

    pub fn in_project(&self, file: &str) -> bool {
        self.places.project.as_ref().is_some_and(|project| path::within(file, project))
    }

    /// `file` as seen from the home folder, here or on a remote host.
    pub fn below_home<'f>(&self, file: &'f str) -> Option<&'f str> {
        path::relative(file, &self.places.home).or_else(|| path::relative(file, "~"))
    }

    /// Whether `script` is as its project or its installer left it, rather than new or changed.
    pub fn is_settled(&self, script: &str) -> bool {
        match self.world.repo_of(script) {
            // Git lists no FIFO, and one holds whatever is written to it next.
            _ if matches!(self.world.entry(script), Ok(Some(entry)) if entry.kind == world::Kind::Other) => {
                false
            }
            Some(repo) => {
                self.status(repo, script).is_ok_and(|rows| rows.iter().all(|row| row.state == State::Ignored))
            }
            None => !self.is_scratch(script) && !self.world.was_written(script),
        }
    }

    /// A path or any other value, as short as the reader will know it.
    pub fn show<'t>(&self, text: &'t str) -> Cow<'t, str> {
        let short = match (path::relative(text, &self.call.cwd), path::relative(text, &self.places.home)) {
            (Some(rest), _) if !rest.is_empty() && self.call.cwd != "/" => Cow::Borrowed(rest),
            (_, Some("")) => Cow::Borrowed("~"),
            (_, Some(rest)) => Cow::Owned(format!("~/{rest}")),
            _ => Cow::Borrowed(text),
        };
        if value::is_known(&short) { short } else { Cow::Owned(value::display(&short).into_owned()) }
    }

    /// The first few of `items`, and how many more there are.
    pub fn list(&self, items: &[String]) -> String {
        const SHOWN: usize = 5;
        let shown: Vec<Cow<str>> = items.iter().take(SHOWN).map(|item| self.show(item)).collect();
        match items.len().saturating_sub(SHOWN) {
            0 => shown.join(", "),
            more => format!("{} and {more} more", shown.join(", ")),
        }
    }
}
