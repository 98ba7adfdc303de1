//! `[watch.NAME]`

use std::collections::BTreeMap;
use std::path::PathBuf;

use policy::config::Problem;
use policy::settings::Size;
use serde::de::value::MapAccessDeserializer;
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::flaw::{Flaw, ensure};
use super::values::{TimeSpan, Url, number, yes};

#[derive(Clone, Deserialize)]
pub struct Watch {
    every: Option<TimeSpan>,
    timeout: Option<TimeSpan>,
    #[serde(deserialize_with = "probe")]
    pub probe: Probe,
}

#[derive(Clone, Deserialize)]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
pub enum Probe {
    Disk(Disk),
    Command {
        run: String,
        /// Names for the failures that exit codes stand for.
        #[serde(default)]
        codes: BTreeMap<String, String>,
    },
    Swap {
        #[serde(default = "gibibytes::<4>")]
        warn: Size,
        #[serde(default = "gibibytes::<8>")]
        critical: Size,
    },
    Http {
        url: Url,
        status: Option<u16>,
        contains: Option<String>,
    },
    Domain {
        domain: String,
        #[serde(default = "TimeSpan::minutes::<{ 30 * 24 * 60 }>")]
        warn: TimeSpan,
        #[serde(default = "TimeSpan::minutes::<{ 7 * 24 * 60 }>")]
        critical: TimeSpan,
        rdap: Option<Url>,
    },
    Backup {
        path: PathBuf,
        #[serde(default = "TimeSpan::minutes::<{ 26 * 60 }>")]
        max_age: TimeSpan,
    },
    /// The server is named here and never taken from a host's files, which an agent may have written.
    Mcp {
        run: Option<String>,
        url: Option<Url>,
        #[serde(default)]
        headers: BTreeMap<String, String>,
    },
    Account {
        path: PathBuf,
        /// Keys joined by dots, which lead to the identity in the file.
        field: String,
        account: String,
    },
    Hooks {
        #[serde(rename = "folder")]
        directory: Option<PathBuf>,
    },
    Files {
        paths: Vec<PathBuf>,
    },
    Strays {
        pattern: String,
        #[serde(default = "TimeSpan::minutes::<60>")]
        older_than: TimeSpan,
        #[serde(default = "number::<0>")]
        allowed: u64,
    },
    Login {
        run: Option<String>,
    },
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Disk {
    /// The home directory, unless given.
    #[serde(default)]
    pub path: PathBuf,
    #[serde(default = "gibibytes::<20>")]
    pub warn: Size,
    #[serde(default = "gibibytes::<10>")]
    pub critical: Size,
    #[serde(default = "gibibytes::<5>")]
    pub emergency: Size,
    #[serde(default = "yes")]
    pub prune: bool,
    #[serde(default = "TimeSpan::minutes::<{ 6 * 60 }>")]
    pub cooldown: TimeSpan,
}

fn gibibytes<const N: u64>() -> Size {
    Size(N << 30)
}

impl Watch {
    pub fn every(&self) -> TimeSpan {
        self.every.unwrap_or(match self.probe {
            Probe::Disk(_) | Probe::Swap { .. } | Probe::Account { .. } => TimeSpan::minutes::<1>(),
            Probe::Domain { .. } => TimeSpan::minutes::<{ 12 * 60 }>(),
            // Each probe is a call to the model.
            Probe::Login { .. } => TimeSpan::minutes::<60>(),
            _ => TimeSpan::minutes::<5>(),
        })
    }

    pub fn timeout(&self) -> TimeSpan {
        self.timeout.unwrap_or(match self.probe {
            Probe::Login { .. } => TimeSpan::minutes::<2>(),
            _ => TimeSpan(jiff::SignedDuration::from_secs(30)),
        })
    }

    pub(super) fn check(&self, name: &str) -> Result<(), Flaw> {
        let at = |key, holds, problem: &str| ensure(holds, &["watch", name, key], problem);
        match &self.probe {
            Probe::Command { run, codes } => {
                at("run", !run.trim().is_empty(), "`run` is empty")?;
                let are_codes = codes.keys().all(|code| code.parse::<u8>().is_ok_and(|code| code > 0));
                at("codes", are_codes, r#"`codes` names exit codes from 1 to 255, as in { 2 = "expired" }"#)
            }
            Probe::Mcp { run, url, .. } => {
                at("kind", run.is_some() != url.is_some(), "give either `run` or `url`")
            }
            Probe::Domain { domain, .. } => {
                let is_plain =
                    domain.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-".contains(&byte));
                at(
                    "domain",
                    is_plain && domain.contains('.'),
                    "give only the name, like example.com, in punycode",
                )
            }
            Probe::Files { paths } => at("paths", !paths.is_empty(), "`paths` is empty"),
            Probe::Strays { pattern, .. } => match regex_lite::Regex::new(pattern) {
                Ok(_) => Ok(()),
                Err(error) => at("pattern", false, &format!("this is no regular expression: {error}")),
            },
            _ => Ok(()),
        }
    }
}

/// Reads a probe as a plain map. Otherwise `toml` would report an unknown key in its own words, without our
/// suggestion.
fn probe<'de, D: Deserializer<'de>>(table: D) -> Result<Probe, D::Error> {
    struct AsMap;
    impl<'de> Visitor<'de> for AsMap {
        type Value = Probe;

        fn expecting(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
            out.write_str("a watch")
        }

        fn visit_map<M: MapAccess<'de>>(self, map: M) -> Result<Probe, M::Error> {
            Probe::deserialize(MapAccessDeserializer::new(map))
        }
    }
    table.deserialize_map(AsMap)
}

/// Turns each `{kind = "disk", every, path}` into `{every, probe = {disk = {path}}}`. serde can read the
/// first shape too, but then no longer knows the line of an error.
pub(super) fn nest_probes(text: &str, root: &mut DeTable) -> Result<(), Problem> {
    let Some(DeValue::Table(watches)) = root.get_mut("watch").map(Spanned::get_mut) else { return Ok(()) };
    for (name, watch) in watches.iter_mut() {
        let span = watch.span();
        let DeValue::Table(watch) = watch.get_mut() else { continue };
        let mut own = std::mem::take(watch);
        let kind = own.remove("kind").and_then(|kind| {
            let name = kind.get_ref().as_str()?.to_owned();
            Some(Spanned::new(kind.span(), name.into()))
        });
        let Some(kind) = kind else {
            let problem = r#"a watch needs a `kind`, as in: [watch.NAME] kind = "disk""#;
            return Err(Problem::under(text, &["watch".into(), name.get_ref().to_string()], problem.into()));
        };
        watch.extend(["every", "timeout"].into_iter().filter_map(|key| own.remove_entry(key)));
        let table = |table| Spanned::new(span.clone(), DeValue::Table(table));
        let probe = DeTable::from_iter([(kind, table(own))]);
        watch.insert(Spanned::new(span.clone(), "probe".into()), table(probe));
    }
    Ok(())
}
