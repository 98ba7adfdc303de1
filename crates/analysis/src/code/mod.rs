//! Code in languages other than the shell's.
//!
//! `syntax` lowers each language to one small tree. `evaluate` follows that tree down every branch, with
//! `value`s that may be only partly known. The `Evaluator` holds its state, in the parts `variables`, `calls`,
//! `modules`, `budget` and `databases`. Each call that the snippet does not define itself goes through a trait to
//! `library`, which says once, for all languages, what such a call does.

mod budget;
mod calls;
mod databases;
mod evaluate;
mod evaluator;
mod filter;
mod language;
mod library;
mod modules;
mod run;
mod syntax;
mod value;
mod variables;

pub use language::Language;
pub use modules::{JAVASCRIPT_ENDINGS, python_roots};
pub use run::{print, run, run_connected};
pub use syntax::{has_word, only_substitutes};
