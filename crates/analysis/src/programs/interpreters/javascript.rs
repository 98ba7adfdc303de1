//! The command lines of node, deno and the programs that wrap node.

use model::secrets::is_secret_file;
use model::value;

use super::launch::{interpret, readings, written_module};
use crate::analyzer::{Analyzer, Call};
use crate::code::{self, Language};
use crate::options::{Options, Syntax};
use crate::programs::arguments::name_arguments;

const NODE: Syntax = Syntax::new(
    "-c --check -v --version -h --help -i --interactive -A --allow-all -q --quiet -T --transpile-only --esm --test \
     --watch --inspect --inspect-brk --expose-gc --enable-source-maps --trace-warnings --experimental-strip-types \
     --experimental-vm-modules",
    "-e --eval -p --print -r --require --import --loader --experimental-loader --input-type --env-file --run",
);

pub fn javascript(analyzer: &mut Analyzer, call: &Call) -> String {
    if let Some(line) = call.variables.exported("NODE_OPTIONS") {
        let words: Vec<String> = line.split_whitespace().map(String::from).collect();
        preload(analyzer, &Options::new(&words, "-r --require --import --loader"), call);
    }
    run(analyzer, call)
}

fn run(analyzer: &mut Analyzer, call: &Call) -> String {
    // To node, `-pe` and `-p -e` are `-p`.
    let mut words = call.arguments.to_vec();
    words.dedup_by(|second, first| first == "-p" && second == "-e");
    words.iter_mut().filter(|word| *word == "-pe").for_each(|word| *word = "-p".into());
    let readings = readings(analyzer, &words, NODE);
    analyzer.each_reading(&readings, |analyzer, options| run_reading(analyzer, options, call))
}

fn run_reading(analyzer: &mut Analyzer, options: &Options, call: &Call) -> String {
    preload(analyzer, options, call);
    if let Some(script) = options.attached("--run") {
        return analyzer.execute(&["npm", "run", script].map(String::from), call);
    }
    let lines: Vec<&str> = options.values("-e --eval -p --print").collect();
    let inline = (!lines.is_empty()).then(|| lines.join("\n"));
    match (inline, call.name, options.rest) {
        (Some(text), ..) if options.has_whole("-p --print") => {
            let Some(text) = analyzer.visible_code(&text) else { return value::unknown() };
            code::print(analyzer, Language::JavaScript, &text, &call.with_arguments(options.rest))
        }
        (Some(text), ..) => interpret(analyzer, Language::JavaScript, Some(&text), options.rest, call),
        // To deno, `-c` names its configuration, and `--check` checks before it runs.
        _ if options.has_whole("-v --version")
            || (call.name != "deno" && options.has_whole("-c --check")) =>
        {
            name_arguments(analyzer, call)
        }
        (None, "deno", [verb, rest @ ..]) if verb == "eval" => {
            analyzer.with_options(rest, Syntax::new("-p --print", ""), |analyzer, options| {
                let inline = options.rest.first().map(String::as_str);
                interpret(
                    analyzer,
                    Language::JavaScript,
                    inline,
                    options.rest.get(1..).unwrap_or_default(),
                    call,
                )
            })
        }
        (None, name, [verb, rest @ ..])
            if matches!((name, verb.as_str()), ("deno", "run") | ("tsx", "watch") | ("node", "inspect")) =>
        {
            analyzer.nested(|analyzer| run(analyzer, &call.with_arguments(rest)))
        }
        (None, _, rest) => interpret(analyzer, Language::JavaScript, None, rest, call),
    }
}

/// Follows the options that load settings and modules before the program starts.
fn preload(analyzer: &mut Analyzer, options: &Options, call: &Call) {
    analyzer.loaded_secrets |= options.values("--env-file").any(is_secret_file);
    for module in options.values("-r --require --import --loader --experimental-loader") {
        analyzer.loaded_secrets |= module == "dotenv/config";
        if module.starts_with(['.', '/']) {
            let output = written_module(analyzer, Language::JavaScript, module, &call.with_arguments(&[]));
            analyzer.show(&output.unwrap_or_default());
        }
    }
}
