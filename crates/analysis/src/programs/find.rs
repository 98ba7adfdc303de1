//! `find` and `fd`. A search is run against the disk only when something harmful needs its results.

use std::rc::Rc;

use model::words::listed;
use model::{Effect, Gap, path, value};
use regex_lite::RegexBuilder;
use world::Kind;

use crate::analyzer::search::{Search, Test};
use crate::analyzer::{Analyzer, Call, Follow, Origin};
use crate::options::{MAX_READINGS, Options, Syntax};

const MAX_EXPRESSION_DEPTH: usize = 64;

/// The primaries of GNU's and BSD's `find` whose outcome is not worked out, by whether they take a value.
const VALUED_PRIMARIES: &str = "-amin -anewer -atime -Bmin -Bnewer -Btime -cmin -cnewer -context -ctime -flags \
    -fstype -gid -group -ilname -inum -iregex -links -lname -mmin -mnewer -mtime -newer -perm -printf -regex \
    -regextype -samefile -size -uid -used -user -xattrname";
const BARE_PRIMARIES: &str = "-acl -d -daystart -depth -executable -false -follow -ignore_readdir_race -ls -mount \
    -nogroup -noignore_readdir_race -noleaf -nouser -nowarn -quit -readable -sparse -true -warn -writable -xattr \
    -xdev";

const FD: Syntax = Syntax::new(
    "-a -F -g -H -I -i -L -l -p -q -s -u -X -x --absolute-path --case-sensitive --exec --exec-batch \
     --fixed-strings --follow --full-path --glob --hidden --ignore-case --list-details --one-file-system --print0 \
     --prune --quiet --regex --strip-cwd-prefix --unrestricted",
    "-C -c -d -E -e -j -o -S -t --and --base-directory --batch-size --changed-before --changed-within --color \
     --exact-depth --exclude --extension --format --ignore-file --max-depth --max-results --min-depth --owner \
     --path-separator --search-path --size --threads --type",
)
.permuting()
.ending_at(FD_EXEC);
const FD_EXEC: &str = "-x -X --exec --exec-batch";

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
    /// The files that list further roots.
    root_lists: Vec<&'w str>,
    /// Directories are visited after what they hold, which is too late for `-prune`.
    is_depth_first: bool,
    is_too_deep: bool,
    /// The unknown primaries that take a value in this reading, each by the number of words after it.
    valued: Vec<usize>,
    /// The later unknown primaries, which could take one too.
    undecided: Vec<usize>,
}

/// What stands before `find`'s expression.
#[derive(Default)]
struct Start {
    roots: Vec<String>,
    follow_links: bool,
    is_depth_first: bool,
}

impl<'w> Reader<'w> {
    fn new(words: &'w [String], start: &Start, valued: Vec<usize>) -> Self {
        Self {
            rest: words,
            actions: Vec::new(),
            depths: (0, usize::MAX),
            root_lists: Vec::new(),
            is_depth_first: start.is_depth_first || words.iter().any(|word| listed("-depth -d", word)),
            is_too_deep: false,
            valued,
            undecided: Vec::new(),
        }
    }

    fn take(&mut self) -> Option<&'w str> {
        self.rest.split_off_first().map(String::as_str)
    }

    fn number(&mut self) -> Option<usize> {
        self.take()?.parse().ok()
    }

    fn alternatives(&mut self, depth: usize) -> Test {
        let (mut choices, mut earlier) = (vec![Vec::new()], Vec::new());
        let any = |choices: Vec<Vec<Test>>| Test::Any(choices.into_iter().map(Test::All).collect());
        while let Some(word) = self.take().filter(|word| *word != ")" || depth == 0) {
            match (word, choices.last_mut()) {
                // What stands before a comma is evaluated, and its outcome ignored.
                (",", _) => {
                    let before = any(std::mem::replace(&mut choices, vec![Vec::new()]));
                    earlier.push(vec![before, Test::Any(Vec::new())]);
                }
                ("-o" | "-or", _) | (_, None) => choices.push(Vec::new()),
                ("-a" | "-and", _) => {}
                (word, Some(tests)) => tests.push(self.test(word, depth)),
            }
        }
        earlier.extend(choices);
        any(earlier)
    }

    fn test(&mut self, word: &str, depth: usize) -> Test {
        let fold = word.starts_with("-i");
        match word {
            _ if depth > MAX_EXPRESSION_DEPTH && listed("( ! -not", word) => {
                self.is_too_deep = true;
                Test::Unknown
            }
            "(" => self.alternatives(depth + 1),
            "!" | "-not" => {
                Test::Not(Box::new(self.take().map_or(Test::Unknown, |word| self.test(word, depth + 1))))
            }
            "-name" | "-iname" => Test::Name { glob: self.take().unwrap_or("*").into(), fold },
            "-path" | "-ipath" | "-wholename" | "-iwholename" => {
                Test::Path { glob: self.take().unwrap_or("*").into(), fold }
            }
            "-type" => kind_test(self.take()),
            "-empty" => Test::Empty,
            "-size" if self.rest.first().is_some_and(|size| listed("0 0c", size)) => {
                self.take();
                Test::Empty
            }
            // A link that leads nowhere.
            "-xtype" => match self.take() {
                Some("l") => Test::All(vec![Test::Kind(Kind::Link), Test::Unknown]),
                _ => Test::Unknown,
            },
            "-prune" if self.is_depth_first => Test::All(Vec::new()),
            "-prune" => Test::Prune,
            "-files0-from" => {
                let file = self.take();
                self.root_lists.extend(file);
                Test::All(Vec::new())
            }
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
                if word == "-fprintf" {
                    self.take();
                }
                self.action(Action::WriteTo(file))
            }
            "-exec" | "-execdir" | "-ok" | "-okdir" => {
                // A `+` ends the command only after `{}`.
                let words = self.rest;
                let ends = |&at: &usize| {
                    words[at] == ";"
                        || (words[at] == "+" && words[..at].last().is_some_and(|last| last.contains("{}")))
                };
                let (command, rest) = words.split_at((0..words.len()).find(ends).unwrap_or(words.len()));
                self.rest = rest.get(1..).unwrap_or_default();
                self.action(Action::Run(command))
            }
            _ => {
                self.skip_value(word);
                Test::Unknown
            }
        }
    }

    /// Skips the value of a primary whose outcome is not worked out, if it has one.
    fn skip_value(&mut self, primary: &str) {
        let place = self.rest.len();
        // Any other value reads as one more test with an unknown outcome, which changes nothing.
        let has_meaning = |word: &String| {
            listed("( ) ! ,", word)
                || word.strip_prefix('-').is_some_and(|name| name.starts_with(char::is_alphabetic))
        };
        let is_newer = primary.strip_prefix("-newer").is_some_and(|times| times.len() == 2);
        if listed(VALUED_PRIMARIES, primary) || is_newer || self.valued.contains(&place) {
            self.take();
        } else if primary.starts_with('-')
            && !listed(BARE_PRIMARIES, primary)
            && self.rest.first().is_some_and(has_meaning)
            && self.valued.last().is_none_or(|last| place < *last)
        {
            self.undecided.push(place);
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

/// Reads the options and the roots, and returns the expression's words too.
fn read_start(mut rest: &[String]) -> (Start, &[String]) {
    let mut start = Start::default();
    while let [word, after @ ..] = rest {
        let Some(letters) = word.strip_prefix('-').filter(|letters| !letters.is_empty()) else { break };
        let last = letters.trim_start_matches(|c| "EHLPXdsx".contains(c));
        let flags = &letters[..letters.len() - last.len()];
        rest = match last.split_at_checked(1) {
            None | Some(("-", "")) => after,
            Some(("O", level)) if level.parse::<u8>().is_ok() => after,
            Some(("D", "")) => after.get(1..).unwrap_or_default(),
            Some(("f", "")) => {
                start.roots.extend(after.first().cloned());
                after.get(1..).unwrap_or_default()
            }
            Some(("f", root)) if root.starts_with(['/', '.']) => {
                start.roots.push(root.into());
                after
            }
            _ => break,
        };
        start.follow_links |= flags.contains(['H', 'L']);
        start.is_depth_first |= flags.contains('d');
    }
    let is_root = |word: &&String| !word.starts_with('-') && !listed("( !", word);
    let (roots, rest) = rest.split_at(rest.iter().take_while(is_root).count());
    start.roots.extend_from_slice(roots);
    start.follow_links |= rest.iter().any(|word| word == "-follow");
    (start, rest)
}

/// Reads the expression in every way that its unknown primaries leave open.
fn expressions<'w>(analyzer: &mut Analyzer, start: &Start, words: &'w [String]) -> Vec<(Reader<'w>, Test)> {
    let (mut readings, mut pending) = (Vec::new(), vec![Vec::new()]);
    while let Some(valued) = pending.pop() {
        if readings.len() == MAX_READINGS {
            analyzer.gap(Gap::Limit("the unknown primaries of find can be read in too many ways"));
            break;
        }
        let mut reader = Reader::new(words, start, valued);
        let mut expression = reader.alternatives(0);
        if reader.is_too_deep {
            analyzer.gap(Gap::Limit("the expression of find nests over 64 levels deep"));
        }
        if reader.actions.is_empty() {
            expression = Test::All(vec![expression, reader.action(Action::Print)]);
        }
        pending.extend(reader.undecided.iter().map(|place| [&reader.valued[..], &[*place]].concat()));
        readings.push((reader, expression));
    }
    readings
}

pub fn find(analyzer: &mut Analyzer, call: &Call) -> String {
    let (start, words) = read_start(call.arguments);
    let readings = expressions(analyzer, &start, words);
    let output = analyzer.each_reading(&readings, |analyzer, (reader, expression)| {
        let mut roots = start.roots.clone();
        for file in &reader.root_lists {
            let list = if *file == "-" { call.stdin.into() } else { analyzer.contents(file) };
            roots.extend(list.split_terminator('\0').map(String::from));
        }
        let search = Search {
            cwd: analyzer.site.cwd.clone(),
            roots,
            expression: expression.clone(),
            depths: reader.depths,
            follow_links: start.follow_links,
        };
        perform(analyzer, call, search, &reader.actions)
    });
    if words.iter().any(|word| listed("-printf -ls", word)) { value::opaque_tainted(&output) } else { output }
}

pub fn fd(analyzer: &mut Analyzer, call: &Call) -> String {
    analyzer.with_options(call.arguments, FD, |analyzer, options| {
        analyzer
            .in_directory(options.attached("-C --base-directory"), |analyzer| run_fd(analyzer, options, call))
    })
}

fn run_fd(analyzer: &mut Analyzer, options: &Options, call: &Call) -> String {
    let name = |glob: String| Test::Name { glob, fold: true };
    let mut skipped: Vec<Test> = options.values("-E --exclude").map(|glob| name(glob.into())).collect();
    skipped.extend((!options.has("-H --hidden -u --unrestricted")).then(|| name(".*".into())));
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
            _ if options.has("-p --full-path -F --fixed-strings") => Test::Unknown,
            _ if options.has("-g --glob") => name(text.into()),
            Ok(regex) if value::is_known(text) => Test::NameRegex(regex),
            _ => Test::Unknown,
        },
    ));
    tests.push(Test::Action { number: 0, certain: true });
    let expression = Test::Any(vec![Test::All(vec![Test::Any(skipped), Test::Prune]), Test::All(tests)]);
    let depths =
        (1, options.value("-d --max-depth").and_then(|depth| depth.parse().ok()).unwrap_or(usize::MAX));
    let roots = options
        .operands_from(1)
        .iter()
        .copied()
        .chain(options.values("--search-path"))
        .map(|root| format!("{root}/"))
        .collect();
    let search = Search {
        cwd: analyzer.site.cwd.clone(),
        roots,
        expression,
        depths,
        follow_links: options.has("-L --follow"),
    };
    let mut command: Vec<String> = options.attached(FD_EXEC).map(String::from).into_iter().collect();
    command.extend_from_slice(options.rest);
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
                if command.first().is_some_and(|program| path::name(program) == "rm") {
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
