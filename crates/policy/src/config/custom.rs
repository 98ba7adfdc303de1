//! Users' own rules.

use std::rc::Rc;

use effects::{Action, Caused, Discard, Effect, ToolCall};
use shell::pattern::matches;
use shell::syntax::Span;
use world::World;

use super::pattern::{PathPattern, command_matches};
use super::{Access, CustomRule};
use crate::{Finding, Release};

pub const PREFIX: &str = "custom.";

/// One line for each rule: its patterns, each after a letter for its kind, and then the rule as JSON,
/// with tabs between. Only a rule whose pattern matches is parsed, so hundreds cost next to nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct CustomRules(Option<Rc<String>>);

/// What a custom rule can be about.
enum Subject<'a> {
    Command(&'a [String]),
    Path { path: &'a str, access: Access },
    Tool(String),
}

const COMMAND: &str = "c";
const PATH: &str = "p";
const TOOL: &str = "t";

impl CustomRules {
    pub fn new(rules: &[CustomRule]) -> Self {
        let line = |rule: &CustomRule| {
            let patterns: String =
                rule.patterns().map(|(kind, pattern)| format!("{kind}{pattern}\t")).collect();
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

    pub fn findings(&self, call: &ToolCall, effects: &[Caused], world: &dyn World) -> Vec<Finding> {
        if self.0.is_none() {
            return Vec::new();
        }
        let subjects = subjects(call, effects);
        let mut findings = Vec::new();
        for line in self.lines().lines() {
            let mut patterns = line
                .split('\t')
                .take_while(|field| !field.starts_with('{'))
                .filter_map(|field| field.split_at_checked(1));
            let is_touched = |(kind, pattern)| {
                subjects.iter().any(|(subject, _)| subject.kind() == kind && subject.matches(pattern, world))
            };
            if let Some(rule) = patterns.any(is_touched).then(|| parse(line)).flatten() {
                let stopped = subjects.iter().filter(|(subject, _)| rule.fires_on(subject, world));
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

fn subjects<'a>(call: &ToolCall, effects: &'a [Caused]) -> Vec<(Subject<'a>, Option<Span>)> {
    let mut subjects = vec![(Subject::Tool(call.tool.clone()), None)];
    for action in &call.actions {
        if let Action::Other { server: Some(server), name, .. } = action {
            subjects.push((Subject::Tool(format!("{server}/{name}")), None));
        }
    }
    for caused in effects {
        let span = Some(caused.span).filter(|span| span.end > span.start);
        let (paths, access) = match &caused.effect {
            Effect::Run { words, .. } => {
                subjects.push((Subject::Command(words), span));
                continue;
            }
            Effect::Read(target) => (target.paths(), Access::Read),
            Effect::Write { target, .. } | Effect::ChangeMode { target, .. } => {
                (target.paths(), Access::Write)
            }
            Effect::Delete { target, .. } | Effect::Empty(target) | Effect::Move(target) => {
                (target.paths(), Access::Delete)
            }
            Effect::Discard { what: Discard::Tracked { paths }, .. } => (&paths[..], Access::Delete),
            Effect::Discard { what: Discard::Edits { paths, .. }, .. } => (&paths[..], Access::Write),
            _ => continue,
        };
        subjects.extend(paths.iter().map(|path| (Subject::Path { path, access }, span)));
    }
    subjects
}

impl Subject<'_> {
    fn kind(&self) -> &'static str {
        match self {
            Subject::Command(_) => COMMAND,
            Subject::Path { .. } => PATH,
            Subject::Tool(_) => TOOL,
        }
    }

    fn matches(&self, pattern: &str, world: &dyn World) -> bool {
        match self {
            Subject::Command(words) => command_matches(pattern, words),
            Subject::Path { path, access } => PathPattern::new(pattern, world)
                .is_some_and(|paths| paths.covers(path) || *access == Access::Delete && paths.lies_in(path)),
            Subject::Tool(name) => matches(pattern, name),
        }
    }

    /// Deleting a folder is not excused by something in it that may be deleted.
    fn is_excused_by(&self, pattern: &str, world: &dyn World) -> bool {
        match self {
            Subject::Path { path, .. } => {
                PathPattern::new(pattern, world).is_some_and(|paths| paths.covers(path))
            }
            _ => self.matches(pattern, world),
        }
    }
}

impl CustomRule {
    pub fn code(&self) -> String {
        [PREFIX, &self.name].concat()
    }

    pub(super) fn patterns(&self) -> impl Iterator<Item = (&'static str, &String)> {
        let kinds = [(COMMAND, &self.commands), (PATH, &self.paths), (TOOL, &self.tools)];
        kinds.into_iter().flat_map(|(kind, patterns)| patterns.iter().map(move |pattern| (kind, pattern)))
    }

    pub(super) fn accesses(&self) -> &[Access] {
        if self.on.is_empty() { &[Access::Write, Access::Delete] } else { &self.on }
    }

    fn fires_on(&self, subject: &Subject, world: &dyn World) -> bool {
        !matches!(subject, Subject::Path { access, .. } if !self.accesses().contains(access))
            && self
                .patterns()
                .any(|(kind, pattern)| kind == subject.kind() && subject.matches(pattern, world))
            && !self.unless.iter().any(|pattern| subject.is_excused_by(pattern, world))
    }

    fn finding(&self, subject: &Subject, span: Option<Span>) -> Finding {
        let (doing, target) = match subject {
            Subject::Command(words) => ("running", words.join(" ")),
            Subject::Path { path, access } => {
                (["reading", "writing", "deleting"][*access as usize], (*path).into())
            }
            Subject::Tool(name) => ("calling", name.clone()),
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
