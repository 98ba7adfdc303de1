//! Follows the tree down every branch, and into the functions that the snippet defines.

use std::rc::Rc;

use model::Gap;

use super::calls::Postponed;
use super::evaluator::Evaluator;
use super::filter;
use super::language::Language;
use super::modules::tests_for_main;
use super::syntax::{self, Function, Node};
use super::value::{Arguments, MAX_BYTES, Value, concatenate};
use crate::database::script;

impl Evaluator<'_, '_> {
    /// Reads and evaluates the whole of a snippet or a file.
    pub fn source(&mut self, text: &str) -> Value {
        let lowered = syntax::lower(text, self.language);
        if !lowered.is_complete {
            self.analyzer.gap(Gap::Code("code that cannot be read without a part that is not known"));
        }
        self.program(&lowered.tree, text.len())
    }

    /// Evaluates a tree that was read from `bytes` of source.
    pub fn program(&mut self, tree: &Node, bytes: usize) -> Value {
        self.budget.spend_on_source(self.analyzer, bytes);
        self.evaluate(tree)
    }

    /// Follows the calls that were postponed, and guesses at those that only something else would make.
    pub fn run_remaining_functions(&mut self) {
        self.run_postponed();
        self.branch.is_guess = true;
        for function in self.calls.take_uncalled() {
            self.maybe(|this| this.invoke(&function, &Arguments(Vec::new())));
        }
        self.run_postponed();
    }

    fn run_postponed(&mut self) {
        let directory = self.analyzer.site.cwd.clone();
        while !self.budget.is_exhausted()
            && let Some(call) = self.calls.next_postponed()
        {
            (self.analyzer.site.cwd, self.branch.is_guess) = (call.directory, call.is_guess);
            self.maybe(|this| this.invoke(&call.function, &Arguments(call.arguments)));
        }
        self.analyzer.site.cwd = directory;
    }

    fn evaluate(&mut self, node: &Node) -> Value {
        if !self.budget.descend(self.analyzer) {
            return Value::unknown();
        }
        let value = self.value_of(node);
        self.budget.ascend();
        self.budget.spend(self.analyzer, value.weight());
        self.bounded(value)
    }

    /// Returns `value`, or an unknown one where it is too large.
    fn bounded(&mut self, value: Value) -> Value {
        if !self.budget.is_oversized(&value) {
            return value;
        }
        self.note_oversized(&value);
        if value.parts() > self.budget.max_parts() { value.opaque_tainted() } else { value }
    }

    /// Keeps what could do harm of a value that may become unknown.
    fn note_oversized(&mut self, value: &Value) {
        let oversized = &mut self.budget.oversized;
        oversized.any = true;
        value.visit(&mut |part| match part {
            Value::Function(function) => self.calls.add_uncalled(function),
            // A huge text is only searched if it comes to be run.
            Value::Text(text) if text.len() > MAX_BYTES / 4 || script::may_harm(text) => {
                _ = oversized.statements.insert(text.clone())
            }
            Value::Object(object) if self.library.is_harmful(&object.name) => {
                oversized.functions.insert(object.name.clone(), object.clone());
            }
            _ => {}
        });
    }

    fn value_of(&mut self, node: &Node) -> Value {
        match node {
            Node::Text(text) => Value::Text(text.clone()),
            Node::Name(name) => {
                self.variables.get(name).cloned().unwrap_or_else(|| self.library.global(self, name))
            }
            Node::Library(name) => self.library.resolve(self, name),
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
                self.modules.define(function);
                // What an imported module defines only counts where it is called.
                if function.called_elsewhere && self.modules.imported_file().is_none() {
                    self.calls.add_uncalled(function);
                }
                Value::Function(function.clone())
            }
            Node::Assign { target, value: written, local } => {
                let value = self.evaluate(written);
                self.assign(target, value.clone(), *local);
                if let (Node::Name(path), Some(part)) = (&**target, filter::last_part(written)) {
                    self.variables.note_join(path, part);
                }
                value
            }
            Node::Block(nodes) => self.block(nodes),
            Node::If { test, otherwise, .. }
                if self.modules.imported_file().is_some() && tests_for_main(test) =>
            {
                self.evaluate(otherwise)
            }
            Node::If { test, then, otherwise } => {
                self.evaluate(test);
                Value::either([self.branch(test, true, then), self.branch(test, false, otherwise)])
            }
            Node::For { target, source, body } => self.for_each(target, source, body),
            Node::Return(value) => {
                let value = self.evaluate(value);
                self.calls.add_result(value);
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
        let outer = self.branch;
        self.branch.is_conditional = true;
        self.variables.enter(false);
        let result = body(self);
        self.variables.leave().iter().for_each(|lost| self.note_oversized(lost));
        self.branch = outer;
        result
    }

    fn branch(&mut self, test: &Node, outcome: bool, body: &Node) -> Value {
        self.maybe(|this| {
            this.branch.found_missing |= filter::finds_nothing(test, outcome);
            this.narrow(test, outcome);
            this.evaluate(body)
        })
    }

    fn narrow(&mut self, test: &Node, outcome: bool) {
        let Some((tested, names)) = filter::of(test, outcome, &self.variables) else { return };
        for name in self.variables.ending_in(&tested).iter().chain([&tested]) {
            if let Some(value) = self.variables.get(name) {
                self.variables.set(name, filter::narrow(value, &names), true);
            }
        }
    }

    fn for_each(&mut self, target: &Node, source: &Node, body: &Node) -> Value {
        let source = self.evaluate(source);
        self.library.iterate(self, &source);
        let results = self.repeat(&source, |this, element| {
            this.assign(target, element, true);
            this.evaluate(body)
        });
        Value::List(if matches!(body, Node::Spread(_)) { results.flattened() } else { results.elements() })
    }

    /// Returns the list of what `body` yields for each element of `source`.
    pub fn repeat(&mut self, source: &Value, mut body: impl FnMut(&mut Self, Value) -> Value) -> Value {
        let (mut elements, passes) = (source.elements(), self.budget.passes);
        // A list that looks empty may have been filled in a way that was not followed.
        let is_guess = elements.is_empty();
        if is_guess || !self.budget.allows_passes(elements.len()) {
            elements = vec![if is_guess { Value::unknown() } else { Value::either(elements) }];
        }
        self.budget.passes = Some(passes.unwrap_or(1) * elements.len());
        let results = self.maybe(|this| {
            this.branch.is_guess |= is_guess;
            elements.into_iter().map(|element| body(this, element)).collect()
        });
        self.budget.passes = passes;
        Value::List(results)
    }

    fn assign(&mut self, target: &Node, value: Value, local: bool) {
        match target {
            Node::Name(name) => {
                self.variables.forget_joins(name);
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
                self.modules.note_member(&key, &value);
                match (self.evaluate(object), &**object) {
                    (Value::Record(mut fields), Node::Name(name)) => {
                        fields.push((key, value));
                        self.variables.set(name, Value::Record(fields), false);
                    }
                    (object, _) => self.library.set_member(self, &object, &key, &value),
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
        if let Node::Name(name) = &**object
            && let Some(changed) = self.library.mutate(self, &receiver, &method, &arguments)
        {
            self.variables.set(name, changed, false);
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
            _ => {
                for function in self.budget.oversized.functions.clone().values() {
                    self.maybe(|this| this.library.call(this, function, arguments));
                }
                self.call_back(arguments, Value::unknown())
            }
        }
    }

    /// Calls each function among `arguments` with `result`, as a library would, and returns `result`.
    pub fn call_back(&mut self, arguments: &Arguments, result: Value) -> Value {
        self.call_back_with(arguments, &result, &result);
        result
    }

    /// Calls each function among `arguments` with `first`, and with `rest` for each further parameter.
    pub fn call_back_with(&mut self, arguments: &Arguments, first: &Value, rest: &Value) {
        let mut callbacks = Vec::new();
        for argument in &arguments.0 {
            argument.visit(&mut |value| {
                if let Value::Function(function) = value {
                    callbacks.push(function.clone());
                }
            });
        }
        for function in callbacks {
            let given = (0..function.parameters.len()).map(|at| if at == 0 { first } else { rest }.clone());
            self.maybe(|this| this.invoke(&function, &Arguments(given.collect())));
        }
    }

    fn invoke(&mut self, function: &Rc<Function>, arguments: &Arguments) -> Value {
        if self.calls.must_wait(function, arguments, self.budget.is_coarse()) {
            self.postpone(function, arguments);
            return arguments.all().opaque_tainted();
        }
        self.calls.enter(function);
        self.in_module(self.modules.owner(function), |this| {
            this.variables.enter(true);
            this.bind(function, arguments);
            this.evaluate(&function.body);
            this.variables.leave();
        });
        self.calls.leave()
    }

    fn postpone(&mut self, function: &Rc<Function>, arguments: &Arguments) {
        let mut call = Postponed {
            function: function.clone(),
            arguments: arguments.0.clone(),
            directory: self.analyzer.site.cwd.clone(),
            is_guess: self.branch.is_guess,
        };
        if let Some(earlier) = self.calls.take_similar(&call) {
            let both = earlier.arguments.into_iter().zip(call.arguments);
            call.arguments = both.map(|both| self.bounded(Value::either(<[Value; 2]>::from(both)))).collect();
        }
        self.calls.postpone(call);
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
