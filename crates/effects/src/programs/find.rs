//! `find` and `fd`. A search is run against the disk only when something harmful needs its results.

use std::rc::Rc;

use regex_lite::RegexBuilder;
use shell::pattern;
use shell::value::{self, UNKNOWN};
use world::{Kind, path};

use super::Call;
use crate::analyzer::{Analyzer, Follow, Origin};
use crate::effect::Effect;
use crate::options::listed;
use crate::{folders, secrets};

/// A search that has to look at more names than this could yield anything below its roots.
const MOST_NAMES: usize = 50_000;
const DEEPEST_EXPRESSION: usize = 64;

pub struct Search {
    cwd: Rc<str>,
    roots: Vec<String>,
    expression: Test,
    depths: (usize, usize),
    follow_links: bool,
}

enum Test {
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
    fn is_narrow(&self) -> bool {
        let narrows =
            |test: &Test| !matches!(test, Test::Unknown | Test::Action { .. } | Test::Kind(Kind::File));
        self.expression.any(&narrows)
    }

    /// The paths that the numbered action may get.
    pub fn paths(&self, analyzer: &mut Analyzer, action: usize) -> Vec<String> {
        let paths = |analyzer: &mut Analyzer| {
            let roots: Vec<String> = self.roots.iter().flat_map(|root| analyzer.spread(root)).collect();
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

enum Action<'w> {
    Print,
    Delete,
    Run(&'w [String]),
    WriteTo(&'w str),
}

/// Reads `find`'s expression.
struct Reader<'w> {
    rest: &'w [String],
    actions: Vec<Action<'w>>,
    depths: (usize, usize),
}

impl<'w> Reader<'w> {
    fn take(&mut self) -> Option<&'w str> {
        self.rest.split_off_first().map(String::as_str)
    }

    fn alternatives(&mut self, depth: usize) -> Test {
        let mut choices = vec![Vec::new()];
        while let Some(word) = self.take().filter(|word| *word != ")") {
            match (word, choices.last_mut()) {
                ("-o" | "-or" | ",", _) | (_, None) => choices.push(Vec::new()),
                ("-a" | "-and", _) => {}
                (word, Some(tests)) => tests.push(self.test(word, depth)),
            }
        }
        Test::Any(choices.into_iter().map(Test::All).collect())
    }

    fn test(&mut self, word: &str, depth: usize) -> Test {
        let fold = word.starts_with("-i");
        match word {
            _ if depth > DEEPEST_EXPRESSION && listed("( ! -not", word) => Test::Unknown,
            "(" => self.alternatives(depth + 1),
            "!" | "-not" => {
                Test::Not(Box::new(self.take().map_or(Test::Unknown, |word| self.test(word, depth + 1))))
            }
            "-name" | "-iname" => Test::Name { glob: self.take().unwrap_or("*").into(), fold },
            "-path" | "-ipath" | "-wholename" => Test::Path { glob: self.take().unwrap_or("*").into(), fold },
            "-type" => kind_test(self.take()),
            "-empty" => Test::Empty,
            "-prune" => Test::Prune,
            "-mindepth" | "-maxdepth" => {
                let (limit, least) = (self.take().and_then(|limit| limit.parse().ok()), word == "-mindepth");
                self.depths = if least {
                    (limit.unwrap_or(0), self.depths.1)
                } else {
                    (self.depths.0, limit.unwrap_or(usize::MAX))
                };
                Test::All(Vec::new())
            }
            "-delete" => self.action(Action::Delete),
            "-print" | "-print0" => self.action(Action::Print),
            "-fprint" | "-fprint0" | "-fprintf" | "-fls" => {
                let file = self.take().unwrap_or("");
                self.action(Action::WriteTo(file))
            }
            "-exec" | "-execdir" | "-ok" | "-okdir" => {
                let (command, rest) =
                    self.rest.split_at(self.rest.iter().take_while(|word| !listed("; +", word)).count());
                self.rest = rest.get(1..).unwrap_or_default();
                self.action(Action::Run(command))
            }
            _ => Test::Unknown,
        }
    }

    fn action(&mut self, action: Action<'w>) -> Test {
        let certain = !matches!(action, Action::Run(_));
        self.actions.push(action);
        Test::Action { number: self.actions.len() - 1, certain }
    }
}

fn kind_test(letter: Option<&str>) -> Test {
    match letter {
        Some("f" | "file") => Test::Kind(Kind::File),
        Some("d" | "dir" | "directory") => Test::Kind(Kind::Folder),
        Some("l" | "symlink") => Test::Kind(Kind::Link),
        _ => Test::Unknown,
    }
}

pub fn find(analyzer: &mut Analyzer, call: &Call) -> String {
    let (modes, rest) = call
        .arguments
        .split_at(call.arguments.iter().take_while(|word| listed("-L -H -P -E -x", word)).count());
    let (roots, rest) =
        rest.split_at(rest.iter().take_while(|word| !word.starts_with(['-', '(', '!'])).count());
    let mut reader = Reader { rest, actions: Vec::new(), depths: (0, usize::MAX) };
    let mut expression = reader.alternatives(0);
    if reader.actions.is_empty() {
        expression = Test::All(vec![expression, reader.action(Action::Print)]);
    }
    let follow_links =
        modes.iter().any(|mode| mode == "-L" || mode == "-H") || rest.iter().any(|word| word == "-follow");
    let search = Search {
        cwd: analyzer.site.cwd.clone(),
        roots: roots.to_vec(),
        expression,
        depths: reader.depths,
        follow_links,
    };
    let output = perform(analyzer, call, search, &reader.actions);
    if rest.iter().any(|word| word == "-printf" || word == "-ls") { value::blur(&output) } else { output }
}

pub fn fd(analyzer: &mut Analyzer, call: &Call) -> String {
    let own = call.arguments.iter().take_while(|word| !listed("-x --exec -X --exec-batch", word)).count();
    let options = call
        .with_arguments(&call.arguments[..own])
        .options("-e --extension -t --type -E --exclude -d --max-depth");
    let name = |glob: String| Test::Name { glob, fold: true };
    let mut skipped: Vec<Test> = options.values("-E --exclude").map(|glob| name(glob.into())).collect();
    skipped.extend((!options.has("-H --hidden -u")).then(|| name(".*".into())));
    let mut tests: Vec<Test> =
        options.value("-t --type").map(|letter| kind_test(Some(letter))).into_iter().collect();
    if options.has("-e --extension") {
        tests.push(Test::Any(
            options.values("-e --extension").map(|ending| name(format!("*.{ending}"))).collect(),
        ));
    }
    tests.extend(options.operand(0).map(
        |text| match RegexBuilder::new(text).case_insensitive(true).build() {
            _ if options.has("-g --glob") => name(text.into()),
            Ok(regex) if value::is_known(text) && !options.has("-p --full-path") => Test::NameRegex(regex),
            _ => Test::Unknown,
        },
    ));
    tests.push(Test::Action { number: 0, certain: true });
    let expression = Test::Any(vec![Test::All(vec![Test::Any(skipped), Test::Prune]), Test::All(tests)]);
    let depths =
        (1, options.value("-d --max-depth").and_then(|depth| depth.parse().ok()).unwrap_or(usize::MAX));
    let roots = options.operands_from(1).iter().map(|root| format!("{root}/")).collect();
    let search = Search {
        cwd: analyzer.site.cwd.clone(),
        roots,
        expression,
        depths,
        follow_links: options.has("-L --follow"),
    };
    let mut command = call.arguments.get(own + 1..).unwrap_or_default().to_vec();
    if !command.is_empty() && !command.iter().any(|word| word.contains("{}")) {
        command.push("{}".into());
    }
    perform(analyzer, call, search, &[if command.is_empty() { Action::Print } else { Action::Run(&command) }])
}

fn perform(analyzer: &mut Analyzer, call: &Call, mut search: Search, actions: &[Action]) -> String {
    if search.roots.is_empty() {
        search.roots.push(".".into());
    }
    search.roots.iter().for_each(|root| analyzer.name(root));
    let (search, mut output) = (Rc::new(search), String::new());
    for (number, action) in actions.iter().enumerate() {
        let found = analyzer.tag(Origin::Found(search.clone(), number));
        match action {
            Action::Print => output += &found,
            Action::WriteTo(file) => analyzer.write(file, &found),
            Action::Delete => {
                note_sweep(analyzer, &search);
                // A folder goes only once it is empty, so what is lost is the files.
                analyzer.delete(&[&found], false);
            }
            Action::Run(command) => {
                if command.first().is_some_and(|program| program == "rm") {
                    note_sweep(analyzer, &search);
                }
                let words: Vec<String> = command.iter().map(|word| word.replace("{}", &found)).collect();
                output += &analyzer.execute(&words, call);
            }
        }
    }
    output
}

/// A search that takes whatever is there empties its roots.
fn note_sweep(analyzer: &mut Analyzer, search: &Search) {
    for root in search.roots.iter().filter(|_| !search.is_narrow()) {
        analyzer.emit(Effect::Empty(analyzer.target(root, Follow::Link)));
    }
}
