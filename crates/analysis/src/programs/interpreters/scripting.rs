//! The command lines of Perl, Ruby, PHP and `osascript`.

use model::value;

use super::launch::{interpret, readings, written_module};
use crate::analyzer::{Analyzer, Call};
use crate::code::{self, Language};
use crate::options::{Options, Syntax};
use crate::programs::arguments::name_arguments;
use crate::programs::filters;

struct Interpreter {
    language: Language,
    syntax: Syntax<'static>,
    /// The options whose values are code.
    inline: &'static str,
    /// The options with which no script is run.
    checks: &'static str,
}

const PERL: Interpreter = Interpreter {
    language: Language::Perl,
    syntax: Syntax::new("-a -c -g -l -n -p -s -S -t -T -U -v -w -W -X", "-e -E -I -M -m")
        .with_optional("-i -C -F -d -x -V"),
    inline: "-e -E",
    checks: "-c -v --version",
};
const RUBY: Interpreter = Interpreter {
    language: Language::Ruby,
    syntax: Syntax::new("-a -c -d -l -n -p -s -S -v -w --version", "-e -r -I -C -E")
        .with_optional("-i -F -W -x"),
    inline: "-e",
    checks: "-c --version",
};
const PHP: Interpreter = Interpreter {
    language: Language::Php,
    syntax: Syntax::new("-a -f -i -l -m -n -q -v --version", "-r -B -R -E -c -d -S -t"),
    inline: "-r -B -R -E",
    checks: "-l -v --version",
};
const OSASCRIPT: Interpreter = Interpreter {
    language: Language::AppleScript,
    syntax: Syntax::new("-i", "-e -l -s"),
    inline: "-e",
    checks: "-l",
};

pub fn scripting(analyzer: &mut Analyzer, call: &Call) -> String {
    let interpreter = match call.name {
        "perl" => PERL,
        "ruby" => RUBY,
        "php" => PHP,
        _ => OSASCRIPT,
    };
    let readings = readings(analyzer, call.arguments, interpreter.syntax);
    analyzer.each_reading(&readings, |analyzer, options| {
        let directory = options.attached("-C").filter(|_| interpreter.language == Language::Ruby);
        analyzer.in_directory(directory, |analyzer| run(analyzer, &interpreter, options, call))
    })
}

fn run(analyzer: &mut Analyzer, interpreter: &Interpreter, options: &Options, call: &Call) -> String {
    let language = interpreter.language;
    let lines: Vec<&str> = options.values(interpreter.inline).collect();
    let inline = (!lines.is_empty()).then(|| lines.join("\n"));
    if inline.is_none() && options.has_whole(interpreter.checks) {
        return name_arguments(analyzer, call);
    }
    let mut printed = String::new();
    for module in options.values("-r").filter(|_| language == Language::Ruby) {
        printed += &written_module(analyzer, language, module, &call.with_arguments(&[])).unwrap_or_default();
    }
    if let Some(code) = &inline
        && matches!(language, Language::Perl | Language::Ruby)
        && options.has("-p -n")
    {
        printed += &each_line(analyzer, language, code, options, call);
    }
    printed + &interpret(analyzer, language, inline.as_deref(), options.rest, call)
}

/// Follows `-p` and `-n`, which run `code` for each line of the operands. Returns what is printed of them.
fn each_line(
    analyzer: &mut Analyzer,
    language: Language,
    code: &str,
    options: &Options,
    call: &Call,
) -> String {
    let files: Vec<&str> = options.rest.iter().map(String::as_str).collect();
    let is_quiet = !options.has("-p");
    if options.has("-i") {
        let empties = is_quiet && !code::has_word(language, code, "print printf say puts");
        filters::edit_in_place(analyzer, &files, options.attached("-i").unwrap_or_default(), empties);
        return String::new();
    }
    let input = filters::input(analyzer, call, &files);
    if is_quiet && code::only_substitutes(language, code) {
        String::new()
    } else if filters::drops_values(code) {
        analyzer.only_names(&input)
    } else {
        value::opaque_tainted(&input)
    }
}
