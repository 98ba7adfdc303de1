//! The state of one snippet's evaluation, in parts that know nothing of each other.

use std::collections::BTreeSet;

use model::value::UNKNOWN;

use super::budget::Budget;
use super::calls::Calls;
use super::databases::Databases;
use super::language::Language;
use super::modules::Modules;
use super::value::{Arguments, Object, Value};
use super::variables::Variables;
use crate::analyzer::{Analyzer, Call};
use crate::database::location::Database;

/// Gives a meaning to all that a snippet does not define itself.
///
/// A library calls back into the snippet's functions, so the evaluator reaches it only through this trait.
pub trait Library {
    /// Returns what a name stands for that the snippet has not assigned.
    fn global(&self, evaluator: &mut Evaluator, name: &str) -> Value;
    /// Returns what a library's dotted name stands for.
    fn resolve(&self, evaluator: &mut Evaluator, name: &str) -> Value;
    fn member(&self, evaluator: &mut Evaluator, object: &Value, key: &str) -> Value;
    /// Follows `object[key] = value`, where the object is not the snippet's own.
    fn set_member(&self, evaluator: &mut Evaluator, object: &Value, key: &str, value: &Value);
    fn call(&self, evaluator: &mut Evaluator, callee: &Object, arguments: &Arguments) -> Value;
    fn method(&self, evaluator: &mut Evaluator, receiver: &Value, name: &str, arguments: &Arguments)
    -> Value;
    /// Returns what `receiver` becomes, where the method changes it in place.
    fn mutate(
        &self,
        evaluator: &mut Evaluator,
        receiver: &Value,
        name: &str,
        arguments: &Arguments,
    ) -> Option<Value>;
    /// Follows what a loop over `source` does besides yielding elements.
    fn iterate(&self, evaluator: &mut Evaluator, source: &Value);
    /// Returns whether the function `name` deletes files or starts processes.
    fn is_harmful(&self, name: &str) -> bool;
}

pub struct Evaluator<'e, 'w> {
    pub analyzer: &'e mut Analyzer<'w>,
    pub call: &'e Call<'e>,
    pub language: Language,
    pub library: &'static dyn Library,
    pub variables: Variables,
    pub modules: Modules,
    pub branch: Branch,
    pub calls: Calls,
    pub budget: Budget,
    pub files: OpenFiles,
    pub databases: Databases,
    pub process: Process,
}

/// What is known of the way to the code that is being evaluated.
#[derive(Clone, Copy, Default)]
pub struct Branch {
    /// The code may or may not run.
    pub is_conditional: bool,
    /// The arguments of its function are a guess, as the snippet never calls it. Only what resolves counts.
    pub is_guess: bool,
    /// A test has found a file missing, as before writing a default.
    pub found_missing: bool,
}

/// What the snippet has done with the files that it has opened.
#[derive(Default)]
pub struct OpenFiles {
    /// The absolute paths that it has read. Writing one of them back is an edit.
    pub read: BTreeSet<String>,
    /// The absolute paths of files open for update that have been cut to nothing, and not written since.
    pub emptied: BTreeSet<String>,
    /// Files that it has opened for writing. A handle that was opened on one before now reads nothing.
    pub truncated: BTreeSet<String>,
}

/// The process that runs the snippet.
#[derive(Default)]
pub struct Process {
    pub printed: String,
    /// What its parser of command lines has been told to expect, each with its value.
    pub declared_arguments: Vec<(String, Value)>,
    /// Where its socket has connected to.
    pub peer: Option<String>,
}

impl<'e, 'w> Evaluator<'e, 'w> {
    /// `database` is the one that the snippet's models use unless it says otherwise.
    pub fn new(
        analyzer: &'e mut Analyzer<'w>,
        language: Language,
        call: &'e Call<'e>,
        library: &'static dyn Library,
        database: Database,
    ) -> Self {
        Self {
            analyzer,
            call,
            language,
            library,
            variables: Variables::default(),
            modules: Modules::new(),
            branch: Branch::default(),
            calls: Calls::default(),
            budget: Budget::default(),
            files: OpenFiles::default(),
            databases: Databases::new(database),
            process: Process::default(),
        }
    }

    pub fn member(&mut self, object: &Value, key: &str) -> Value {
        self.library.member(self, object, key)
    }

    pub fn method(&mut self, receiver: &Value, name: &str, arguments: &Arguments) -> Value {
        self.library.method(self, receiver, name, arguments)
    }

    /// Runs `body` with the variables of `module`.
    pub fn in_module<T>(&mut self, module: usize, body: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.modules.switch(module, &mut self.variables);
        let result = body(self);
        self.modules.switch(outer, &mut self.variables);
        result
    }

    /// Adds `text` to what the snippet prints.
    pub fn show(&mut self, text: &str) {
        self.process.printed.extend(self.branch.is_conditional.then_some(UNKNOWN));
        self.process.printed.push_str(text);
    }
}
