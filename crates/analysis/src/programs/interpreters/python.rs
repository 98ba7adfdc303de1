//! Python's command line, and the modules that run another script or module.

use model::words::listed;
use model::{path, value};
use world::Kind;

use super::launch::{interpret, readings, written_file};
use crate::analyzer::{Analyzer, Call};
use crate::code::{Language, python_roots};
use crate::options::Syntax;
use crate::programs::arguments::name_arguments;

const PYTHON: Syntax = Syntax::new(
    "-b -B -d -E -h -i -I -O -P -q -R -s -S -u -v -V -x --help --version",
    "-c -m -W -X --check-hash-based-pycs",
);
/// The options of the debuggers, profilers and tracers. With `-m` they run a module, as Python does.
const RUNNER: Syntax = Syntax::new(
    "-a --append --branch --parallel-mode --count --trace --wait-for-client",
    "-m --module -c --command -o --outfile -s --sort --source --include --omit --rcfile --data-file --listen",
);

pub fn python(analyzer: &mut Analyzer, call: &Call) -> String {
    match call.name {
        "coverage" => coverage(analyzer, call),
        _ => launch(analyzer, Launcher::Python, call),
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Launcher {
    Python,
    /// A module that runs a script or another module.
    Runner,
}

/// Runs the code, the module or the script that `call`'s arguments name.
fn launch(analyzer: &mut Analyzer, launcher: Launcher, call: &Call) -> String {
    let syntax = if launcher == Launcher::Python { PYTHON } else { RUNNER };
    let own = &call.arguments[..own_length(call.arguments, launcher)];
    let readings = readings(analyzer, own, syntax);
    analyzer.each_reading(&readings, |analyzer, options| {
        let rest = &call.arguments[own.len() - options.rest.len()..];
        let inline = options.attached("-c").filter(|_| launcher == Launcher::Python);
        match options.attached("-m --module") {
            Some(name) => analyzer.nested(|analyzer| module(analyzer, name, &call.with_arguments(rest))),
            None => interpret(analyzer, Language::Python, inline, rest, call),
        }
    })
}

/// Returns how many of `words` can be the launcher's own. All that follows `-c CODE` or `-m MODULE` is the code's.
fn own_length(words: &[String], launcher: Launcher) -> usize {
    let length = |(at, word): (usize, &String)| {
        let letters = word.strip_prefix('-').filter(|letters| !letters.starts_with('-'))?;
        let valued = letters
            .trim_start_matches(|c| !"cmWXos".contains(c) || (c == 's' && launcher == Launcher::Python));
        let attached = valued.strip_prefix(|c| c == 'm' || (c == 'c' && launcher == Launcher::Python))?;
        Some(at + if attached.is_empty() { 2 } else { 1 })
    };
    words.iter().enumerate().find_map(length).map_or(words.len(), |length| length.min(words.len()))
}

/// Runs `python -m name`.
fn module(analyzer: &mut Analyzer, name: &str, call: &Call) -> String {
    let roots = python_roots(analyzer, call);
    if let Some(output) = roots.iter().find_map(|root| written_in(analyzer, root, name, call)) {
        return output;
    }
    // A project with this layout is usually installed in place, but the module may also be another one.
    let output = written_in(analyzer, "src", name, call).unwrap_or_default();
    output + &installed_module(analyzer, name, call)
}

/// Runs what the session has written of the module `name` below `root`. `None` unless that includes its main file.
fn written_in(analyzer: &mut Analyzer, root: &str, name: &str, call: &Call) -> Option<String> {
    let is_file = |analyzer: &Analyzer, file: &str| analyzer.kind(file) == Some(Kind::File);
    let mut stem = root.to_owned();
    let mut output = String::new();
    for part in name.split('.') {
        stem = path::join(&stem, part);
        let initializer = path::join(&stem, "__init__.py");
        if is_file(analyzer, &initializer) {
            output += &written_file(analyzer, Language::Python, &initializer, call).unwrap_or_default();
        }
    }
    analyzer.show(&output);
    let mains = [path::join(&stem, "__main__.py"), format!("{stem}.py")];
    let outputs: Vec<String> = mains
        .iter()
        .filter_map(|main| {
            is_file(analyzer, main).then(|| written_file(analyzer, Language::Python, main, call))?
        })
        .collect();
    (!outputs.is_empty()).then(|| outputs.concat())
}

fn installed_module(analyzer: &mut Analyzer, name: &str, call: &Call) -> String {
    let program = match (name, call.arguments) {
        ("runpy", [name, rest @ ..]) => {
            return analyzer.nested(|analyzer| module(analyzer, name, &call.with_arguments(rest)));
        }
        _ if listed("pdb ipdb pudb debugpy cProfile profile pyinstrument trace", name) => {
            return launch(analyzer, Launcher::Runner, call);
        }
        ("timeit", _) => return timeit(analyzer, call),
        ("json.tool" | "base64", _) => "fold",
        ("django", _) => "django-admin",
        _ => name,
    };
    analyzer.execute(&[&[program.to_owned()], call.arguments].concat(), call)
}

fn coverage(analyzer: &mut Analyzer, call: &Call) -> String {
    match call.arguments {
        [verb, rest @ ..] if verb == "run" => launch(analyzer, Launcher::Runner, &call.with_arguments(rest)),
        _ => name_arguments(analyzer, call),
    }
}

fn timeit(analyzer: &mut Analyzer, call: &Call) -> String {
    let options = call.options("-s --setup -n --number -r --repeat -u --unit");
    let lines: Vec<&str> = options.values("-s --setup").chain(options.operands.iter().copied()).collect();
    interpret(analyzer, Language::Python, Some(&lines.join("\n")), &[], call) + &value::unknown()
}
