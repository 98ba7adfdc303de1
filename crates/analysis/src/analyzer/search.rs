//! The expression of a `find` or an `fd`, and whether it picks a path.

use std::rc::Rc;

use model::{Fact, path, pattern, secrets, value};
use world::Kind;

pub struct Search {
    pub cwd: Rc<str>,
    pub roots: Vec<String>,
    pub expression: Test,
    pub depths: (usize, usize),
    pub follow_links: bool,
}

#[derive(Clone)]
pub enum Test {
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
    empty: &'v dyn Fn() -> Fact<bool>,
    wanted: usize,
    picked: Picked,
}

/// What a search does with one path.
#[derive(Default)]
pub(super) struct Picked {
    /// The action may get it.
    pub hit: bool,
    /// The search certainly does not go below it.
    pub pruned: bool,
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
            Test::Empty => match (visit.empty)() {
                Fact::Known(empty) => sure(empty),
                Fact::Unknown(_) => Truth::Maybe,
            },
            Test::Unknown => Truth::Maybe,
            Test::Prune => {
                visit.picked.pruned |= reached == Truth::Yes;
                Truth::Yes
            }
            Test::Action { number, certain } => {
                visit.picked.hit |= *number == visit.wanted;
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
    /// Returns whether it is after secrets or settings, so that merely reading its results matters.
    pub fn is_pointed(&self) -> bool {
        let telling = |test: &Test| match test {
            Test::NameRegex(regex) => regex.is_match(".env"),
            Test::Name { glob, .. } | Test::Path { glob, .. } => {
                secrets::is_secret_file(&glob.replace('*', ""))
                    || glob.contains("settings")
                    || glob.contains("credentials")
            }
            _ => false,
        };
        self.expression.any(&telling)
            || self.roots.iter().any(|root| path::name(root).starts_with('.') && path::name(root).len() > 2)
    }

    /// Returns whether it picks by name or kind, rather than taking whatever is there.
    pub fn is_narrow(&self) -> bool {
        let narrows = |test: &Test| match test {
            Test::Name { glob, .. } | Test::Path { glob, .. } => glob.chars().any(|c| c != '*'),
            test => !matches!(test, Test::Unknown | Test::Action { .. } | Test::Kind(Kind::File)),
        };
        self.expression.any(&narrows)
    }

    /// Returns the text that every name it picks ends in, such as `.pyc`. It may be empty.
    pub(super) fn ending(&self) -> &str {
        let mut test = &self.expression;
        loop {
            test = match test {
                Test::Any(choices) if let [only] = &choices[..] => only,
                // A test counts only if it stands before the action.
                Test::All(tests) => {
                    let mut before = tests.iter().take_while(|test| !matches!(test, Test::Action { .. }));
                    match before.find(|test| matches!(test, Test::Name { .. } | Test::Any(_))) {
                        Some(test) => test,
                        None => return "",
                    }
                }
                Test::Name { glob, .. } => {
                    return glob.strip_prefix('*').filter(|end| pattern::is_literal(end)).unwrap_or("");
                }
                _ => return "",
            };
        }
    }

    /// Evaluates the expression for one path, as far as the numbered action is concerned.
    pub(super) fn visit(
        &self,
        shown: &str,
        kind: Kind,
        empty: &dyn Fn() -> Fact<bool>,
        action: usize,
    ) -> Picked {
        let mut visit = Visit { shown, kind, empty, wanted: action, picked: Picked::default() };
        self.expression.holds(&mut visit, Truth::Yes);
        visit.picked
    }
}
