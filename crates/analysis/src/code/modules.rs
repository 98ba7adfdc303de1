//! The snippet and the local modules that it has imported. Each has variables of its own.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::syntax::{Function, Node};
use super::value::Value;
use super::variables::Variables;
use crate::analyzer::{Analyzer, Call};

/// What JavaScript's loaders add to the name of a module to find its file.
pub const JAVASCRIPT_ENDINGS: [&str; 6] = ["", ".js", ".ts", ".tsx", ".mjs", ".cjs"];
/// The number of the snippet itself.
const MAIN: usize = 0;

/// Returns the working directory, and the directories of `PYTHONPATH`.
pub fn python_roots(analyzer: &mut Analyzer, call: &Call) -> Vec<String> {
    let list = call.variables.exported("PYTHONPATH").or_else(|| analyzer.variable("PYTHONPATH"));
    let listed = list.iter().flat_map(|list| list.split(':')).filter(|root| !root.is_empty());
    ["."].into_iter().chain(listed).map(String::from).collect()
}

pub struct Modules {
    all: Vec<Module>,
    current: usize,
    /// The module of each function that is not the snippet's. The function is kept, so that no other gets its address.
    owners: BTreeMap<*const Function, (Rc<Function>, usize)>,
    /// The directories that the code has added to Python's search path.
    pub added_roots: Vec<String>,
}

#[derive(Default)]
struct Module {
    file: Option<String>,
    /// The names that it has been imported by.
    names: Vec<String>,
    /// These are lent to the evaluator while the module is the current one.
    variables: Variables,
    /// What it has assigned to the members of any object, which is how CommonJS exports.
    members: BTreeMap<String, Value>,
}

impl Modules {
    pub fn new() -> Self {
        Self { all: vec![Module::default()], current: MAIN, owners: BTreeMap::new(), added_roots: Vec::new() }
    }

    /// Returns the file of the code that is being evaluated, if that code was imported.
    pub fn imported_file(&self) -> Option<&str> {
        self.all[self.current].file.as_deref()
    }

    /// Notes that `file` is imported as `name`. Returns its number the first time, when it has yet to run.
    pub fn add(&mut self, file: &str, name: &str) -> Option<usize> {
        if let Some(known) = self.all.iter_mut().find(|module| module.file.as_deref() == Some(file)) {
            known.names.retain(|other| other != name);
            known.names.push(name.into());
            return None;
        }
        self.all.push(Module { file: Some(file.into()), names: vec![name.into()], ..Module::default() });
        Some(self.all.len() - 1)
    }

    /// Makes `module` the current one, with its variables in `lent`. Returns the one that was current.
    pub fn switch(&mut self, module: usize, lent: &mut Variables) -> usize {
        std::mem::swap(lent, &mut self.all[self.current].variables);
        std::mem::swap(lent, &mut self.all[module].variables);
        std::mem::replace(&mut self.current, module)
    }

    pub fn define(&mut self, function: &Rc<Function>) {
        if self.current != MAIN {
            self.owners.insert(Rc::as_ptr(function), (function.clone(), self.current));
        }
    }

    pub fn owner(&self, function: &Rc<Function>) -> usize {
        self.owners.get(&Rc::as_ptr(function)).map_or(MAIN, |(_, module)| *module)
    }

    pub fn note_member(&mut self, key: &str, value: &Value) {
        if self.current != MAIN {
            self.all[self.current].members.insert(key.into(), value.clone());
        }
    }

    /// Returns what the dotted `name` may stand for in the imported modules. `lent` are the current one's variables.
    pub fn callees(&self, name: &str, lent: &Variables) -> Vec<Value> {
        let mut found = Vec::new();
        for (number, module) in self.all.iter().enumerate() {
            let variables = if number == self.current { lent } else { &module.variables };
            let exports = module.members.get("exports");
            for rest in module.names.iter().filter_map(|own| name.strip_prefix(own.as_str())) {
                match rest.rsplit_once('.') {
                    None if rest.is_empty() => found.extend(exports),
                    Some((between, last)) if rest.starts_with('.') => {
                        // The names of libraries are kept without this ending.
                        for key in [last.to_owned(), format!("{last}Sync")] {
                            let exported = exports.and_then(|it| it.field(&key)).or(module.members.get(&key));
                            let global = variables.get(&key).filter(|_| between.is_empty());
                            let field =
                                variables.get(between.trim_start_matches('.')).and_then(|it| it.field(&key));
                            found.extend(exported.or(global).or(field).or(variables.get(&format!(".{key}"))));
                        }
                    }
                    _ => {}
                }
            }
        }
        let is_callee = |value: &Value| match value {
            Value::Object(object) => object.name != name,
            value => matches!(value, Value::Function(_)),
        };
        found.into_iter().cloned().flat_map(Value::alternatives).filter(is_callee).collect()
    }
}

/// Returns whether `test` only holds in the file that the interpreter was started on.
pub fn tests_for_main(test: &Node) -> bool {
    let Node::Call(callee, operands) = test else { return member(test, "main").is_some_and(is_meta) };
    match &**callee {
        Node::Library(name) if name == "operator.and" => operands.iter().any(tests_for_main),
        Node::Library(name) if name == "operator.equals" => operands.iter().any(names_main),
        _ => false,
    }
}

/// Returns whether `node` is `"__main__"` or `require.main`, or is made from `process.argv[1]`.
fn names_main(node: &Node) -> bool {
    let is_named = |node: &Node, wanted: &str| matches!(node, Node::Name(name) if name == wanted);
    match node {
        Node::Text(text) => text == "__main__",
        Node::Call(_, parts) | Node::Join(parts) => parts.iter().any(names_main),
        _ => {
            member(node, "main").is_some_and(|it| is_named(it, "require"))
                || member(node, "1")
                    .and_then(|it| member(it, "argv"))
                    .is_some_and(|it| is_named(it, "process"))
                || member(node, "href").is_some_and(names_main)
        }
    }
}

fn is_meta(node: &Node) -> bool {
    matches!(node, Node::Library(name) if name == "import.meta")
}

/// Returns the object, where `node` is its member `key`.
fn member<'n>(node: &'n Node, key: &str) -> Option<&'n Node> {
    let Node::Member(object, name) = node else { return None };
    matches!(&**name, Node::Text(name) if name == key).then_some(object)
}
