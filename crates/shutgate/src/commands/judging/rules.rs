//! `shutgate rules`: the reference, made from the rules themselves.

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::bail;
use gate::judge::sources;
use gate::machine::Machine;
use policy::config::{Layer, Mode, level_name, suggestion};
use policy::rules::{RULES, Rule};
use store::Store;
use store::text::visible_lines;
use world::World;

use crate::terminal::{FAINT, STRONG, label};

const INTRODUCTION: &str = "\
# Rules

`shutgate rules --markdown` makes this page, and `shutgate rules CODE` prints one rule. A [policy](policy.md) can change
any level but `block`. The examples run as tests in a project with an edited `src/main.rs`, an untracked `notes/`, a stash,
an ignored `.env` and `data/dev.sqlite`, and a link `shared-link` to `~/Documents`.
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
    let width = RULES.iter().map(|rule| rule.code.len()).max().unwrap_or_default();
    for rule in RULES {
        let level = rule.level(Mode::default());
        let style = if level == policy::Level::Off { FAINT } else { label(level.verdict()).1 };
        let sentence = rule.summary.split_inclusive(". ").next().unwrap_or_default().trim_end();
        writeln!(
            out,
            "{STRONG}{:width$}{STRONG:#}  {style}{:5}{style:#}  {sentence}",
            rule.code,
            level_name(level)
        )?;
    }
    writeln!(
        out,
        "\nThese are the levels in mode balanced. `shutgate rules CODE` has more, and `shutgate policy show` has yours."
    )
}

fn describe(store: &Store, pattern: &str, out: &mut impl Write) -> anyhow::Result<()> {
    let is_meant = |code: &str| shell::pattern::matches(pattern, code);
    let mut texts: Vec<String> =
        RULES.iter().filter(|rule| is_meant(rule.code)).map(|rule| in_words(rule)).collect();
    if texts.is_empty() {
        let machine = Machine::new(store, None, &super::absolute_folder(None)?);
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
        let hint = suggestion(pattern, RULES.iter().map(|rule| rule.code));
        bail!("there is no rule `{pattern}`. {}", hint.as_deref().unwrap_or("`shutgate rules` lists them"));
    }
    Ok(write!(out, "{}", texts.join("\n"))?)
}

fn in_words(rule: &Rule) -> String {
    let levels =
        Mode::ALL.map(|mode| format!("{} in {}", level_name(rule.level(mode)), mode.name())).join(", ");
    let lines = |examples: &str| examples.lines().map(str::trim).collect::<Vec<_>>().join("\n           ");
    let rows = [
        ("Level:", levels),
        ("Instead:", rule.advice.into()),
        ("Stops:", lines(rule.stops)),
        ("Passes:", lines(rule.passes)),
    ];
    let rows = rows.map(|(name, text)| format!("  {FAINT}{name:8}{FAINT:#} {text}\n")).concat();
    format!("{STRONG}{}{STRONG:#}\n  {}\n\n{rows}", rule.code, rule.summary)
}

fn page(out: &mut impl Write) -> io::Result<()> {
    writeln!(
        out,
        "{INTRODUCTION}\n| Rule | {} |\n|{}",
        Mode::ALL.map(Mode::name).join(" | "),
        " --- |".repeat(5)
    )?;
    for rule in RULES {
        let levels = Mode::ALL.map(|mode| level_name(rule.level(mode))).join(" | ");
        writeln!(out, "| [`{}`](#{}) | {levels} |", rule.code, rule.code.replace('.', ""))?;
    }
    for rule in RULES {
        let [stops, passes] = [rule.stops, rule.passes]
            .map(|examples| examples.lines().map(str::trim).collect::<Vec<_>>().join("\n"));
        writeln!(out, "\n## {}\n\n{}\n\nInstead: {}\n", rule.code, rule.summary, rule.advice)?;
        writeln!(out, "```sh\n# Stopped\n{stops}\n\n# Passed\n{passes}\n```")?;
    }
    Ok(())
}
