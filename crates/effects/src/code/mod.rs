//! Code in languages other than the shell's.

use crate::analyzer::Analyzer;
use crate::programs::Call;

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
/// (`sys.argv[1..]`). `text` may have holes where the shell put unknown values into it.
pub fn run(_analyzer: &mut Analyzer, _language: Language, _text: &str, _call: &Call) -> String {
    shell::value::unknown()
}
