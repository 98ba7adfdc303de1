//! `shutgate rules`: the reference, made from the rules themselves.

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::bail;
use judge::sources;
use machine::Machine;
use model::Level;
use policy::config::{Layer, suggestion};
use policy::rules::{self, Rule, guards};
use policy::settings::{Mode, level_name};
use store::Store;
use store::text::visible_lines;

use crate::terminal::{FAINT, STRONG, label, wrapped};

const INTRODUCTION: &str = "\
# Rules

`shutgate rules --markdown` makes this page, and `shutgate rules CODE` prints one rule. A [policy](policy.md) can change
any level but `block`. The examples run as tests in a project with an edited `src/main.rs`, an untracked `notes/`, a stash,
an ignored `.env` and `data/dev.sqlite`, and a link `shared-link` to `~/Documents`.

A guard is off until its section of the policy turns it on, and then has the level shown. For their examples it is 12:00 UTC
on 2026-05-01, 3 GiB of disk is free, 20 is spent, the keeper has Telegram, and the project has passed its check as it is.
`SERVER/TOOL {input}` stands for a call to an MCP tool.
";

#[derive(clap::Args)]
pub struct Rules {
    /// A rule's code, such as work.discard, or a pattern such as 'work.*'
    code: Option<String>,
    /// Print the whole reference as a page
    #[arg(long, conflicts_with = "code")]
    markdown: bool,
}

impl Rules {
    pub fn run(self, store: &Store) -> anyhow::Result<ExitCode> {
        let out = &mut anstream::stdout();
        match self.code {
            Some(code) => describe(store, &code, out)?,
            None if self.markdown => page(out)?,
            None => list(out)?,
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn list(out: &mut impl Write) -> io::Result<()> {
    let width = rules::all().map(|rule| rule.code.len()).max().unwrap_or_default();
    for rule in rules::all() {
        let level = if section(rule).is_some() { Level::Off } else { rule.level(Mode::default()) };
        let style = if level == Level::Off { FAINT } else { label(level.verdict()).1 };
        let sentence = rule.summary.split_inclusive(". ").next().unwrap_or_default().trim_end();
        let lead =
            format!("{STRONG}{:width$}{STRONG:#}  {style}{:5}{style:#}  ", rule.code, level_name(level));
        writeln!(out, "{}", wrapped(&lead, sentence))?;
    }
    let closing = "These are the levels in mode balanced. `shutgate rules CODE` has more, and `shutgate policy show` has yours.";
    writeln!(out, "\n{}", wrapped("", closing))
}

fn describe(store: &Store, pattern: &str, out: &mut impl Write) -> anyhow::Result<()> {
    let is_meant = |code: &str| model::pattern::matches(pattern, code);
    let mut texts: Vec<String> = rules::all().filter(|rule| is_meant(rule.code)).map(in_words).collect();
    if texts.is_empty() {
        let machine = Machine::new(store, None, &crate::directory::absolute_directory(None)?);
        let layers = sources::load(store, machine.places().project.as_deref())?;
        for rule in
            layers.all().into_iter().flat_map(Layer::custom_rules).filter(|rule| is_meant(&rule.code()))
        {
            texts.push(format!(
                "{STRONG}{}{STRONG:#}\n{}",
                rule.code(),
                visible_lines(&toml::to_string(&rule)?)
            ));
        }
        texts.dedup();
    }
    if texts.is_empty() {
        let hint = suggestion(pattern, rules::all().map(|rule| rule.code));
        bail!("there is no rule `{pattern}`. {}", hint.as_deref().unwrap_or("`shutgate rules` lists them"));
    }
    Ok(write!(out, "{}", texts.join("\n"))?)
}

/// A policy that turns the rule on, where it is a guard.
fn section(rule: &Rule) -> Option<&'static str> {
    guards::find(rule.code).map(|guard| guard.policy)
}

fn unindented(text: &str) -> String {
    text.lines().map(str::trim).collect::<Vec<_>>().join("\n")
}

fn in_words(rule: &Rule) -> String {
    let levels = match rule.level(Mode::default()) {
        level if Mode::ALL.iter().all(|&mode| rule.level(mode) == level) => {
            format!("{} in every mode", level_name(level))
        }
        _ => Mode::ALL.map(|mode| format!("{} in {}", level_name(rule.level(mode)), mode.name())).join(", "),
    };
    let rows = [
        ("Level:", levels),
        ("On with:", unindented(section(rule).unwrap_or_default())),
        ("Instead:", rule.advice.into()),
        ("Stops:", unindented(rule.stops)),
        ("Passes:", unindented(rule.passes)),
    ];
    let rows = rows.iter().filter(|(_, text)| !text.is_empty());
    let rows: String =
        rows.map(|(name, text)| wrapped(&format!("  {FAINT}{name:8}{FAINT:#} "), text) + "\n").collect();
    format!("{STRONG}{}{STRONG:#}\n{}\n\n{rows}", rule.code, wrapped("  ", rule.summary))
}

fn page(out: &mut impl Write) -> io::Result<()> {
    writeln!(
        out,
        "{INTRODUCTION}\n| Rule | {} |\n|{}",
        Mode::ALL.map(Mode::name).join(" | "),
        " --- |".repeat(5)
    )?;
    for rule in rules::all() {
        let levels = Mode::ALL.map(|mode| level_name(rule.level(mode))).join(" | ");
        let kind = if section(rule).is_some() { " (guard)" } else { "" };
        writeln!(out, "| [`{}`](#{}){kind} | {levels} |", rule.code, rule.code.replace('.', ""))?;
    }
    for rule in rules::all() {
        let [stops, passes] = [rule.stops, rule.passes].map(unindented);
        writeln!(out, "\n## {}\n\n{}\n\nInstead: {}\n", rule.code, rule.summary, rule.advice)?;
        if let Some(section) = section(rule) {
            writeln!(out, "```toml\n{section}\n```\n")?;
        }
        writeln!(out, "```sh\n# Stopped\n{stops}\n\n# Passed\n{passes}\n```")?;
    }
    Ok(())
}
