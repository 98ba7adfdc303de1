//! The tables of `keeper.toml`, and the checks across them.

use hosts::Host;
use jiff::SignedDuration;
use policy::config::Problem;
use serde::Deserialize;
use std::collections::BTreeMap;
use std::path::PathBuf;
use toml::Spanned;
use toml::de::DeTable;

use super::cron::{Cron, Task};
use super::flaw::{Flaw, ensure};
use super::values::{Name, TimeSpan, Url, number, yes};
use super::watch::{self, Watch};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    version: Option<u32>,
    pub telegram: Option<Telegram>,
    pub fallback: Fallback,
    pub audit: Audit,
    #[serde(rename = "export")]
    pub exports: BTreeMap<Name, Export>,
    #[serde(rename = "seat")]
    pub seats: BTreeMap<Name, Seat>,
    #[serde(rename = "cron")]
    pub crons: BTreeMap<Name, Cron>,
    #[serde(rename = "watch")]
    pub watches: BTreeMap<Name, Watch>,
}

#[derive(Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Telegram {
    pub token: String,
    /// The owner's user id, which is also that of their chat with the bot.
    pub owner: i64,
    pub url: Option<Url>,
    #[serde(default = "yes")]
    pub approvals: bool,
}

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Fallback {
    pub webhook: Option<Url>,
    pub desktop: bool,
}

/// How often the audit review and the policy readout run.
#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Audit {
    pub review: TimeSpan,
    pub readout: TimeSpan,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Export {
    pub kind: ExportKind,
    pub url: String,
    #[serde(default)]
    pub headers: BTreeMap<String, String>,
    #[serde(default)]
    pub secret: String,
    #[serde(default = "TimeSpan::minutes::<1>")]
    pub every: TimeSpan,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ExportKind {
    Otlp,
    Syslog,
    Webhook,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Seat {
    #[serde(rename = "folder")]
    pub directory: PathBuf,
    #[serde(default = "claude")]
    pub host: Host,
    #[serde(default)]
    pub role: Role,
    /// The host's program, where the `PATH` does not lead to it.
    pub program: Option<PathBuf>,
    #[serde(default)]
    pub args: Vec<String>,
    #[serde(default)]
    pub env: BTreeMap<Name, String>,
    #[serde(default = "TimeSpan::minutes::<{ 71 * 60 }>")]
    pub max_session: TimeSpan,
    /// How long a working seat may send no event. The default is longer than the gate waits for a person.
    #[serde(default = "TimeSpan::minutes::<20>")]
    #[serde(rename = "dark_after")]
    pub unresponsive_after: TimeSpan,
    /// The context window in tokens, for a host that does not report it.
    pub window: Option<u64>,
    #[serde(default = "number::<80>")]
    pub warn_at: u64,
    #[serde(default = "number::<88>")]
    pub hand_off_at: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// The one that the owner talks to, and that has each alert first.
    Orchestrator,
    #[default]
    Specialist,
    Auditor,
    /// Gets the machine's alerts too.
    Sentinel,
}

fn claude() -> Host {
    Host::Claude
}

impl Default for Fallback {
    fn default() -> Self {
        Self { webhook: None, desktop: true }
    }
}

impl Default for Audit {
    fn default() -> Self {
        Self {
            review: TimeSpan(SignedDuration::from_hours(1)),
            readout: TimeSpan(SignedDuration::from_hours(48)),
        }
    }
}

impl Config {
    pub fn parse(text: &str) -> Result<Self, Problem> {
        let from_toml = |error| Problem::from_toml(text, &error);
        let mut root: Spanned<DeTable> = DeTable::parse(text).map_err(from_toml)?;
        watch::nest_probes(text, root.get_mut())?;
        let config = Self::deserialize(toml::de::Deserializer::from(root)).map_err(from_toml)?;
        config.check().map_err(|(keys, message)| Problem::under(text, &keys, message))?;
        Ok(config)
    }

    pub fn seats_with(&self, role: Role) -> impl Iterator<Item = &str> {
        self.seats.iter().filter(move |(_, seat)| seat.role == role).map(|(name, _)| &**name)
    }

    pub fn orchestrator(&self) -> Option<&str> {
        self.seats_with(Role::Orchestrator).next()
    }

    /// `text` without the bot's token, nor any secret that can be told by its shape.
    pub fn scrubbed(&self, text: &str) -> String {
        redact::secrets(&self.without_token(text)).into_owned()
    }

    pub fn without_token(&self, text: &str) -> String {
        match self.telegram.as_ref().and_then(|telegram| telegram.token.split_once(':')) {
            Some((_, secret)) => text.replace(secret, redact::MARK),
            None => text.into(),
        }
    }

    fn check(&self) -> Result<(), Flaw> {
        ensure(self.version.is_none_or(|version| version == 1), &["version"], "only version 1 is known")?;
        if let Some(Telegram { token, owner, .. }) = &self.telegram {
            let is_token = token.split_once(':').is_some_and(|(bot, secret)| {
                let is_plain =
                    secret.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
                bot.parse::<u64>().is_ok() && is_plain && !secret.is_empty()
            });
            let shape = "a bot's token is a number, a colon and a key, as BotFather gives it";
            ensure(is_token, &["telegram", "token"], shape)?;
            ensure(*owner > 0, &["telegram", "owner"], "`owner` is your own user id, not a group's")?;
        }
        for (name, seat) in &self.seats {
            let is_first = seat.role != Role::Orchestrator || self.orchestrator() == Some(name);
            ensure(is_first, &["seat", name, "role"], "only one seat can be the orchestrator")?;
            let is_ordered = 0 < seat.warn_at && seat.warn_at < seat.hand_off_at && seat.hand_off_at <= 100;
            let order = "`warn_at` and `hand_off_at` are percentages, and the first is the lower";
            ensure(is_ordered, &["seat", name, "warn_at"], order)?;
            ensure(seat.window != Some(0), &["seat", name, "window"], "a window has at least one token")?;
        }
        for (name, cron) in &self.crons {
            if let Task::Prompt { seat, .. } = &cron.task {
                let hint = policy::config::suggestion(seat, self.seats.keys().map(|name| &**name));
                let problem = format!("no seat is called `{seat}`. {}", hint.unwrap_or_default());
                ensure(self.seats.contains_key(seat), &["cron", name, "seat"], problem.trim_end())?;
            }
        }
        for (name, export) in &self.exports {
            let has_secret = !matches!(export.kind, ExportKind::Webhook) || !export.secret.is_empty();
            ensure(has_secret, &["export", name], "a webhook needs its signing `secret`")?;
        }
        self.watches.iter().try_for_each(|(name, watch)| watch.check(name))
    }
}
