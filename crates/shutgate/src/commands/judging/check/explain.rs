//! A verdict in words: what caused it, by which rule, on what facts, and what to do instead.

use std::collections::HashSet;

use anstyle::Style;
use model::{Decision, Finding, Level, Span, Verdict};
use policy::rules;
use policy::settings::level_name;
use store::text::{visible, visible_lines};

use crate::terminal::{FAINT, STRONG, label, wrapped};

const MAX_FINDINGS: usize = 10;
const MAX_ITEMS: usize = 12;
/// How much of a long line is shown before a span, and of the span itself.
const CONTEXT: usize = 30;
const MAX_SPAN: usize = 70;

/// What lies behind a decision.
#[derive(Default, serde::Serialize)]
pub struct Grounds {
    pub effects: Vec<String>,
    pub facts: Vec<String>,
}

pub fn in_words(command: &str, decision: &Decision, grounds: &Grounds) -> String {
    let (name, style) = label(decision.verdict());
    let meaning = match decision.verdict() {
        Verdict::Pass => "it would run",
        Verdict::Auth => "a person would have to approve it",
        Verdict::Block => "it would be refused",
    };
    let mut text = format!("{style}{name}{style:#}  {meaning}\n");
    for finding in decision.findings.iter().take(MAX_FINDINGS) {
        text += &one_finding(command, finding);
    }
    if decision.findings.len() > MAX_FINDINGS {
        text += &format!("\n  and {} more, which --json lists\n", decision.findings.len() - MAX_FINDINGS);
    }
    text + &list("Effects", &grounds.effects) + &list("Facts", &grounds.facts)
}

fn one_finding(command: &str, finding: &Finding) -> String {
    let style = label(finding.level.verdict()).1;
    let mut text =
        format!("\n{}", finding.span.and_then(|span| underlined(command, span, style)).unwrap_or_default());
    let level =
        if finding.level < Level::Auth { format!(" ({})", level_name(finding.level)) } else { String::new() };
    let heading = format!("{STRONG}[{}]{STRONG:#}{level} {}", finding.rule, visible_lines(&finding.message));
    text += &(wrapped("  ", &heading) + "\n");
    let rule = rules::find(finding.rule.as_str()).map_or("", |rule| rule.summary);
    for (name, value) in [("Rule:", rule), ("Target:", &finding.target), ("Instead:", &finding.advice)] {
        if !value.is_empty() {
            text += &(wrapped(&format!("  {FAINT}{name:8}{FAINT:#} "), &visible_lines(value)) + "\n");
        }
    }
    text
}

/// Returns the line on which `span` starts, and marks below the span.
fn underlined(command: &str, span: Span, style: Style) -> Option<String> {
    let before = visible(command.get(..span.start)?.rsplit('\n').next()?);
    let marked = command.get(span.start..span.end)?.lines().next()?;
    let after = visible(command.get(span.start + marked.len()..)?.split('\n').next()?);
    let before: String = cut(&before.chars().rev().collect::<String>(), CONTEXT).chars().rev().collect();
    let marked = cut(&visible(marked), MAX_SPAN);
    let (gap, marks) = (" ".repeat(before.chars().count()), "^".repeat(marked.chars().count()));
    Some(format!("  {before}{marked}{}\n  {gap}{style}{marks}{style:#}\n", cut(&after, CONTEXT)))
}

fn cut(text: &str, most: usize) -> String {
    text.char_indices().nth(most).map_or_else(|| text.into(), |(end, _)| format!("{}…", &text[..end]))
}

fn list(title: &str, items: &[String]) -> String {
    if items.is_empty() {
        return String::new();
    }
    let lines: String =
        items.iter().take(MAX_ITEMS).map(|item| wrapped("  ", &cut(&visible(item), 200)) + "\n").collect();
    let more = items
        .get(MAX_ITEMS..)
        .filter(|more| !more.is_empty())
        .map(|more| format!("  and {} more\n", more.len()));
    format!("\n{STRONG}{title}{STRONG:#}\n{lines}{}", more.unwrap_or_default())
}

impl Grounds {
    pub fn new(effects: &[model::EffectRecord], facts: Vec<String>) -> Self {
        let mut seen = HashSet::new();
        let effects =
            effects.iter().map(super::describe::record).filter(|effect| seen.insert(effect.clone()));
        Self { effects: effects.collect(), facts }
    }
}
