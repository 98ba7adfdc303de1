//! What a custom rule can be about, and the patterns that name it.

use std::borrow::Cow;

use model::command_pattern::command_matches;
use model::pattern::matches;
use model::{Action, Discard, Effect, Fact, Target};
use world::World;

use crate::facts::Facts;
use crate::settings::paths::PathPattern;
use crate::settings::{Access, PatternKind};

pub(super) enum Subject<'a> {
    Command(&'a [String]),
    /// With `whole`, all that lies below the path may be touched too.
    Path {
        path: Cow<'a, str>,
        access: Access,
        whole: bool,
    },
    Tool(Cow<'a, str>),
}

impl<'a> Subject<'a> {
    /// Returns what the effects that are being judged are about, each with the index of its effect.
    pub fn all(facts: &Facts<'a>) -> Vec<(Self, Option<usize>)> {
        let mut subjects = Vec::new();
        if let Some(call) = facts.call.filter(|_| facts.index == 0) {
            subjects.push((Subject::Tool(call.tool.as_str().into()), None));
            for action in &call.actions {
                if let Action::Other { server: Some(server), name, .. } = action {
                    subjects.push((Subject::Tool(format!("{server}/{name}").into()), None));
                }
            }
        }
        for (index, record) in facts.effects.iter().enumerate().skip(facts.index) {
            let cause = Some(index);
            let (paths, access) = match &record.effect {
                Effect::Run { words, .. } => {
                    subjects.push((Subject::Command(words), cause));
                    continue;
                }
                Effect::Discard { repo: Some(repo), what: what @ Discard::Unversioned { paths, .. } } => {
                    let taken = match facts.cleaned(repo, what) {
                        Fact::Known(rows) => {
                            rows.iter().map(|(row, named)| row.part_at(named).into()).collect()
                        }
                        Fact::Unknown(_) => paths.clone(),
                    };
                    let deleted = |path: String| Subject::Path {
                        path: path.into(),
                        access: Access::Delete,
                        whole: true,
                    };
                    subjects.extend(taken.into_iter().map(|path| (deleted(path), cause)));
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
            let target = if let Effect::Read(target) = &record.effect {
                Some(target)
            } else {
                record.effect.changed()
            };
            let whole = access == Access::Delete || matches!(target, Some(Target::Unlisted { .. }));
            subjects
                .extend(paths.iter().map(|path| (Subject::Path { path: path.into(), access, whole }, cause)));
        }
        subjects
    }

    pub fn kind(&self) -> PatternKind {
        match self {
            Subject::Command(_) => PatternKind::Command,
            Subject::Path { .. } => PatternKind::Path,
            Subject::Tool(_) => PatternKind::Tool,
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
    pub fn new(kind: PatternKind, text: &'a str, world: &dyn World) -> Option<Self> {
        Some(match kind {
            PatternKind::Command => Pattern::Command(text),
            PatternKind::Path => Pattern::Path(PathPattern::new(text, world)?),
            PatternKind::Tool => Pattern::Tool(text),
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

    /// Like [`Self::covers`], but also for deleting a directory that holds what it names.
    pub fn touches(&self, subject: &Subject) -> bool {
        match (self, subject) {
            (Pattern::Path(paths), Subject::Path { path, whole: true, .. }) if paths.lies_in(path) => true,
            _ => self.covers(subject),
        }
    }
}
