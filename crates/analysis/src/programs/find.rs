//! `find` and `fd`. A search is run against the disk only when something harmful needs its results.

use std::rc::Rc;

use crate::analyzer::search::{Search, Test};
use model::words::listed;
use model::{Effect, value};
use regex_lite::RegexBuilder;
use world::Kind;

use crate::analyzer::{Analyzer, Call, Follow, Origin};

const DEEPEST_EXPRESSION: usize = 64;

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

    fn number(&mut self) -> Option<usize> {
        self.take()?.parse().ok()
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
            "-size" if self.rest.first().is_some_and(|size| listed("0 0c", size)) => {
                self.take();
                Test::Empty
            }
            // A link that leads nowhere.
            "-xtype" if self.take() == Some("l") => Test::All(vec![Test::Kind(Kind::Link), Test::Unknown]),
            "-prune" => Test::Prune,
            "-mindepth" => {
                self.depths.0 = self.number().unwrap_or(0);
                Test::All(Vec::new())
            }
            "-maxdepth" => {
                self.depths.1 = self.number().unwrap_or(usize::MAX);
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
        Some("d" | "dir" | "directory") => Test::Kind(Kind::Directory),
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
    if rest.iter().any(|word| word == "-printf" || word == "-ls") {
        value::opaque_tainted(&output)
    } else {
        output
    }
}

pub fn fd(analyzer: &mut Analyzer, call: &Call) -> String {
    let own = call.arguments.iter().take_while(|word| !listed("-x --exec -X --exec-batch", word)).count();
    let options = call
        .with_arguments(&call.arguments[..own])
        .options("-e --extension -t --type -E --exclude -d --max-depth");
    let name = |glob: String| Test::Name { glob, fold: true };
    let mut skipped: Vec<Test> = options.values("-E --exclude").map(|glob| name(glob.into())).collect();
    skipped.extend((!options.has("-H --hidden -u")).then(|| name(".*".into())));
    let mut tests = Vec::new();
    if options.has("-t --type") {
        tests.push(Test::Any(options.values("-t --type").map(|letter| kind_test(Some(letter))).collect()));
    }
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
                // A directory goes only once it is empty, so what is lost is the files.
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
