//! A search, and the paths that it finds on the disk.

use std::rc::Rc;

use shell::pattern;
use shell::value::{self, UNKNOWN};
use world::{Kind, path};

use crate::analyzer::{Analyzer, Follow};
use crate::{folders, secrets};

/// A search that has to look at more names than this could yield anything below its roots.
const MOST_NAMES: usize = 50_000;

pub struct Search {
    pub(super) cwd: Rc<str>,
    pub(super) roots: Vec<String>,
    pub(super) expression: Test,
    pub(super) depths: (usize, usize),
    pub(super) follow_links: bool,
}

pub(super) enum Test {
    Name {
        glob: String,
        fold: bool,
    },
    Path {
        glob: String,
        fold: bool,
    },
    NameRegex(regex_lite::Regex),
    Kind(Kind),
    Empty,
    /// Age, size, owner and the like.
    Unknown,
    Prune,
    /// The numbered action gets the path. A `certain` one is always true.
    Action {
        number: usize,
        certain: bool,
    },
    Not(Box<Test>),
    All(Vec<Test>),
    Any(Vec<Test>),
}

/// Ordered so that `and` is the least and `or` the greatest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Truth {
    No,
    Maybe,
    Yes,
}

struct Visit<'v> {
    shown: &'v str,
    kind: Kind,
    empty: &'v dyn Fn() -> bool,
    wanted: usize,
    hit: bool,
    pruned: bool,
}

impl Test {
    fn holds(&self, visit: &mut Visit, reached: Truth) -> Truth {
        let sure = |holds: bool| if holds { Truth::Yes } else { Truth::No };
        let fits = |glob: &str, text: &str, fold: bool| match (value::is_known(glob), fold) {
            (false, _) => Truth::Maybe.min(sure(pattern::matches(glob, text))),
            (true, false) => sure(pattern::matches(glob, text)),
            (true, true) => sure(pattern::matches(&glob.to_lowercase(), &text.to_lowercase())),
        };
        match self {
            Test::Name { glob, fold } => fits(glob, path::name(visit.shown), *fold),
            Test::Path { glob, fold } => fits(glob, visit.shown, *fold),
            Test::NameRegex(regex) => sure(regex.is_match(path::name(visit.shown))),
            Test::Kind(kind) => sure(*kind == visit.kind),
            Test::Empty => sure((visit.empty)()),
            Test::Unknown => Truth::Maybe,
            Test::Prune => {
                visit.pruned |= reached == Truth::Yes;
                Truth::Yes
            }
            Test::Action { number, certain } => {
                visit.hit |= *number == visit.wanted;
                if *certain { Truth::Yes } else { Truth::Maybe }
            }
            Test::Not(test) => test.holds(visit, reached).opposite(),
            Test::All(tests) => tests.iter().fold(Truth::Yes, |so_far, test| match so_far {
                Truth::No => so_far,
                _ => so_far.min(test.holds(visit, reached.min(so_far))),
            }),
            Test::Any(tests) => tests.iter().fold(Truth::No, |so_far, test| match so_far {
                Truth::Yes => so_far,
                _ => so_far.max(test.holds(visit, reached.min(so_far.opposite()))),
            }),
        }
    }

    fn any(&self, wanted: &dyn Fn(&Test) -> bool) -> bool {
        match self {
            Test::Not(test) => test.any(wanted),
            Test::All(tests) | Test::Any(tests) => tests.iter().any(|test| test.any(wanted)),
            test => wanted(test),
        }
    }
}

impl Truth {
    fn opposite(self) -> Self {
        match self {
            Truth::No => Truth::Yes,
            Truth::Maybe => Truth::Maybe,
            Truth::Yes => Truth::No,
        }
    }
}

impl Search {
    /// Whether it is after secrets or settings, so that merely reading its results matters.
    pub fn is_pointed(&self) -> bool {
        let telling = |test: &Test| match test {
            Test::Name { glob, .. } => {
                secrets::is_secret_file(&glob.replace('*', ""))
                    || glob.contains("settings")
                    || glob.contains("credentials")
            }
            _ => false,
        };
        self.expression.any(&telling)
            || self.roots.iter().any(|root| path::name(root).starts_with('.') && path::name(root).len() > 2)
    }

    /// Whether it picks by name or kind, rather than taking whatever is there.
    pub(super) fn is_narrow(&self) -> bool {
        let narrows =
            |test: &Test| !matches!(test, Test::Unknown | Test::Action { .. } | Test::Kind(Kind::File));
        self.expression.any(&narrows)
    }

    /// The paths that the numbered action may get.
    pub fn paths(&self, analyzer: &mut Analyzer, action: usize) -> Vec<String> {
        let paths = |analyzer: &mut Analyzer| {
            let mut roots: Vec<String> = self.roots.iter().flat_map(|root| analyzer.spread(root)).collect();
            roots.extend(roots.is_empty().then(|| ".".into()));
            let found = |root: &String| {
                self.below(analyzer, root, action)
                    .unwrap_or_else(|| vec![path::join(root, &UNKNOWN.to_string())])
            };
            roots.iter().flat_map(found).collect()
        };
        let cwd = std::mem::replace(&mut analyzer.site.cwd, self.cwd.clone());
        let found = paths(analyzer);
        analyzer.site.cwd = cwd;
        found
    }

    fn below(&self, analyzer: &Analyzer, root: &str, wanted: usize) -> Option<Vec<String>> {
        let follow = if self.follow_links { Follow::Link } else { Follow::No };
        let start = analyzer.local(root, follow)?;
        let Some(entry) = analyzer.entry(&start).ok()? else { return Some(Vec::new()) };
        let (mut found, mut seen) = (Vec::new(), 0);
        let mut pending = vec![(root.to_owned(), start, entry.kind, 0)];
        while let Some((shown, mut real, mut kind, depth)) = pending.pop() {
            if kind == Kind::Link && self.follow_links && depth < 16 {
                real = analyzer.local(&real, Follow::Link)?;
                kind = analyzer.kind(&real).unwrap_or(kind);
            }
            let empty = || match kind {
                Kind::Folder => analyzer.children(&real).is_ok_and(|children| children.is_empty()),
                _ => matches!(analyzer.entry(&real), Ok(Some(entry)) if entry.size == 0),
            };
            let mut visit = Visit { shown: &shown, kind, empty: &empty, wanted, hit: false, pruned: false };
            if depth >= self.depths.0 {
                self.expression.holds(&mut visit, Truth::Yes);
            }
            let (hit, name) = (visit.hit, path::name(&real));
            // Nothing that is found in a tool's own folders can be anyone's loss.
            let barren = depth > 0
                && (folders::is_generated(name) || name == "target" || real.ends_with("/.git/objects"));
            if kind == Kind::Folder && !visit.pruned && !barren && depth < self.depths.1 {
                let children = analyzer.children(&real).ok()?;
                seen += children.len();
                let below = |(name, kind): (String, Kind)| {
                    (path::join(&shown, &name), path::join(&real, &name), kind, depth + 1)
                };
                pending.extend(children.into_iter().rev().map(below));
            }
            if seen > MOST_NAMES {
                return None;
            }
            found.extend(hit.then_some(shown));
        }
        Some(found)
    }
}
