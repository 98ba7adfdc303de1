//! Picks the reader for a language.

use super::recovery::{self, Lowered};
use super::{applescript, javascript, loose, powershell, python};
use crate::code::language::Language;

pub fn lower(source: &str, language: Language) -> Lowered {
    let tree = match language {
        Language::Python => return recovery::lower(source, python::parse, false),
        Language::JavaScript => return recovery::lower(source, javascript::parse, false),
        Language::Mongo => return recovery::lower(&without_shell_commands(source), javascript::parse, true),
        Language::Perl | Language::Ruby | Language::Php | Language::Awk => loose::lower(source, language),
        Language::PowerShell => powershell::lower(source),
        Language::AppleScript => applescript::lower(source),
    };
    Lowered { tree, is_complete: true }
}

/// Rewrites the commands of MongoDB's shell, such as `use app`, as JavaScript.
fn without_shell_commands(source: &str) -> String {
    let rewrite = |piece: &str| match piece.trim_end_matches(';').split_whitespace().collect::<Vec<_>>()[..] {
        ["use", database] if !database.contains(['(', '"']) => format!("use(\"{database}\");"),
        ["show", _] => String::new(),
        _ => piece.into(),
    };
    source.split_inclusive(['\n', ';']).map(rewrite).collect()
}
