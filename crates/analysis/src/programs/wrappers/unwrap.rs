//! Finds the command in a wrapper's arguments, and follows it.

use model::secrets::is_secret_file;
use model::value;
use model::words::listed;

use super::environment::with_settings;
use super::row::{Kind, Operands, Shell, Wrapper};
use super::{system, tooling};
use crate::analyzer::{Analyzer, Call};
use crate::options::Options;
use crate::programs::hosts::remotely;
use crate::programs::table;

/// One way to read a wrapper's arguments.
#[derive(Clone)]
struct Reading<'w> {
    /// The wrapper's own options, which its verbs and operands may cut into several runs.
    options: Vec<Options<'w>>,
    /// The words that are yet to be read, and in the end the command.
    rest: &'w [String],
}

impl<'w> Reading<'w> {
    fn has(&self, flags: &str) -> bool {
        self.options.iter().any(|options| options.has(flags))
    }

    fn values(&self, flags: &str) -> Vec<&'w str> {
        self.options.iter().flat_map(|options| options.all_attached(flags)).collect()
    }

    /// Returns the ways to read the options that come next.
    fn past_options(&self, analyzer: &mut Analyzer, wrapper: &Wrapper) -> Vec<Self> {
        let readings = analyzer.readings(self.rest, wrapper.syntax);
        readings.into_iter().map(|options| self.with(options.rest, options)).collect()
    }

    fn with(&self, rest: &'w [String], options: Options<'w>) -> Self {
        Self { options: [&self.options[..], &[options]].concat(), rest }
    }

    fn skipping(&self, count: usize) -> Self {
        Self { options: self.options.clone(), rest: self.rest.get(count..).unwrap_or_default() }
    }

    /// Returns how many words the wrapper's verb has, or `None` where it is not used as a wrapper.
    fn verb_length(&self, wrapper: &Wrapper) -> Option<usize> {
        let is_excepted =
            self.has(wrapper.unless) || self.rest.first().is_some_and(|word| listed(wrapper.unless, word));
        let mut verbs = wrapper.verbs.iter().map(|verb| verb.split_whitespace().collect::<Vec<_>>());
        let verb = verbs.find(|verb| self.rest.get(..verb.len()).is_some_and(|words| words == verb))?;
        (!is_excepted).then_some(verb.len())
    }

    /// Returns the ways to read on to the command. With `after_verb`, options may come first.
    fn past_operands(self, analyzer: &mut Analyzer, wrapper: &Wrapper, after_verb: bool) -> Vec<Self> {
        let counts = match wrapper.operands {
            Operands::Count(count) => count..=count,
            Operands::Optional => 0..=1,
            Operands::Until(marks) => return vec![self.past_mark(wrapper, marks)],
        };
        let starts = if after_verb { self.past_options(analyzer, wrapper) } else { vec![self] };
        let mut readings = Vec::new();
        for start in starts {
            for count in counts.clone() {
                match count {
                    0 => readings.push(start.clone()),
                    _ => readings.extend(start.skipping(count).past_options(analyzer, wrapper)),
                }
            }
        }
        readings
    }

    /// Reads up to the first of `marks`. Without one, there is no command.
    fn past_mark(&self, wrapper: &Wrapper, marks: &str) -> Self {
        let (own, rest) =
            self.rest.split_at(self.rest.iter().take_while(|word| !listed(marks, word)).count());
        self.with(rest.get(1..).unwrap_or_default(), Options::new(own, wrapper.syntax.valued()))
    }
}

fn wrapper(name: &str) -> Option<Wrapper> {
    system::wrapper(name).or_else(|| tooling::wrapper(name))
}

pub fn knows(name: &str) -> bool {
    wrapper(name).is_some_and(|wrapper| !wrapper.is_partial)
}

/// Runs the wrapped command. `otherwise` describes a program that is no wrapper, or is not used as one.
pub fn unwrap(analyzer: &mut Analyzer, call: &Call, otherwise: impl Fn(&mut Analyzer) -> String) -> String {
    let Some(wrapper) = wrapper(call.name) else { return otherwise(analyzer) };
    if let Some(file) = printed_settings(call) {
        return analyzer.contents(file);
    }
    let readings = read(analyzer, &wrapper, call.arguments);
    analyzer.each_reading(&readings, |analyzer, reading| match reading {
        Some(reading) => follow(analyzer, &wrapper, reading, call),
        None => otherwise(analyzer),
    })
}

/// Returns the file that `dotenv list` and its kin print.
fn printed_settings<'c>(call: &Call<'c>) -> Option<&'c str> {
    let options =
        listed("dotenv dotenvx", call.name).then(|| Options::leading(call.arguments, "-e -f --file -v"))?;
    let prints = options.has("-p") || options.rest.first().is_some_and(|verb| listed("list get", verb));
    prints.then(|| options.value("-f --file").unwrap_or(".env"))
}

/// Returns every way to read `arguments`. `None` stands for all those in which nothing is wrapped.
fn read<'w>(analyzer: &mut Analyzer, wrapper: &Wrapper, arguments: &'w [String]) -> Vec<Option<Reading<'w>>> {
    let unread = Reading { options: Vec::new(), rest: arguments };
    let ends_at_mark = matches!(wrapper.operands, Operands::Until(_));
    let starts = if ends_at_mark && wrapper.verbs == [""] {
        vec![unread]
    } else {
        unread.past_options(analyzer, wrapper)
    };
    let mut readings = Vec::new();
    let mut may_wrap_nothing = false;
    for start in starts {
        let Some(length) = start.verb_length(wrapper) else {
            may_wrap_nothing = true;
            continue;
        };
        for reading in start.skipping(length).past_operands(analyzer, wrapper, length > 0) {
            if ends_at_mark && reading.rest.is_empty() && !reading.has(wrapper.line) {
                may_wrap_nothing = true;
            } else {
                readings.push(Some(reading));
            }
        }
    }
    readings.extend(may_wrap_nothing.then_some(None));
    readings
}

fn follow(analyzer: &mut Analyzer, wrapper: &Wrapper, reading: &Reading, call: &Call) -> String {
    analyzer.loaded_secrets |=
        wrapper.loads_secrets || reading.values("--env-file").into_iter().any(is_secret_file);
    let mut lines = reading.values(wrapper.line);
    if wrapper.kind == Kind::Lines {
        lines.extend(reading.options.iter().flat_map(|options| &options.operands));
    }
    let starts_shell = match wrapper.shell {
        Shell::Never => false,
        Shell::With(flags) => reading.has(flags),
        Shell::Always => lines.is_empty(),
    };
    let command = if reading.rest.is_empty() && starts_shell { &["sh".to_owned()] } else { reading.rest };
    let command = &[implied_python(wrapper, reading), command.to_vec()].concat();
    analyzer.in_directory(reading.values(wrapper.directory).pop(), |analyzer| {
        let output: String = lines.iter().map(|line| analyzer.shell(line, call)).collect();
        if command.is_empty() { output } else { output + &run(analyzer, wrapper.kind, command, call) }
    })
}

/// Returns the words that a runner puts before a command that is a module or a script of Python's.
fn implied_python(wrapper: &Wrapper, reading: &Reading) -> Vec<String> {
    let (Some(script), Some(first)) = (wrapper.python, reading.rest.first()) else { return Vec::new() };
    if reading.has("-m --module") {
        vec!["python".into(), "-m".into()]
    } else if reading.has(script) || first == "-" || listed("py pyw", model::path::extension(first)) {
        vec!["python".into()]
    } else {
        Vec::new()
    }
}

fn run(analyzer: &mut Analyzer, kind: Kind, command: &[String], call: &Call) -> String {
    match (kind, command) {
        (Kind::Superuser, _) => analyzer.as_superuser(|analyzer| with_settings(analyzer, command, call)),
        (Kind::Package, [package, arguments @ ..]) => {
            with_settings(analyzer, &[&[package_program(package).to_owned()], arguments].concat(), call)
        }
        (Kind::Joined, _) => joined(analyzer, command, call),
        (Kind::Remote | Kind::Throwaway, _) => {
            let line = if let [line] = command { line.clone() } else { value::line(command) };
            remotely(analyzer, &line, kind == Kind::Throwaway, call)
        }
        _ => with_settings(analyzer, command, call),
    }
}

/// Runs words that are joined into a line for a shell, or else run as they are, as the wrapper's options have it.
pub fn joined(analyzer: &mut Analyzer, words: &[String], call: &Call) -> String {
    let mut lines = vec![words.join(" ")];
    // A first word with a blank in it can only be meant for a shell.
    if words.first().is_some_and(|first| !first.contains(char::is_whitespace)) {
        lines.push(value::line(words));
        lines.dedup();
    }
    // What does not parse once it is joined can only be meant to run as it is.
    if lines.len() > 1 && shell::parse(&lines[0]).is_err() {
        lines.remove(0);
    }
    analyzer.each_reading(&lines, |analyzer, line| analyzer.shell(line, call))
}

/// Returns the program that a package such as `@scope/name@1.2` installs.
pub fn package_program(package: &str) -> &str {
    if package.starts_with(['.', '/']) {
        return package;
    }
    let name = package.get(1..).and_then(|rest| rest.find('@')).map_or(package, |at| &package[..=at]);
    match name {
        "@anthropic-ai/claude-code" => "claude",
        "@google/gemini-cli" => "gemini",
        "opencode-ai" => "opencode",
        "firebase-tools" => "firebase",
        "aws-cdk" => "cdk",
        _ if name.starts_with('@') => {
            name.trim_start_matches('@').trim_end_matches("/cli").rsplit('/').next().unwrap_or(name)
        }
        _ => name.strip_suffix("-cli").filter(|stem| table::knows(stem)).unwrap_or(name),
    }
}
