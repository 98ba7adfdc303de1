//! Unix shells, `su`, and scripts that are run by their path.

use model::words::listed;
use model::{Gap, path, value};

use super::launch::readings;
use crate::analyzer::{Analyzer, Call, Follow};
use crate::options::{Options, Syntax};
use crate::programs::arguments::name_arguments;

const SHELL: Syntax = Syntax::new(
    "-a -b -c -e -f -h -i -l -m -n -p -r -s -t -u -v -x -B -E -H -P --command --login --noprofile --norc \
     --noediting --posix --restricted --verbose --version --help",
    "-o -O --rcfile --init-file --init-command",
);
/// Bash takes these with one dash too, and then they are no cluster of letters.
const LONG_WITH_ONE_DASH: &str =
    "-login -noprofile -norc -noediting -posix -restricted -verbose -rcfile -init-file";
const SWITCH_USER: Syntax = Syntax::new(
    "-l --login -m -p --preserve-environment -f --fast -P --pty",
    "-c --command --session-command -u --user -s --shell -g --group -G --supp-group -w --whitelist-environment",
);

pub fn shell(analyzer: &mut Analyzer, call: &Call) -> String {
    let words = respell_options(call.arguments);
    let readings = readings(analyzer, &words, SHELL);
    analyzer.each_reading(&readings, |analyzer, options| {
        // The arguments of the code are as they were written.
        let rest = &call.arguments[words.len() - options.rest.len()..];
        run_shell(analyzer, options, rest, call)
    })
}

/// Returns the words with each option spelled as [`SHELL`] has it.
fn respell_options(words: &[String]) -> Vec<String> {
    let respell = |word: &String| match word.strip_prefix('+') {
        // `+x` switches an option off, so all that matters is whether it takes a value. `+c` is `-c`.
        Some(letters) if letters.ends_with(['o', 'O']) => "-O".into(),
        Some(letters) => if letters.contains('c') { "-c" } else { "-h" }.into(),
        None if listed(LONG_WITH_ONE_DASH, word) => format!("-{word}"),
        None if word == "-" => "--".into(),
        None => word.clone(),
    };
    words.iter().map(respell).collect()
}

fn run_shell(analyzer: &mut Analyzer, options: &Options, rest: &[String], call: &Call) -> String {
    let strict = options.has("-e") || options.values("-o").any(|name| name == "errexit");
    if options.has("-n --version --help") {
        return name_arguments(analyzer, call);
    }
    // Only fish has these.
    for line in [options.attached("--init-command"), options.attached("--command")].into_iter().flatten() {
        analyzer.shell(line, call);
    }
    match rest {
        [line, arguments @ ..] if options.has("-c --command") => {
            let line = [if options.has("-x") { "set -x\n" } else { "" }, line].concat();
            analyzer.shell_with(&line, arguments, strict, call)
        }
        [file, ..] if !options.has("-s") && file != "/dev/stdin" => shell_file(analyzer, rest, strict, call),
        _ if analyzer.is_on_socket() => {
            analyzer.gap(Gap::Code("a shell on a network socket"));
            value::unknown()
        }
        arguments => {
            let Some(text) = analyzer.visible_code(call.stdin) else { return value::unknown() };
            let arguments = [&[call.name.to_owned()], arguments].concat();
            analyzer.shell_with(&text, &arguments, strict, &Call { stdin: "", ..*call })
        }
    }
}

/// `su` and `runuser`.
pub fn switch_user(analyzer: &mut Analyzer, call: &Call) -> String {
    analyzer.as_superuser(|analyzer| {
        // With `-u`, the operands are a program and its arguments.
        let leading = analyzer.readings(call.arguments, SWITCH_USER);
        if leading.iter().any(|options| options.has("-u --user")) {
            return analyzer.each_reading(&leading, |analyzer, options| analyzer.execute(options.rest, call));
        }
        analyzer.with_options(call.arguments, SWITCH_USER.permuting(), |analyzer, options| {
            if let Some(line) = options.value("-c --command --session-command") {
                return analyzer.shell(line, call);
            }
            // What follows the user's name goes to the shell.
            let operands = options.operands.iter().skip_while(|word| **word == "-").skip(1);
            let arguments: Vec<String> = operands.map(|word| word.to_string()).collect();
            shell(analyzer, &call.with_arguments(&arguments))
        })
    })
}

/// Runs the shell script `words[0]`.
fn shell_file(analyzer: &mut Analyzer, words: &[String], strict: bool, call: &Call) -> String {
    let mut output = String::new();
    for file in analyzer.spread(&words[0]) {
        if analyzer.is_built_script(&file) {
            output += &name_arguments(analyzer, &call.with_arguments(&words[1..]));
            continue;
        }
        let Some(script) = analyzer.script(&file) else { continue };
        if !analyzer.is_recursing(&script) {
            let words = [&[file], &words[1..]].concat();
            output += &analyzer
                .within(script.file, |analyzer| analyzer.shell_with(&script.text, &words, strict, call));
        }
    }
    value::opaque_tainted(&output)
}

/// Runs the file `program` by its `#!` line. `None` where it is no script that can be followed.
pub fn executable(analyzer: &mut Analyzer, program: &str, call: &Call) -> Option<String> {
    // Running the gate's own command by its path is not naming the control plane.
    if !program.ends_with("/bin/shutgate") {
        analyzer.name(program);
    }
    let file = analyzer.local(program, Follow::Link)?;
    if analyzer.is_installed(&file) {
        return None;
    }
    let line = analyzer.first_line(program)?;
    let mut words: Vec<String> = match line.strip_prefix("#!") {
        Some(interpreter) => {
            interpreter.split_whitespace().filter(|word| *word != "-S").map(String::from).collect()
        }
        // A shell runs a text file that has no such line itself.
        None if !line.contains('\u{fffd}') && line != value::unknown() => vec!["sh".into()],
        None => return None,
    };
    let is_shell = words.iter().any(|word| path::name(word).ends_with("sh"));
    if !is_shell && !analyzer.is_just_written(program) {
        return None;
    }
    words.push(program.into());
    words.extend_from_slice(call.arguments);
    Some(analyzer.execute(&words, call))
}
