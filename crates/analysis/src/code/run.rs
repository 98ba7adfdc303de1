//! The ways in: each evaluates one snippet, and reports what is still open at its end.

use model::value::{self, UNKNOWN};

use super::evaluator::Evaluator;
use super::language::Language;
use super::library::KnownLibraries;
use super::value::Value;
use crate::analyzer::{Analyzer, Call};
use crate::database::environment;
use crate::database::location::Database;

/// Reports the effects of `text`, and returns what it would print. `call.arguments` are the code's own
/// (`sys.argv[1..]`), and `call.name` is its file, if it has one.
/// `text` may have holes where the shell put unknown values into it.
pub fn run(analyzer: &mut Analyzer, language: Language, text: &str, call: &Call) -> String {
    // Most awk only prints fields, and then there is nothing to follow.
    if language == Language::Awk && !["system", "|", ">", "ENVIRON"].iter().any(|sign| text.contains(sign)) {
        return value::unknown();
    }
    let database = configured_database(analyzer, language, call);
    evaluate(Evaluator::new(analyzer, language, call, &KnownLibraries, database), text, |_, _| {})
}

/// Like [`run`], but the value of the last statement is printed too, as by `node -p`.
pub fn print(analyzer: &mut Analyzer, language: Language, text: &str, call: &Call) -> String {
    let database = configured_database(analyzer, language, call);
    let evaluator = Evaluator::new(analyzer, language, call, &KnownLibraries, database);
    evaluate(evaluator, text, |evaluator, last| evaluator.show(&(last.text() + "\n")))
}

/// Like [`run`], for a console that is connected to `database`.
pub fn run_connected(
    analyzer: &mut Analyzer,
    language: Language,
    text: &str,
    database: Database,
    call: &Call,
) -> String {
    evaluate(Evaluator::new(analyzer, language, call, &KnownLibraries, database), text, |_, _| {})
}

fn configured_database(analyzer: &Analyzer, language: Language, call: &Call) -> Database {
    environment::of_framework(analyzer, &call.with_arguments(&[]), language.third_slash())
        .unwrap_or_else(Database::unknown)
}

fn evaluate(mut evaluator: Evaluator, text: &str, with_last: impl FnOnce(&mut Evaluator, Value)) -> String {
    let directory = evaluator.analyzer.site.cwd.clone();
    let last = evaluator.source(text);
    with_last(&mut evaluator, last);
    evaluator.run_remaining_functions();
    let Evaluator { analyzer, files, databases, process, .. } = evaluator;
    files.emptied.iter().for_each(|path| analyzer.write(path, ""));
    databases.finish(analyzer);
    analyzer.site.cwd = directory;
    analyzer.status = shell::Status::Either;
    if process.printed.is_empty() { UNKNOWN.into() } else { process.printed }
}
