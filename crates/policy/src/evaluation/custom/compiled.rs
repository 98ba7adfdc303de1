//! Custom rules in a form that is quick to load.

use std::rc::Rc;

use crate::settings::{CustomRule, PatternKind};

/// One line for each rule: its patterns, each after a letter for its kind, and then the rule as JSON,
/// with tabs between. Only a rule whose pattern matches is parsed, so hundreds cost next to nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CustomRules(Option<Rc<String>>);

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
        let name = code.strip_prefix(CustomRule::PREFIX)?;
        let field = format!("\"{name}\"");
        self.lines()
            .lines()
            .filter(|line| line.contains(&field))
            .filter_map(parse)
            .find(|rule| rule.name == name)
    }
}

pub fn parse(line: &str) -> Option<CustomRule> {
    serde_json::from_str(line.rsplit('\t').next()?).ok()
}

pub fn patterns_in(line: &str) -> impl Iterator<Item = (PatternKind, &str)> {
    let mut rest = line;
    std::iter::from_fn(move || {
        let first = rest.chars().next()?;
        let kind = PatternKind::ALL.into_iter().find(|kind| kind.letter() == first)?;
        let (field, after) = rest.split_at(memchr::memchr(b'\t', rest.as_bytes())?);
        rest = &after[1..];
        Some((kind, &field[1..]))
    })
}
