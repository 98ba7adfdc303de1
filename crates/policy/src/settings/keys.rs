//! The keys of a policy file. Their comments are the JSON Schema's descriptions.

use std::collections::BTreeMap;

use model::Level;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::guards::{Accounts, Brief, FutureTime, Guards, Lanes, Lint, Room, Ship, Spend};
use super::sessions::{Compaction, Undo};

/// A Shutgate policy. Paths are absolute, start with `~/`, or are relative to the project.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(title = "Shutgate policy")]
pub struct Settings {
    /// The format's version.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 1, max = 1))]
    pub version: Option<u32>,
    pub mode: Mode,
    /// Folders whose contents always count as work.
    pub guarded: Vec<String>,
    /// Folders whose contents never count as work.
    pub scratch: Vec<String>,
    /// Names of further folders that a build makes again.
    pub build_folders: Vec<String>,
    /// Patterns for branches that are guarded like the default branch.
    pub protected_branches: Vec<String>,
    /// Patterns for network hosts that strict mode does not ask about.
    pub known_hosts: Vec<String>,
    /// Changes to rules, by code or by a pattern such as `surface.*`.
    pub rules: BTreeMap<String, RuleSetting>,
    pub exceptions: Vec<Exception>,
    pub custom_rules: Vec<CustomRule>,
    /// What differs for each seat: any key but `version`, `custom_rules` and `seats`.
    pub seats: BTreeMap<String, Settings>,

    pub approvals: Approvals,
    pub undo: Undo,
    pub compaction: Compaction,
    /// `shutgate policy apply` loosens only once an auditor has passed that exact text.
    pub require_audit: bool,
    /// Every call is blocked while no keeper's heartbeat is fresh.
    pub require_keeper: bool,

    pub ship: Ship,
    pub lint: Lint,
    pub brief: Brief,
    pub future_time: FutureTime,
    pub accounts: Accounts,
    pub lanes: Lanes,
    pub room: Room,
    pub spend: Spend,
}

/// The keys that shape verdicts. They are never merged: a call is judged under each policy in turn.
pub(crate) const VERDICT_KEYS: [&str; 9] = [
    "mode",
    "guarded",
    "scratch",
    "build_folders",
    "protected_branches",
    "known_hosts",
    "rules",
    "exceptions",
    "ship",
];

impl Settings {
    /// Makes each section the stricter of its own and `other`'s. Layers merge by it, and an edit that
    /// it would alter is a loosening.
    pub fn tighten(&mut self, other: &Self) {
        // Every field is named, so that a new one does not compile until it is merged here.
        let Self {
            version: _,
            mode: _,
            guarded: _,
            scratch: _,
            build_folders: _,
            protected_branches: _,
            known_hosts: _,
            rules: _,
            exceptions: _,
            custom_rules: _,
            seats: _,
            approvals,
            undo,
            compaction,
            require_audit,
            require_keeper,
            ship,
            lint,
            brief,
            future_time,
            accounts,
            lanes,
            room,
            spend,
        } = self;
        approvals.host_prompt_in_bypass &= other.approvals.host_prompt_in_bypass;
        undo.tighten(&other.undo);
        compaction.tighten(&other.compaction);
        *require_audit |= other.require_audit;
        *require_keeper |= other.require_keeper;
        ship.tighten(&other.ship);
        lint.tighten(&other.lint);
        brief.tighten(&other.brief);
        future_time.tighten(&other.future_time);
        accounts.tighten(&other.accounts);
        lanes.tighten(&other.lanes);
        room.tighten(&other.room);
        spend.tighten(&other.spend);
    }

    /// Returns the guards' sections, or `None` where all are off, so that they cost nothing then.
    pub(crate) fn guards(&self) -> Option<Box<Guards>> {
        let guards = Guards {
            ship: self.ship.clone(),
            lint: self.lint.clone(),
            brief: self.brief.clone(),
            future_time: self.future_time.clone(),
            accounts: self.accounts.clone(),
            lanes: self.lanes.clone(),
            room: self.room.clone(),
            spend: self.spend.clone(),
        };
        (guards != Guards::default()).then(|| Box::new(guards))
    }

    pub fn schema() -> serde_json::Value {
        schemars::schema_for!(Self).to_value()
    }
}

/// How much is asked about.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    Light,
    #[default]
    Balanced,
    Strict,
    Paranoid,
}

impl Mode {
    pub const ALL: [Mode; 4] = [Mode::Light, Mode::Balanced, Mode::Strict, Mode::Paranoid];

    pub fn name(self) -> &'static str {
        ["light", "balanced", "strict", "paranoid"][self as usize]
    }
}

/// `shadow` only records, `warn` also tells the agent, `auth` asks a person and `block` refuses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum RuleLevel {
    Shadow,
    Warn,
    #[default]
    Auth,
    Block,
}

impl From<RuleLevel> for Level {
    fn from(level: RuleLevel) -> Self {
        [Level::Shadow, Level::Warn, Level::Auth, Level::Block][level as usize]
    }
}

/// A level's name as it is written in a policy.
pub fn level_name(level: Level) -> &'static str {
    ["off", "shadow", "warn", "auth", "block"][level as usize]
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RuleSetting {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub level: Option<RuleLevel>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub release: Option<ReleasedBy>,
}

/// Who lets a call through at level `auth`. With `token` the agent may, by `shutgate pass`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ReleasedBy {
    Person,
    Token,
}

/// Lets one rule pass for one target.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Exception {
    /// The rule's code.
    pub rule: String,
    /// A pattern for the path, branch or host that `shutgate check` shows as the target.
    pub target: String,
    pub reason: String,
}

/// A rule of your own. It fires where any of its commands, paths or tools match.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CustomRule {
    /// The rule's code is `custom.` and this.
    pub name: String,
    /// Why the call is stopped. The agent reads it.
    pub reason: String,
    /// What the agent should do instead.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub instead: String,
    #[serde(default)]
    pub level: RuleLevel,
    /// Each is a program, then patterns that must all be among its arguments, in any order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub commands: Vec<String>,
    /// Patterns for files and folders. `**` stands for any number of folders.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub paths: Vec<String>,
    /// What may not be done to the paths. Without it: `write` and `delete`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub on: Vec<Access>,
    /// Patterns for a tool's name, as the host gives it or as `SERVER/TOOL`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tools: Vec<String>,
    /// Commands, paths or tools that it lets be.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unless: Vec<String>,
    /// Commands or tool names that it must fire on. One is needed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub stops: Vec<String>,
    /// Commands or tool names that it must not fire on.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub passes: Vec<String>,
}

impl CustomRule {
    /// Begins the code of every custom rule.
    pub const PREFIX: &str = "custom.";

    pub fn code(&self) -> String {
        [Self::PREFIX, &self.name].concat()
    }

    pub(crate) fn patterns(&self) -> impl Iterator<Item = (PatternKind, &String)> {
        let kinds = PatternKind::ALL.into_iter().zip([&self.commands, &self.paths, &self.tools]);
        kinds.flat_map(|(kind, patterns)| patterns.iter().map(move |pattern| (kind, pattern)))
    }

    pub(crate) fn accesses(&self) -> &[Access] {
        if self.on.is_empty() { &[Access::Write, Access::Delete] } else { &self.on }
    }
}

/// What a custom rule's pattern is for. Each is the letter that stands before such a pattern in a compiled rule.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum PatternKind {
    Command = b'c' as isize,
    Path = b'p' as isize,
    Tool = b't' as isize,
}

impl PatternKind {
    pub const ALL: [Self; 3] = [Self::Command, Self::Path, Self::Tool];

    pub fn letter(self) -> char {
        char::from(self as u8)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Access {
    Read,
    Write,
    Delete,
}

/// How a person is asked.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Approvals {
    /// Use the host's own prompt in an attended session even where it bypasses permissions.
    pub host_prompt_in_bypass: bool,
}
