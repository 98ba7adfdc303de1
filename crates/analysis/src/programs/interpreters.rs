//! Shells and interpreters: finding the code that they are to run.

use model::words::listed;
use model::{Gap, path, value};

use super::filters;
use crate::analyzer::{Analyzer, Call, Follow};
use crate::code::{self, Language};
use crate::options::Options;

pub fn shell(analyzer: &mut Analyzer, call: &Call) -> String {
    if matches!(call.name, "su" | "runuser") {
        let options = call.options("-c --command -u -s");
        return match (options.value("-c --command"), options.before_dashes) {
            (Some(line), _) => analyzer.shell(line, call),
            (None, Some(_)) => analyzer
                .execute(call.arguments.splitn(2, |word| word == "--").last().unwrap_or_default(), call),
            (None, None) => analyzer.shell(call.stdin, &Call { stdin: "", ..*call }),
        };
    }
    // `+x` and its kin only switch an option off.
    let switched_off =
        call.arguments.iter().take_while(|word| word.starts_with('+') && !word.ends_with(['o', 'O'])).count();
    let options = Options::leading(&call.arguments[switched_off..], "-o -O --rcfile --init-file");
    let strict = options.has("-e") || options.values("-o").any(|name| name == "errexit");
    if options.has("-n --version --help") {
        return super::name_arguments(analyzer, call);
    }
    match options.rest {
        [line, arguments @ ..] if options.has("-c --command") => {
            let line = [if options.has("-x") { "set -x\n" } else { "" }, line].concat();
            analyzer.shell_with(&line, arguments, strict, call)
        }
        [file, ..] if !options.has("-s") && !listed("- /dev/stdin", file) => {
            shell_file(analyzer, options.rest, strict, call)
        }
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

/// Runs the shell script `words[0]`.
fn shell_file(analyzer: &mut Analyzer, words: &[String], strict: bool, call: &Call) -> String {
    let mut output = String::new();
    for file in analyzer.spread(&words[0]) {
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

pub fn python(analyzer: &mut Analyzer, call: &Call) -> String {
    // All that follows `-c CODE` or `-m MODULE` belongs to the code.
    let ends = |word: &String| word.starts_with('-') && !word.starts_with("--") && word.ends_with(['c', 'm']);
    let own = call
        .arguments
        .iter()
        .position(ends)
        .map_or(call.arguments.len(), |at| call.arguments.len().min(at + 2));
    let options = Options::leading(&call.arguments[..own], "-c -m -W -X");
    let rest = &call.arguments[own - options.rest.len()..];
    if let Some(module) = options.attached("-m") {
        let module = match module {
            "json.tool" | "base64" => "fold",
            "django" => "django-admin",
            module => module,
        };
        return analyzer.execute(&[&[module.to_owned()], rest].concat(), call);
    }
    interpret(analyzer, Language::Python, options.attached("-c"), rest, call)
}

pub fn other(analyzer: &mut Analyzer, call: &Call) -> String {
    let (language, inline, valued) = match call.name {
        "perl" => (Language::Perl, "-e -E", "-e -E -M -I"),
        "ruby" => (Language::Ruby, "-e", "-e -r -I"),
        "php" => (Language::Php, "-r", "-r -d"),
        "osascript" => (Language::AppleScript, "-e", "-e -l"),
        "pwsh" | "powershell" => return powershell(analyzer, call),
        _ => (
            Language::JavaScript,
            "-e --eval -p --print",
            "-e --eval -p --print -r --require --import --loader --input-type --env-file",
        ),
    };
    // Perl's and Ruby's `-i` takes a suffix, and `-pe` is `-p -e` to node.
    let in_place = |word: &String| {
        let letters = word
            .strip_prefix('-')
            .map(|word| word.trim_start_matches(|c: char| c.is_ascii_digit() || "pnlawT".contains(c)));
        matches!(language, Language::Perl | Language::Ruby)
            && letters.is_some_and(|letters| letters.starts_with('i'))
    };
    let plain = |word: &String| match word.as_str() {
        "-pe" if language == Language::JavaScript => "-p".to_owned(),
        "eval" if call.name == "deno" => "-e".into(),
        "run" if call.name == "deno" => "-q".into(),
        _ if in_place(word) => "-p".into(),
        _ => word.clone(),
    };
    let arguments: Vec<String> = call.arguments.iter().map(plain).collect();
    let options = Options::leading(&arguments, valued);
    analyzer.loaded_secrets |= options.values("--env-file").any(model::secrets::is_secret_file)
        || options.values("-r --require --import").any(|module| module == "dotenv/config");
    let lines: Vec<&str> = options.values(inline).collect();
    let text = (!lines.is_empty()).then(|| lines.join("\n"));
    if options.has_whole("-c --check -l -v --version") && text.is_none() {
        return super::name_arguments(analyzer, call);
    }
    let mut printed = String::new();
    if text.is_some() && matches!(language, Language::Perl | Language::Ruby) && options.has("-p -n") {
        let files: Vec<&str> = options.rest.iter().map(String::as_str).collect();
        let code = text.as_deref().unwrap_or_default();
        let prints = ["print", "say", "puts"].iter().any(|it| code.contains(it));
        if let Some(flag) = call.arguments.iter().find(|word| in_place(word)) {
            let (letters, suffix) = flag.split_once('i').unwrap_or_default();
            filters::edit_in_place(
                analyzer,
                &files,
                suffix,
                !prints && (options.has("-n") || letters.contains('n')),
            );
        } else if !prints && !options.has("-p") && code.starts_with("s/") {
            filters::input(analyzer, call, &files);
        } else {
            let input = filters::input(analyzer, call, &files);
            printed = if filters::drops_values(code) {
                analyzer.only_names(&input)
            } else {
                value::opaque_tainted(&input)
            };
        }
    }
    let text = text.map(|text| {
        if options.has_whole("-p --print") && language == Language::JavaScript && !text.contains(';') {
            format!("console.log({text}\n)")
        } else {
            text
        }
    });
    printed + &interpret(analyzer, language, text.as_deref(), options.rest, call)
}

fn powershell(analyzer: &mut Analyzer, call: &Call) -> String {
    let flag = |names: &str| call.arguments.iter().position(|word| listed(names, &word.to_ascii_lowercase()));
    if flag("-e -ec -enc -encodedcommand").is_some() {
        analyzer.gap(Gap::Code("decoded text"));
        return value::unknown();
    }
    if let Some(at) = flag("-f -file") {
        return interpret(analyzer, Language::PowerShell, None, &call.arguments[at + 1..], call);
    }
    let words =
        flag("-c -command").map_or(Options::leading(call.arguments, "").rest, |at| &call.arguments[at + 1..]);
    let text = words.join(" ");
    interpret(analyzer, Language::PowerShell, Some(text.as_str()).filter(|text| text.len() > 1), &[], call)
}

/// `cmd /c`, whose commands for deleting PowerShell knows by the same names.
pub fn cmd(analyzer: &mut Analyzer, call: &Call) -> String {
    let line = call.arguments.get(1..).unwrap_or_default().join(" ");
    let word = |word: &str| match word.to_ascii_lowercase().as_str() {
        "rd" | "rmdir" | "del" | "erase" => "rm -r".into(),
        "/s" | "/q" | "/f" => String::new(),
        _ => word.replace('\\', "/").replace("%USERPROFILE%", "$HOME"),
    };
    analyzer.shell(&line.split(' ').map(word).collect::<Vec<_>>().join(" "), call)
}

/// Runs `inline` code, else the file that `rest` begins with, else the standard input.
pub fn interpret(
    analyzer: &mut Analyzer,
    language: Language,
    inline: Option<&str>,
    rest: &[String],
    call: &Call,
) -> String {
    let (text, call) = match (inline, rest.split_first()) {
        (Some(text), _) => (analyzer.visible_code(text), call.with_arguments(rest)),
        (None, Some((file, arguments))) if file != "-" => {
            return program_file(analyzer, language, file, &call.with_arguments(arguments));
        }
        (None, first) => (
            analyzer.visible_code(call.stdin),
            Call { stdin: "", arguments: first.map_or(&[], |(_, rest)| rest), ..*call },
        ),
    };
    text.map_or_else(value::unknown, |text| code::run(analyzer, language, &text, &call))
}

/// A project's own programs are as opaque as compiled ones. One that the agent has just written is read.
fn program_file(analyzer: &mut Analyzer, language: Language, file: &str, call: &Call) -> String {
    if file.starts_with("http://") || file.starts_with("https://") {
        analyzer.gap(Gap::Code("downloaded code"));
    } else if analyzer.is_just_written(file) && !analyzer.is_generated(file) {
        // Never lenient: a file that this session wrote is no project's trusted script.
        return analyzer.script(file).map_or_else(value::unknown, |script| {
            code::run(analyzer, language, &script.text, &Call { name: file, ..*call })
        });
    }
    analyzer.name(file);
    let name = path::name(file);
    if super::table::knows(name) {
        return analyzer.execute(&[&[name.to_owned()], call.arguments].concat(), call);
    }
    super::unknown::run(analyzer, &Call { name, ..*call })
}
