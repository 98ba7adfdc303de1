//! Finds out what describes a program, and follows it.

use model::{Conduct, Effect, path, value};

use super::arguments::{name_arguments, name_paths};
use super::registry::{Reader, reader};
use super::wrappers::unwrap;
use super::{agents, conduct, interpreters, table, unknown};
use crate::analyzer::{Analyzer, Call, Origin};

/// Runs `program` with `call`'s arguments. `call.name` is set here.
pub fn run(analyzer: &mut Analyzer, program: &str, call: &Call) -> String {
    if path::name(program).contains(|c| value::is_hole(c) && c != value::FRESH) {
        return unresolved(analyzer, program, call);
    }
    let name = canonical(program);
    let call = &Call { name: &name, ..*call };
    let reader = reader(&name);
    let known = reader.is_some() || unwrap::knows(&name) || table::knows(&name);
    analyzer.blame(&name);
    let words: Vec<String> =
        std::iter::once(program.to_owned()).chain(call.arguments.iter().cloned()).collect();
    agents::handed_over(analyzer, &words, call);
    let conduct = if analyzer.extras.conduct { conduct::of(call) } else { Conduct::default() };
    analyzer.as_program(Effect::Run { words, known, conduct }, |analyzer| {
        follow(analyzer, program, reader, known, call)
    })
}

fn follow(
    analyzer: &mut Analyzer,
    program: &str,
    reader: Option<Reader>,
    known: bool,
    call: &Call,
) -> String {
    let in_bin = path::parent(program)
        .is_some_and(|directory| matches!(path::name(directory), "bin" | ".bin" | "sbin"));
    if program.contains('/')
        && !(known && in_bin)
        && let Some(output) = interpreters::executable(analyzer, program, call)
    {
        return output;
    }
    if !known
        && let Some(script) = written_command(analyzer, program, call)
        && let Some(output) = interpreters::executable(analyzer, &script, call)
    {
        // Another program of that name may come first, so this counts as well.
        return output + &unknown::run(analyzer, call);
    }
    unwrap::unwrap(analyzer, call, |analyzer| own_effects(analyzer, reader, known, call))
}

/// Returns the file that the session wrote and that the bare name `program` may stand for, by a `PATH` that the
/// call has set or by the one that `npx` and its kin set.
fn written_command(analyzer: &Analyzer, program: &str, call: &Call) -> Option<String> {
    if program.contains('/') {
        return None;
    }
    let search_path = call.variables.exported("PATH").unwrap_or_default();
    let directories = search_path.split(':').filter(|it| !it.is_empty()).chain(["node_modules/.bin"]);
    directories
        .map(|directory| path::join(directory, program))
        .find(|file| analyzer.kind(file).is_some() && analyzer.is_just_written(file))
}

/// Reports what a program does itself, as opposed to a command that it wraps.
fn own_effects(analyzer: &mut Analyzer, reader: Option<Reader>, known: bool, call: &Call) -> String {
    let listed = table::apply(analyzer, call);
    match (reader, listed) {
        (Some(reader), listed) => reader(analyzer, call) + &listed.unwrap_or_default(),
        (None, Some(output)) => {
            name_paths(analyzer, call);
            output
        }
        (None, None) if known => {
            name_paths(analyzer, call);
            unknown::setup_output(analyzer, call)
                .unwrap_or_else(|| analyzer.reworking(call.arguments, call.stdin))
        }
        (None, None) => unknown::run(analyzer, call),
    }
}

/// A program's name as the tables know it: `/usr/bin/python3.12` is `python`.
fn canonical(program: &str) -> String {
    // zsh expands `=rm` to the path of `rm`, and macOS finds `RM`.
    let name = path::name(program).trim_start_matches('=').to_ascii_lowercase();
    let name = name.strip_suffix(".exe").unwrap_or(&name);
    match name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.') {
        stem @ ("python" | "pypy" | "pip" | "perl" | "ruby" | "php") => stem.into(),
        _ if name.starts_with("mkfs.") || name.starts_with("newfs_") => "mkfs".into(),
        _ => name.into(),
    }
}

/// A command whose name is a file's text or one of several is followed. Any other cannot be.
fn unresolved(analyzer: &mut Analyzer, program: &str, call: &Call) -> String {
    analyzer.blame("this command");
    if let Some(origin @ (Origin::Contents(_) | Origin::List(_) | Origin::Found(..))) =
        analyzer.sole_origin(program)
    {
        let lines = analyzer.spread(program);
        if lines != [program] {
            let arguments: Vec<String> = call.arguments.iter().map(|word| value::quote(word)).collect();
            let text =
                lines.iter().map(|line| format!("{line} {}\n", arguments.join(" "))).collect::<String>();
            let file = if let Origin::Contents(file) = origin { Some(file.into()) } else { None };
            return analyzer.within(file, |analyzer| analyzer.shell(&text, call));
        }
    }
    analyzer.unseen(program);
    name_arguments(analyzer, call)
}
