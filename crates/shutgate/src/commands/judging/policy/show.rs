//! The commands that only look at the policy.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::Path;

use judge::{Judge, PolicyText, policies, sources};
use machine::Machine;
use model::words::listed;
use model::{Level, Release};
use policy::config::{Layer, Layers, loosenings};
use policy::rules::RULES;
use policy::settings::{Settings, level_name};
use serde_json::{Map, Value, json};
use store::Store;
use store::text::{visible, visible_lines};

use super::change::list_loosenings;
use crate::directory::absolute_directory;
use crate::terminal::{FAINT, GOOD, STRONG, WARNING};

/// The programs whose findings have the database as their target.
const DATABASE_CLIENTS: &str = "sqlite3 sqlite duckdb psql pgcli usql mysql mariadb mycli sqlcmd clickhouse-client cqlsh \
    redis-cli valkey-cli mongo mongosh cypher-shell python python3 node bun deno ruby perl php";

#[derive(clap::Args)]
pub struct Show {
    /// As it is for this seat, rather than this project's
    #[arg(long)]
    seat: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// One of the three files.
#[derive(serde::Serialize)]
struct Source {
    layer: &'static str,
    file: String,
    state: &'static str,
    /// The keys that it sets for the seat to anything but their defaults.
    sets: Map<String, Value>,
}

impl Show {
    pub fn run(self, store: &Store, out: &mut impl Write) -> anyhow::Result<()> {
        let machine = Machine::new(store, None, &absolute_directory(None)?);
        let layers = sources::load(store, machine.places().project.as_deref())?;
        let seat = self.seat.as_deref().unwrap_or_else(|| machine.seat());
        let judge = Judge::under(&layers, &machine, seat);
        let mode = judge.settings().mode;
        let sources = describe(store, &machine, &layers, seat);
        let waiting = loosenings(&layers.approved, &layers.edited);
        let levels = sources::rule_codes(&layers)
            .into_iter()
            .filter_map(|code| Some((judge.in_force().level_of(&code)?, code)));
        if self.json {
            let rule = |((level, release), code)| {
                (code, json!({"level": level, "token": release == Release::Token}))
            };
            let rules: Map<_, _> = levels.map(rule).collect();
            let shown =
                json!({"seat": seat, "mode": mode, "layers": sources, "rules": rules, "waiting": waiting});
            return Ok(writeln!(out, "{shown}")?);
        }
        writeln!(
            out,
            "Seat {STRONG}{}{STRONG:#} is in mode {STRONG}{}{STRONG:#}.",
            visible(seat),
            mode.name()
        )?;
        for Source { layer, file, state, sets } in &sources {
            writeln!(out, "\n{STRONG}{layer}{STRONG:#} {FAINT}{}{FAINT:#}: {state}", visible(file))?;
            sets.iter()
                .try_for_each(|(key, value)| writeln!(out, "  {key} = {}", visible(&value.to_string())))?;
        }
        let by_mode = |code: &str| {
            RULES.iter().find(|rule| rule.code == code).map_or(Level::Off, |rule| rule.level(mode))
        };
        let changed: Vec<_> =
            levels.filter(|(level, code)| *level != (by_mode(code), Release::Person)).collect();
        if !changed.is_empty() {
            writeln!(out, "\n{STRONG}Rules that differ from the mode's{STRONG:#}")?;
        }
        for ((level, release), code) in changed {
            let token = if release == Release::Token { " (released by token)" } else { "" };
            writeln!(out, "  {:6} {code}{token}", level_name(level))?;
        }
        if !waiting.is_empty() {
            writeln!(out, "\n{WARNING}Not in force until `shutgate policy apply`:{WARNING:#}")?;
        }
        Ok(waiting.iter().try_for_each(|loosening| writeln!(out, "  - {}", visible(loosening)))?)
    }
}

fn describe(store: &Store, machine: &Machine, layers: &Layers, seat: &str) -> Vec<Source> {
    let source = |name, file: &Path, layer: &Layer, state| {
        let (Value::Object(mut sets), defaults) = (json!(layer.settings(seat)), json!(Settings::default()))
        else {
            return None;
        };
        sets.retain(|key, value| *value != defaults[key]);
        Some(Source { layer: name, file: file.display().to_string(), state, sets })
    };
    let floor = if layers.floor.is_empty() { "none" } else { "the floor" };
    let owner = match layers.edited == layers.approved {
        true if layers.edited.is_empty() => "none",
        true => "approved",
        false => "edited; what it tightens is in force",
    };
    let project = match layers.project == layers.trusted {
        true if layers.project.is_empty() => "none",
        true => "trusted",
        false if layers.trusted.is_empty() => "not trusted, so it only tightens",
        false => "changed since it was trusted, so both texts only tighten",
    };
    let projects_file = machine.places().project.as_deref().map(policies::project_file);
    let sources = [
        source("organisation", sources::FLOOR.as_ref(), &layers.floor, floor),
        source("owner", &policies::owner_file(store), &layers.edited, owner),
        projects_file.and_then(|file| source("project", &file, &layers.project, project)),
    ];
    sources.into_iter().flatten().collect()
}

pub fn check(store: &Store, file: Option<&Path>, out: &mut impl Write) -> anyhow::Result<()> {
    let candidate = PolicyText::named(store, file)?;
    let mut clients = excepted_clients(&candidate.layer);
    if file.is_none() {
        let machine = Machine::new(store, None, &absolute_directory(None)?);
        let layers = sources::load(store, machine.places().project.as_deref())?;
        clients.extend([&layers.floor, &layers.project].into_iter().flat_map(excepted_clients));
    }
    writeln!(out, "{GOOD}The policy is valid.{GOOD:#}")?;
    for client in clients {
        writeln!(
            out,
            "{WARNING}The data.destroy exception for `{client}` covers nothing.{WARNING:#} Its target must be the \
             database, such as data/dev.db or localhost/app, as `shutgate check` shows it."
        )?;
    }
    match PolicyText::approved(store) {
        Ok(approved) if approved.bytes != candidate.bytes => {
            Ok(list_loosenings(&loosenings(&approved.layer, &candidate.layer), out)?)
        }
        _ => Ok(()),
    }
}

/// Returns the targets of the `data.destroy` exceptions that name a client rather than a database.
fn excepted_clients(layer: &Layer) -> BTreeSet<String> {
    let exceptions = layer.seats().chain([""]).flat_map(|seat| layer.settings(seat).exceptions);
    exceptions
        .filter(|it| {
            it.rule == "data.destroy" && listed(DATABASE_CLIENTS, it.target.trim_end_matches(['*', ' ']))
        })
        .map(|it| it.target)
        .collect()
}

pub fn history(store: &Store, version: Option<usize>, out: &mut impl Write) -> anyhow::Result<()> {
    if let Some(version) = version {
        let text = String::from_utf8_lossy(&PolicyText::version(store, version)?.bytes).replace("\r\n", "\n");
        return Ok(write!(out, "{}", visible_lines(text.trim_start_matches('\u{feff}')))?);
    }
    let history = policies::history(store)?;
    if history.is_empty() {
        writeln!(out, "No policy has been approved.")?;
    }
    for (change, number) in history.iter().zip(1..) {
        let time = store::text::local_time(change.time);
        writeln!(
            out,
            "{STRONG}{number:3}{STRONG:#}  {time}  {FAINT}{:.12}{FAINT:#}  {}",
            change.hash,
            visible(&change.summary)
        )?;
    }
    Ok(())
}
