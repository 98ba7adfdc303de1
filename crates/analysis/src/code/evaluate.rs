//! Follows the tree down every branch, and into the functions that the snippet defines.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::rc::Rc;

use model::value::UNKNOWN;
use model::{Act, Gap};

use super::syntax::{self, Function, Node};
use super::value::{Arguments, Value, concatenate};
use super::variables::Variables;
use super::{Language, filter};
use crate::analyzer::{Analyzer, Call};
use crate::programs::is_disposable;

/// Nested loops repeat their bodies no more often than this. Past it, one pass stands for all.
const MAX_PASSES: usize = 256;
/// A larger value is unknown.
const MAX_PARTS: usize = 1024;
/// After this much work the code is a whole program, and is followed coarsely: values stay small, a loop
/// gets one pass, and a function is entered again only with text that is known.
const FINE_WORK: usize = 50_000;
const MAX_COARSE_PARTS: usize = 24;
const MAX_COARSE_CALLS: usize = 8;
const MAX_JOINED: usize = 8;
/// Of nodes and calls together.
const DEEPEST: usize = 2 * syntax::MAX_DEPTH;
/// How much work counts as one of the analyzer's steps.
const WORK_PER_STEP: usize = 16;

pub struct Evaluator<'e, 'w> {
    pub analyzer: &'e mut Analyzer<'w>,
    pub call: &'e Call<'e>,
    pub language: Language,
    pub variables: Variables,
    pub printed: String,
    /// The paths that the snippet has read. Writing one of them back is an edit.
    pub read: BTreeSet<String>,
    /// Files open for update that have been cut to nothing, and not written since. Their paths are absolute.
    pub emptied: BTreeSet<String>,
    /// Files that it had opened for reading, and has since opened for writing. What is read of them now is empty.
    pub cut: BTreeSet<String>,
    /// What its parser of command lines has been told to expect, each with its value.
    pub declared: Vec<(String, Value)>,
    /// Modules of which every name has been imported.
    pub opened_modules: Vec<String>,
    /// The snippet sets up a database in memory, which its models are taken to use.
    pub in_memory: bool,
    pub makes_tables: bool,
    /// It names the flag with which `os.open` empties a file. Flags are numbers, which are not followed.
    pub truncates: bool,
    /// In a function that the snippet never calls, whose arguments are a guess. Only what resolves counts.
    pub guessing: bool,
    /// In a branch that has found a file missing, as before writing a default.
    pub creating: bool,
    /// How many deletes that a query builder has begun have no `where` yet.
    pub open_deletes: usize,
    /// Where its socket has connected to.
    pub peer: Option<String>,
    /// How many branches enclose this place.
    pub doubt: usize,
    /// The latest variables that hold a path, each with the one that its last part came from.
    ends_in: VecDeque<(String, String)>,
    uncalled: Vec<Rc<Function>>,
    /// The functions being run, each with what it may return.
    calls: Vec<(Rc<Function>, Vec<Value>)>,
    passes: usize,
    depth: usize,
    work: usize,
    /// How often each function has been entered since the work became coarse.
    entered: BTreeMap<*const Function, usize>,
    gave_up: bool,
}

impl<'e, 'w> Evaluator<'e, 'w> {
    pub fn new(analyzer: &'e mut Analyzer<'w>, language: Language, source: &str, call: &'e Call<'e>) -> Self {
        // An imported Flask app has its engine already, whatever is put in its configuration afterwards.
        let comes_too_late = source.contains(".config[") && !source.contains("Flask(");
        let in_memory = source.contains(":memory:") && !comes_too_late
            || is_disposable(analyzer, &call.with_arguments(&[]));
        Self {
            analyzer,
            call,
            language,
            variables: Variables::default(),
            printed: String::new(),
            read: BTreeSet::new(),
            emptied: BTreeSet::new(),
            cut: BTreeSet::new(),
            declared: Vec::new(),
            opened_modules: Vec::new(),
            in_memory,
            makes_tables: ["CREATE TABLE", "create table", "create_all"]
                .iter()
                .any(|sign| source.contains(sign)),
            truncates: source.contains("O_TRUNC"),
            guessing: false,
            creating: false,
            open_deletes: 0,
            peer: None,
            doubt: 0,
            ends_in: VecDeque::new(),
            uncalled: Vec::new(),
            calls: Vec::new(),
            passes: 1,
            depth: 0,
            work: 0,
            entered: BTreeMap::new(),
            gave_up: false,
        }
    }

    /// Returns what the code prints.
    pub fn run(mut self, source: &str) -> String {
        self.source(source);
        self.guessing = true;
        for function in std::mem::take(&mut self.uncalled) {
            self.maybe(|this| this.invoke(&function, &Arguments(Vec::new())));
        }
        self.emptied.iter().for_each(|path| self.analyzer.write(path, ""));
        if self.open_deletes > 0 {
            self.analyzer.act(Act::DestroyData, "delete every row of a table");
        }
        if self.printed.is_empty() { UNKNOWN.into() } else { self.printed }
    }

    pub fn source(&mut self, source: &str) -> Value {
        self.spend(source.len() / WORK_PER_STEP);
        self.evaluate(&syntax::lower(source, self.language))
    }

    pub fn give_up(&mut self) {
        self.gave_up = true;
        self.analyzer.gap(Gap::Limit("inline code nests over 200 levels deep"));
    }

    fn spend(&mut self, work: usize) {
        let steps = (self.work + work) / WORK_PER_STEP - self.work / WORK_PER_STEP;
        self.work += work;
        self.gave_up = self.gave_up || !(0..steps).all(|_| self.analyzer.spend());
    }

    fn is_coarse(&self) -> bool {
        self.work > FINE_WORK
    }

    pub fn evaluate(&mut self, node: &Node) -> Value {
        if self.depth == DEEPEST {
            self.give_up();
        }
        if self.gave_up {
            return Value::unknown();
        }
        self.depth += 1;
        let value = self.value_of(node);
        self.depth -= 1;
        self.spend(value.weight());
        value.at_most(if self.is_coarse() { MAX_COARSE_PARTS } else { MAX_PARTS })
    }

    fn value_of(&mut self, node: &Node) -> Value {
        match node {
            Node::Text(text) => Value::Text(text.clone()),
            Node::Name(name) => self.variables.get(name).cloned().unwrap_or_else(|| self.global(name)),
            Node::Library(name) => self.library(name, None),
            Node::Join(pieces) => concatenate(&self.values(pieces)),
            Node::List(nodes) => Value::List(self.values(nodes)),
            Node::Spread(inner) => self.evaluate(inner),
            Node::Record(fields) => self.record(fields),
            Node::Member(object, key) => {
                let (object, key) = (self.evaluate(object), self.evaluate(key));
                self.member(&object, &key.text())
            }
            Node::Call(callee, arguments) => self.call_node(callee, arguments),
            Node::Function(function) => {
                self.uncalled.extend(function.called_elsewhere.then(|| function.clone()));
                Value::Function(function.clone())
            }
            Node::Assign { target, value: written, local } => {
                let value = self.evaluate(written);
                self.assign(target, value.clone(), *local);
                if let (Node::Name(path), Some(part)) = (&**target, filter::last_part(written)) {
                    self.ends_in.truncate(MAX_JOINED);
                    self.ends_in.push_front((path.clone(), part.into()));
                }
                value
            }
            Node::Block(nodes) => self.block(nodes),
            Node::If { test, then, otherwise } => {
                self.evaluate(test);
                Value::either([self.branch(test, true, then), self.branch(test, false, otherwise)])
            }
            Node::For { target, source, body } => self.for_each(target, source, body),
            Node::Return(value) => {
                let value = self.evaluate(value);
                self.calls.last_mut().into_iter().for_each(|(_, results)| results.push(value.clone()));
                Value::nothing()
            }
            Node::Jump => Value::nothing(),
            Node::Opaque(nodes) => Value::List(self.values(nodes)).opaque_tainted(),
        }
    }

    fn values(&mut self, nodes: &[Node]) -> Vec<Value> {
        let mut values = Vec::with_capacity(nodes.len());
        for node in nodes {
            match (node, self.evaluate(node)) {
                (Node::Spread(_), value @ (Value::List(_) | Value::Either(_))) => {
                    values.append(&mut value.elements())
                }
                (_, value) => values.push(value),
            }
        }
        values
    }

    fn record(&mut self, nodes: &[(Node, Node)]) -> Value {
        let mut fields = Vec::with_capacity(nodes.len());
        for (key, value) in nodes {
            match (self.evaluate(key).text(), self.evaluate(value)) {
                (key, Value::Record(mut spread)) if key.is_empty() => fields.append(&mut spread),
                field => fields.push(field),
            }
        }
        Value::Record(fields)
    }

    fn block(&mut self, nodes: &[Node]) -> Value {
        let mut last = Value::nothing();
        for node in nodes {
            last = self.evaluate(node);
            // The rest is only reached where the test of an early exit has failed.
            if let Node::If { test, then, .. } = node
                && leaves(then)
            {
                self.narrow(test, false);
            }
        }
        last
    }

    /// Runs `body`, which may or may not happen.
    pub fn maybe<T>(&mut self, body: impl FnOnce(&mut Self) -> T) -> T {
        self.doubt += 1;
        self.variables.enter(false);
        let result = body(self);
        self.variables.leave();
        self.doubt -= 1;
        result
    }

    fn branch(&mut self, test: &Node, outcome: bool, body: &Node) -> Value {
        let creating = self.creating;
        self.creating |= filter::finds_nothing(test, outcome);
        let value = self.maybe(|this| {
            this.narrow(test, outcome);
            this.evaluate(body)
        });
        self.creating = creating;
        value
    }

    fn narrow(&mut self, test: &Node, outcome: bool) {
        let Some((tested, names)) = filter::of(test, outcome, &self.variables) else { return };
        let paths = self.ends_in.iter().filter(|(_, part)| *part == tested).map(|(path, _)| path.as_str());
        for name in paths.chain([&*tested]) {
            if let Some(value) = self.variables.get(name) {
                self.variables.set(name, filter::narrow(value, &names), true);
            }
        }
    }

    fn for_each(&mut self, target: &Node, source: &Node, body: &Node) -> Value {
        let source = self.evaluate(source);
        self.read_from(&source);
        let results = self.repeat(&source, |this, element| {
            this.assign(target, element, true);
            this.evaluate(body)
        });
        Value::List(if matches!(body, Node::Spread(_)) { results.flattened() } else { results.elements() })
    }

    /// The list of what `body` yields for each element of `source`.
    pub fn repeat(&mut self, source: &Value, mut body: impl FnMut(&mut Self, Value) -> Value) -> Value {
        let (mut elements, passes) = (source.elements(), self.passes);
        // A list that looks empty may have been filled in a way that was not followed.
        let guessed = elements.is_empty();
        if guessed || elements.len() * passes > MAX_PASSES || self.is_coarse() {
            elements = vec![if guessed { Value::unknown() } else { Value::either(elements) }];
        }
        self.passes *= elements.len();
        let guessing = self.guessing;
        self.guessing |= guessed;
        let results = self.maybe(|this| elements.into_iter().map(|element| body(this, element)).collect());
        (self.passes, self.guessing) = (passes, guessing);
        Value::List(results)
    }

    fn assign(&mut self, target: &Node, value: Value, local: bool) {
        match target {
            Node::Name(name) => {
                self.ends_in.retain(|(path, part)| path != name && part != name);
                self.variables.set(name, value, local);
            }
            Node::Spread(rest) => self.assign(rest, value, local),
            Node::List(targets) => {
                for (at, target) in targets.iter().enumerate() {
                    let element = self.member(&value, &at.to_string());
                    self.assign(target, element, local);
                }
            }
            Node::Record(targets) => {
                for (key, target) in targets {
                    let key = self.evaluate(key).text();
                    let field = self.member(&value, &key);
                    self.assign(target, field, local);
                }
            }
            Node::Member(object, key) => {
                let key = self.evaluate(key).text();
                if let (Value::Record(mut fields), Node::Name(name)) = (self.evaluate(object), &**object) {
                    fields.push((key, value));
                    self.variables.set(name, Value::Record(fields), false);
                }
            }
            _ => {}
        }
    }

    fn call_node(&mut self, callee: &Node, arguments: &[Node]) -> Value {
        let Node::Member(object, method) = callee else {
            let (callee, arguments) = (self.evaluate(callee), Arguments(self.values(arguments)));
            return self.apply(&callee, &arguments);
        };
        let (receiver, method) = (self.evaluate(object), self.evaluate(method).text());
        let arguments = Arguments(self.values(arguments));
        if let (Node::Name(name), Value::List(elements)) = (&**object, &receiver)
            && matches!(method.as_str(), "append" | "push" | "add" | "extend")
        {
            let added = if method == "extend" { arguments.at(0).elements() } else { arguments.0 };
            self.variables.set(name, Value::List([elements.clone(), added].concat()), false);
            return Value::unknown();
        }
        if let (Node::Name(name), Some(settings)) =
            (&**object, self.secret_settings(&receiver, &method, &arguments))
        {
            self.variables.set(name, settings, false);
            return Value::unknown();
        }
        let mut receivers = receiver.alternatives();
        receivers.extend(receivers.is_empty().then(Value::unknown));
        Value::either(receivers.iter().map(|receiver| self.method(receiver, &method, &arguments)))
    }

    pub fn apply(&mut self, callee: &Value, arguments: &Arguments) -> Value {
        match callee {
            Value::Function(function) => self.invoke(function, arguments),
            Value::Object(object) => self.call_library(object, arguments),
            Value::Either(callees) => {
                Value::either(callees.iter().map(|callee| self.apply(callee, arguments)))
            }
            _ => self.call_back(arguments, Value::unknown()),
        }
    }

    /// Calls each function among `arguments` with `result`, as a library would, and returns `result`.
    pub fn call_back(&mut self, arguments: &Arguments, result: Value) -> Value {
        let mut callbacks = Vec::new();
        for argument in &arguments.0 {
            argument.visit(&mut |value| {
                if let Value::Function(function) = value {
                    callbacks.push(function.clone());
                }
            });
        }
        for function in callbacks {
            // Node passes an error first.
            let given = function.parameters.iter().map(|(target, _)| match target {
                Node::Name(name) if name.starts_with("err") => Value::unknown(),
                _ => result.clone(),
            });
            self.maybe(|this| this.invoke(&function, &Arguments(given.collect())));
        }
        result
    }

    fn invoke(&mut self, function: &Rc<Function>, arguments: &Arguments) -> Value {
        if self.calls.iter().any(|(running, _)| Rc::ptr_eq(running, function)) {
            return Value::unknown();
        }
        if self.is_coarse() {
            let is_known = |value: &Value| matches!(value, Value::Text(text) if model::value::is_known(text));
            // A call from the top level is always followed, since there are only so many of them.
            let most = if arguments.0.iter().any(is_known) { MAX_COARSE_CALLS } else { 1 };
            let entered = self.entered.entry(Rc::as_ptr(function)).or_default();
            *entered += 1;
            if *entered > most && !self.calls.is_empty() {
                return arguments.all().opaque_tainted();
            }
        }
        self.uncalled.retain(|other| !Rc::ptr_eq(other, function));
        self.calls.push((function.clone(), Vec::new()));
        self.variables.enter(true);
        self.bind(function, arguments);
        self.evaluate(&function.body);
        self.variables.leave();
        let results = self.calls.pop().map(|(_, results)| results).unwrap_or_default();
        if results.is_empty() { Value::unknown() } else { Value::either(results) }
    }

    fn bind(&mut self, function: &Function, arguments: &Arguments) {
        let by_name = |value: &Value, target: &Node| match target {
            Node::Name(name) if self.language == Language::Python => value.field(name).cloned(),
            _ => None,
        };
        let last = arguments.0.last();
        let named: Vec<_> = function.parameters.iter().map(|(target, _)| by_name(last?, target)).collect();
        let positional = &arguments.0[..arguments.0.len() - usize::from(named.iter().any(Option::is_some))];
        for (at, ((target, default), named)) in function.parameters.iter().zip(named).enumerate() {
            let value = match (target, named.or_else(|| positional.get(at).cloned()), default) {
                (Node::Spread(_), ..) => Value::List(positional.get(at..).unwrap_or_default().to_vec()),
                (_, Some(value), _) => value,
                (_, None, Some(default)) => self.evaluate(default),
                (_, None, None) => Value::unknown(),
            };
            self.assign(target, value, true);
        }
    }
}

fn leaves(body: &Node) -> bool {
    match body {
        Node::Block(nodes) => nodes.last().is_some_and(leaves),
        _ => matches!(body, Node::Jump | Node::Return(_)),
    }
}
