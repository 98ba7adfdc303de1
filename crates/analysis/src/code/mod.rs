//! Code in languages other than the shell's.
//!
//! `syntax` lowers each language to one small tree. The `Evaluator` follows that tree down every
//! branch, with `value`s that may be only partly known, and hands each call that the snippet does not
//! define itself to `library`, which says once, for all languages, what such a call does.

mod evaluate;
mod filter;
mod library;
mod syntax;
mod value;
mod variables;

use crate::analyzer::{Analyzer, Call};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    /// Also a Django or Flask console.
    Python,
    /// Also TypeScript.
    JavaScript,
    Mongo,
    Perl,
    /// Also a Rails console.
    Ruby,
    /// Also Laravel's tinker.
    Php,
    PowerShell,
    AppleScript,
    Awk,
}

/// Reports the effects of `text`, and returns what it would print. `call.arguments` are the code's own
/// (`sys.argv[1..]`), and `call.name` is its file, if it has one.
/// `text` may have holes where the shell put unknown values into it.
pub fn run(analyzer: &mut Analyzer, language: Language, text: &str, call: &Call) -> String {
    // Most awk only prints fields, and then there is nothing to follow.
    if language == Language::Awk && !["system", "|", ">", "ENVIRON"].iter().any(|sign| text.contains(sign)) {
        return model::value::unknown();
    }
    let directory = analyzer.site.cwd.clone();
    let printed = evaluate::Evaluator::new(analyzer, language, text, call).run(text);
    analyzer.site.cwd = directory;
    analyzer.status = shell::Status::Either;
    printed
}
