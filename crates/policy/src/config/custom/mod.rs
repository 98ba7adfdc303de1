//! Users' own rules.

mod index;
mod subject;

use std::collections::BTreeSet;
use std::rc::Rc;

use shell::syntax::Span;
use world::World;

use self::index::Index;
use self::subject::{Kind, Pattern, Subject};
use super::{Access, CustomRule};
use crate::facts::Facts;
use crate::{Finding, Release};

pub const PREFIX: &str = "custom.";

/// One line for each rule: its patterns, each after a letter for its kind, and then the rule as JSON,
/// with tabs between. Only a rule whose pattern matches is parsed, so hundreds cost next to nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct CustomRules(Option<Rc<String>>);

impl CustomRules {
    pub fn new(rules: &[CustomRule]) -> Self {
        let line = |rule: &CustomRule| {
            let patterns: String =
                rule.patterns().map(|(kind, pattern)| format!("{}{pattern}\t", kind.letter())).collect();
            let rule = CustomRule { stops: Vec::new(), passes: Vec::new(), ..rule.clone() };
            format!("{patterns}{}\n", serde_json::json!(rule))
        };
        Self::from_lines(rules.iter().map(line).collect())
    }

    pub fn from_lines(lines: String) -> Self {
        Self((!lines.is_empty()).then(|| Rc::new(lines)))
    }

    pub fn lines(&self) -> &str {
        self.0.as_ref().map_or("", |lines| lines)
    }

    pub fn all(&self) -> impl Iterator<Item = CustomRule> {
        self.lines().lines().filter_map(parse)
    }

    pub fn find(&self, code: &str) -> Option<CustomRule> {
        let name = code.strip_prefix(PREFIX)?;
        let field = format!("\"{name}\"");
        self.lines()
            .lines()
            .filter(|line| line.contains(&field))
            .filter_map(parse)
            .find(|rule| rule.name == name)
    }
}

/// One layer's rules, as they hold in one world.
#[derive(Clone, Debug)]
pub(super) struct Placed {
    pub rules: CustomRules,
    index: Index,
}

impl Placed {
    pub fn new(rules: CustomRules) -> Self {
        Self { rules, index: Index::default() }
    }

    pub fn findings(&self, facts: &Facts) -> Vec<Finding> {
        if self.rules.0.is_none() {
            return Vec::new();
        }
        let (subjects, world) = (Subject::all(facts), facts.world);
        let mut places = BTreeSet::new();
        subjects.iter().for_each(|(subject, _)| self.index.look_up(&self.rules, subject, world, &mut places));
        let mut findings = Vec::new();
        for line in places.into_iter().filter_map(|place| self.rules.lines().get(place..)?.lines().next()) {
            let patterns: Vec<Pattern> =
                patterns_in(line).filter_map(|(kind, text)| Pattern::new(kind, text, world)).collect();
            let mut touched = subjects
                .iter()
                .filter(|(subject, _)| patterns.iter().any(|it| it.touches(subject)))
                .peekable();
            if let Some(rule) = touched.peek().and_then(|_| parse(line)) {
                let stopped = touched.filter(|(subject, _)| !rule.lets_be(subject, world));
                findings.extend(stopped.map(|(subject, span)| rule.finding(subject, *span)));
            }
        }
        findings.dedup();
        findings
    }
}

fn parse(line: &str) -> Option<CustomRule> {
    serde_json::from_str(line.rsplit('\t').next()?).ok()
}

fn patterns_in(line: &str) -> impl Iterator<Item = (Kind, &str)> {
    let mut rest = line;
    std::iter::from_fn(move || {
        let first = rest.chars().next()?;
        let kind = Kind::ALL.into_iter().find(|kind| kind.letter() == first)?;
        let (field, after) = rest.split_at(memchr::memchr(b'\t', rest.as_bytes())?);
        rest = &after[1..];
        Some((kind, &field[1..]))
    })
}

impl CustomRule {
    pub fn code(&self) -> String {
        [PREFIX, &self.name].concat()
    }

    pub(super) fn patterns(&self) -> impl Iterator<Item = (Kind, &String)> {
        let kinds = Kind::ALL.into_iter().zip([&self.commands, &self.paths, &self.tools]);
        kinds.flat_map(|(kind, patterns)| patterns.iter().map(move |pattern| (kind, pattern)))
    }

    pub(super) fn accesses(&self) -> &[Access] {
        if self.on.is_empty() { &[Access::Write, Access::Delete] } else { &self.on }
    }

    /// Deleting a folder is not excused by something in it that may be deleted.
    fn lets_be(&self, subject: &Subject, world: &dyn World) -> bool {
        let mut excuses = self.unless.iter().filter_map(|text| Pattern::new(subject.kind(), text, world));
        matches!(subject, Subject::Path { access, .. } if !self.accesses().contains(access))
            || excuses.any(|excuse| excuse.covers(subject))
    }

    fn finding(&self, subject: &Subject, span: Option<Span>) -> Finding {
        let (doing, target) = match subject {
            Subject::Command(words) => ("running", words.join(" ")),
            Subject::Path { path, access } => {
                (["reading", "writing", "deleting"][*access as usize], path.to_string())
            }
            Subject::Tool(name) => ("calling", name.to_string()),
        };
        let target = shell::value::display(&target).into_owned();
        Finding {
            code: self.code(),
            level: self.level.into(),
            message: format!("{} ({doing} {target:.200})", self.reason),
            advice: self.instead.clone(),
            target,
            losses: Vec::new(),
            span,
            release: Release::Person,
        }
    }
}
