//! The sections that switch guards on. Their comments are the JSON Schema's descriptions.
//!
//! Each has a `tighten`, which a section that is off leaves as it is.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::size::Size;

/// The sections that a floor and the owner may each fill in part, as one names what is paid and one the cap.
pub(crate) const SHARED_KEYS: [&str; 7] =
    ["lint", "brief", "future_time", "accounts", "lanes", "room", "spend"];

const DEFAULT_CEILING: f64 = 1000.0;

/// One policy's sections, as its rules see them. By default all are off.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Guards {
    pub ship: Ship,
    pub lint: Lint,
    pub brief: Brief,
    pub future_time: FutureTime,
    pub accounts: Accounts,
    pub lanes: Lanes,
    pub room: Room,
    pub spend: Spend,
}

fn add_missing(list: &mut Vec<String>, others: &[String]) {
    let missing: Vec<String> = others.iter().filter(|item| !list.contains(item)).cloned().collect();
    list.extend(missing);
}

/// Neither of two texts is the stricter, so any change to one that is set counts as a loosening.
fn keep(text: &mut Option<String>, other: &Option<String>) {
    *text = other.clone().or(text.take());
}

/// The ship gate, and the chain that `shutgate ship run` follows. Commands run in `sh`, at the project's root.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Ship {
    /// Nothing ships until this command has passed on exactly what is shipped.
    pub check: Option<String>,
    /// A JSON file that the check writes, relative to the project. Its "status" must be "pass".
    pub report: Option<String>,
    /// Deploys a preview and prints its URL. Later commands find that in SHUTGATE_PREVIEW_URL.
    pub preview: Option<String>,
    /// Tests the preview.
    pub check_preview: Option<String>,
    /// Makes the preview live.
    pub promote: Option<String>,
    /// The URL that is probed once it is live.
    pub production: Option<String>,
    /// Block every way to deploy to production but `shutgate ship run`.
    pub only_run: bool,
}

impl Ship {
    /// Returns the check that this section runs on the tree at `root`.
    pub fn check_of(&self, root: &str) -> Option<world::Check> {
        Some(world::Check { root: root.into(), command: self.check.clone()?, report: self.report.clone() })
    }

    pub(super) fn tighten(&mut self, other: &Self) {
        keep(&mut self.check, &other.check);
        keep(&mut self.report, &other.report);
        keep(&mut self.preview, &other.preview);
        keep(&mut self.check_preview, &other.check_preview);
        keep(&mut self.promote, &other.promote);
        keep(&mut self.production, &other.production);
        self.only_run |= other.only_run;
    }
}

/// The lint for text that is bound for people.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Lint {
    pub on: bool,
    /// Patterns for further commands whose arguments and input are a message.
    pub commands: Vec<String>,
    /// Further phrases, each with its replacement. An empty one means that it can be cut.
    pub phrases: BTreeMap<String, String>,
    /// Phrases that are never flagged.
    pub allow: Vec<String>,
}

impl Lint {
    pub(super) fn tighten(&mut self, other: &Self) {
        if !other.on {
            return;
        }
        if !std::mem::replace(&mut self.on, true) {
            self.allow.clone_from(&other.allow);
        }
        self.allow.retain(|phrase| other.allow.contains(phrase));
        add_missing(&mut self.commands, &other.commands);
        for (phrase, instead) in &other.phrases {
            self.phrases.entry(phrase.clone()).or_insert_with(|| instead.clone());
        }
    }
}

/// What work that is handed to another agent must say.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Brief {
    /// A brief needs TASK, FILES, BAR and RETURN lines.
    pub on: bool,
    /// Patterns for further commands whose arguments and input are a brief.
    pub commands: Vec<String>,
    /// A label, such as OWNER, under which every brief must open.
    pub opens_with: Option<String>,
    /// Standing text that every brief must hold.
    pub require: Vec<String>,
    /// Standing text that every subagent is given as it starts.
    pub add: Vec<String>,
}

impl Brief {
    pub(super) fn tighten(&mut self, other: &Self) {
        self.on |= other.on;
        keep(&mut self.opens_with, &other.opens_with);
        add_missing(&mut self.commands, &other.commands);
        add_missing(&mut self.require, &other.require);
        add_missing(&mut self.add, &other.add);
    }
}

/// Refuses a UTC time that has not come yet, in messages and in state and memory files.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct FutureTime {
    pub on: bool,
    /// Patterns for further files to watch.
    pub paths: Vec<String>,
}

impl FutureTime {
    pub(super) fn tighten(&mut self, other: &Self) {
        self.on |= other.on;
        add_missing(&mut self.paths, &other.paths);
    }
}

/// Keeps MCP calls away from the wrong account. Any key here switches it on.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Accounts {
    /// By itself, refuses the accounts whose credential file the keeper found to hold another identity.
    pub on: bool,
    /// Patterns for accounts that no call may use.
    pub blocked: Vec<String>,
    /// The account that each MCP server acts for, where its calls do not say.
    pub servers: BTreeMap<String, String>,
    /// Patterns for the tools (SERVER/TOOL) and commands that sign in.
    pub sign_in: Vec<String>,
}

impl Accounts {
    pub fn is_on(&self) -> bool {
        *self != Self::default()
    }

    pub(super) fn tighten(&mut self, other: &Self) {
        self.on |= other.on;
        add_missing(&mut self.blocked, &other.blocked);
        add_missing(&mut self.sign_in, &other.sign_in);
        self.servers.extend(other.servers.clone());
    }
}

/// Rules for agents that nobody can answer, and that must never hang.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Lanes {
    /// They hold for subagents.
    pub subagents: bool,
    /// They hold for every call. This is for the section of a seat that runs unattended.
    pub always: bool,
    /// Patterns for further commands that wait for long.
    pub waits: Vec<String>,
    /// Patterns for commands that may take over 90 minutes.
    pub long: Vec<String>,
}

impl Lanes {
    pub(super) fn tighten(&mut self, other: &Self) {
        self.subagents |= other.subagents;
        self.always |= other.always;
        add_missing(&mut self.waits, &other.waits);
        add_missing(&mut self.long, &other.long);
    }
}

/// Holds heavy commands while the machine is short of room.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Room {
    /// The least free disk, such as "10 GiB".
    pub min_disk: Option<Size>,
    /// The most swap in use.
    pub max_swap: Option<Size>,
    /// Patterns for the commands and tools (SERVER/TOOL) that are held.
    pub heavy: Vec<String>,
}

impl Room {
    pub(super) fn tighten(&mut self, other: &Self) {
        self.min_disk = self.min_disk.max(other.min_disk);
        self.max_swap = self.max_swap.into_iter().chain(other.max_swap).min();
        add_missing(&mut self.heavy, &other.heavy);
    }
}

/// Refuses paid commands once `shutgate spend add` has recorded enough.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Spend {
    /// The most that may be spent.
    pub cap: Option<f64>,
    /// What holds without a cap, against a runaway loop. By default 1000.
    pub ceiling: Option<f64>,
    /// Count only what was spent in the project.
    pub per_project: bool,
    /// Patterns for the commands and tools (SERVER/TOOL) that cost money.
    pub paid: Vec<String>,
}

impl Spend {
    /// Returns the cap, else the ceiling. `None` where the section is off.
    pub fn limit(&self) -> Option<f64> {
        self.cap.or(self.ceiling).or((!self.paid.is_empty()).then_some(DEFAULT_CEILING))
    }

    pub(super) fn tighten(&mut self, other: &Self) {
        let Some(others) = other.limit() else { return };
        let own = self.limit();
        self.per_project = other.per_project && (self.per_project || own.is_none());
        if own.is_none_or(|own| others < own) {
            (self.cap, self.ceiling) = (other.cap, other.ceiling);
        }
        add_missing(&mut self.paid, &other.paid);
    }
}
