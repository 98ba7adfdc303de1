//! What a custom rule can be about, and the patterns that name it.

use std::borrow::Cow;

use effects::{Action, Discard, Effect};
use shell::pattern::matches;
use shell::syntax::Span;
use world::World;

use crate::config::Access;
use crate::config::pattern::{PathPattern, command_matches};
use crate::facts::Facts;

/// Each is the letter that stands before such a pattern in a compiled rule.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::config) enum Kind {
    Command = b'c' as isize,
    Path = b'p' as isize,
    Tool = b't' as isize,
}

impl Kind {
    pub const ALL: [Self; 3] = [Self::Command, Self::Path, Self::Tool];

    pub fn letter(self) -> char {
        char::from(self as u8)
    }
}

pub(super) enum Subject<'a> {
    Command(&'a [String]),
    Path { path: Cow<'a, str>, access: Access },
    Tool(Cow<'a, str>),
}

impl<'a> Subject<'a> {
    pub fn all(facts: &Facts<'a>) -> Vec<(Self, Option<Span>)> {
        let Facts { call, effects, .. } = *facts;
        let mut subjects = vec![(Subject::Tool(call.tool.as_str().into()), None)];
        for action in &call.actions {
            if let Action::Other { server: Some(server), name, .. } = action {
                subjects.push((Subject::Tool(format!("{server}/{name}").into()), None));
            }
        }
        for caused in effects {
            let span = Some(caused.span).filter(|span| span.end > span.start);
            let (paths, access) = match &caused.effect {
                Effect::Run { words, .. } => {
                    subjects.push((Subject::Command(words), span));
                    continue;
                }
                // Where git cannot say what would go, a built-in rule asks.
                Effect::Discard { repo: Some(repo), what: what @ Discard::Unversioned { .. } } => {
                    let rows = facts.cleaned(repo, what).unwrap_or_default();
                    let deleted = |path: String| Subject::Path { path: path.into(), access: Access::Delete };
                    subjects
                        .extend(rows.iter().map(|(row, named)| (deleted(row.part_at(named).into()), span)));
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
            subjects.extend(paths.iter().map(|path| (Subject::Path { path: path.into(), access }, span)));
        }
        subjects
    }

    pub fn kind(&self) -> Kind {
        match self {
            Subject::Command(_) => Kind::Command,
            Subject::Path { .. } => Kind::Path,
            Subject::Tool(_) => Kind::Tool,
        }
    }
}

pub(super) enum Pattern<'a> {
    Command(&'a str),
    Path(PathPattern<'a>),
    Tool(&'a str),
}

impl<'a> Pattern<'a> {
    /// `None` for a relative path outside a project.
    pub fn new(kind: Kind, text: &'a str, world: &dyn World) -> Option<Self> {
        Some(match kind {
            Kind::Command => Pattern::Command(text),
            Kind::Path => Pattern::Path(PathPattern::new(text, world)?),
            Kind::Tool => Pattern::Tool(text),
        })
    }

    pub fn covers(&self, subject: &Subject) -> bool {
        match (self, subject) {
            (Pattern::Command(pattern), Subject::Command(words)) => command_matches(pattern, words),
            (Pattern::Path(paths), Subject::Path { path, .. }) => paths.covers(path),
            (Pattern::Tool(pattern), Subject::Tool(name)) => matches(pattern, name),
            _ => false,
        }
    }

    /// Like [`Self::covers`], but also for deleting a folder that holds what it names.
    pub fn touches(&self, subject: &Subject) -> bool {
        match (self, subject) {
            (Pattern::Path(paths), Subject::Path { path, access: Access::Delete }) if paths.lies_in(path) => {
                true
            }
            _ => self.covers(subject),
        }
    }
}
