//! One simple command: its assignments, then a function, a builtin or a program.

use std::rc::Rc;

use model::value;

use super::atom::MAX_VALUE_BYTES;
use super::expand::Usage;
use super::runner::{Command, Status, Trouble};
use super::state::{ARGUMENTS, Flow, State};
use super::variables::{Names, Value};
use super::walker::{Call, Walker};
use crate::syntax::{self, Assignment, Operation, Part, Redirect, Word};

impl Walker<'_> {
    pub(super) fn simple(
        &mut self,
        assignments: &[Assignment],
        written: &[Word],
        redirects: &[Redirect],
        mut state: State,
    ) -> Flow {
        if let Some(flow) = self.declaration(written, redirects, &mut state) {
            return flow;
        }
        let (words, zsh_words) = self.both_readings(written, Usage::Arguments, &mut state);
        self.zsh_clobber(written, redirects, &mut state);
        if words.is_empty() && zsh_words.is_none() {
            return self.bare(assignments, redirects, state);
        }
        let before = (!assignments.is_empty()).then(|| state.variables.clone());
        let mut flow = self.redirected(redirects, state, |walker, mut state| {
            for assignment in assignments {
                walker.assign(assignment, &mut state);
                state.variables.mark_exported(&assignment.name);
            }
            match zsh_words {
                Some(zsh_words) => walker.dispatch_both(&words, &zsh_words, state),
                None => walker.dispatch(&words, state),
            }
        });
        if let Some(before) = before {
            assignments.iter().for_each(|assignment| flow.restore(&assignment.name, &before));
        }
        flow
    }

    /// A command of only assignments and redirects.
    fn bare(&mut self, assignments: &[Assignment], redirects: &[Redirect], mut state: State) -> Flow {
        self.substituted = Status::Succeeds;
        assignments.iter().for_each(|assignment| self.assign(assignment, &mut state));
        let status = self.substituted;
        self.redirected(redirects, state, |walker, state| {
            // `$(<file)` is the file's text, and zsh prints it for a lone `<file` anywhere.
            if assignments.is_empty() && redirects.iter().any(|r| matches!(r.operation, Operation::Read(_))) {
                walker.print(&walker.stdin.clone(), &state);
            }
            let mut flow = Flow::new(state, status);
            // `dir=$(mktemp ...) && rm -r "$dir"/*` never sees the empty value that a failure leaves.
            for assignment in assignments.iter().filter(|_| status == Status::Fails) {
                flow.ok.set(&assignment.name, &format!("/{}", value::FRESH));
            }
            flow
        })
    }

    fn assign(&mut self, assignment: &Assignment, state: &mut State) {
        if let Some(index) = &assignment.index {
            self.joined(index, state);
        }
        let Assignment { name, append, value, .. } = assignment;
        self.store(name, *append, assignment.index.is_some(), &value.parts, state);
    }

    /// Assigns to a variable. Which element an index names is not tracked, so such a value joins the others.
    pub(super) fn store(
        &mut self,
        name: &str,
        append: bool,
        indexed: bool,
        parts: &[Part],
        state: &mut State,
    ) {
        self.in_either_shell(state, |walker, state| walker.store_once(name, append, indexed, parts, state));
    }

    pub(super) fn store_once(
        &mut self,
        name: &str,
        append: bool,
        indexed: bool,
        parts: &[Part],
        state: &mut State,
    ) {
        let (array, mut new) = match parts {
            [Part::Array(words)] => (true, self.words_for(words, Usage::List, state)),
            _ => (false, vec![self.joined(parts, state)]),
        };
        if indexed || (append && array) {
            new.splice(0..0, self.assigned(name, state).unwrap_or_default());
            if indexed {
                state.set(&format!("{name}[]"), "");
            }
        } else if append {
            new[0].insert_str(0, &self.scalar(name, state));
            if new[0].len() > MAX_VALUE_BYTES {
                new[0] = value::opaque_tainted(&new[0]);
            }
        }
        if array || indexed {
            state.variables.set_array(name, Value::words(new));
        } else {
            state.variables.set(name, Value::words(new));
        }
    }

    pub(super) fn dispatch(&mut self, words: &[String], state: State) -> Flow {
        let Some(name) = words.first() else { return Flow::ok(state) };
        if self.as_zsh && self.is_command_line(name, &state) {
            return Flow::new(state, Status::Either);
        }
        for alias in state.variables.choices(&format!("alias {name}")).iter() {
            let Value::Words(alias) = alias else { continue };
            let alias = alias.concat();
            let mut unaliased = state.clone();
            unaliased.variables.set(&format!("alias {name}"), Value::Inherited);
            let arguments: Vec<String> = words[1..].iter().map(|word| value::quote(word)).collect();
            self.pinned(|walker| walker.text(&format!("{alias} {}", arguments.join(" ")), unaliased));
        }
        let definitions = state.variables.choices(&[name, "()"].concat());
        if let [Value::Inherited] = &*definitions {
            return self.builtin_or_program(words, state);
        }
        let flows = self.maybe(definitions.len() > 1, |walker| {
            let flows = definitions.iter().map(|definition| match definition {
                Value::Function(body) => walker.function(body, words, state.clone()),
                _ => walker.builtin_or_program(words, state.clone()),
            });
            flows.reduce(Flow::join)
        });
        flows.unwrap_or_else(|| Flow::ok(state))
    }

    pub(super) fn program(&mut self, words: &[String], state: State) -> Flow {
        self.arrive(&state);
        if state.traces {
            words.iter().for_each(|word| self.runner.trace(word));
        }
        let stdin = self.stdin.clone();
        let ran = self.runner.run(&Command { words, stdin: &stdin, variables: &state.variables });
        self.print(&ran.output, &state);
        let mut flow = Flow::new(state, ran.status);
        flow.ok.path_condition |= ran.on_success;
        flow
    }

    /// Walks a call of a function. A recursive call stands for all deeper ones, so whatever has changed since
    /// the call before it is unknown in it. The recursion ends once nothing more changes.
    fn function(&mut self, body: &Rc<syntax::Command>, words: &[String], mut state: State) -> Flow {
        let (mut words, mut widened) = (words.to_vec(), Names::new());
        let active: Vec<&Call> =
            self.calls.iter().filter(|call| call.words.first() == words.first()).collect();
        if let (Some(outer), Some(inner)) = (active.first(), active.last()) {
            if outer.words == words && outer.forks < self.forks {
                self.trouble(Trouble::ForksWithoutEnd, &state);
                return Flow::new(state, Status::Either);
            }
            widened = state.variables.changed_since(&inner.entry);
            widened.remove(ARGUMENTS);
            let is_vague =
                inner.words.len() > 1 && inner.words[1..].iter().all(|word| word.starts_with(value::UNKNOWN));
            if active.len() > 1 && (is_vague || inner.words == words) && widened.is_subset(&inner.widened) {
                return Flow::new(state, Status::Either);
            }
            if inner.words != words {
                words[1..].iter_mut().for_each(|word| *word = value::opaque_tainted(word));
            }
            // The first recursive call keeps its variables, since most recursion goes no deeper.
            if active.len() == 1 {
                widened.clear();
            }
            state.variables.widen(&widened);
            widened.extend(inner.widened.iter().cloned());
        }
        self.call(words, true, state, |walker, state| {
            if let Some(call) = walker.calls.last_mut() {
                call.widened = widened;
            }
            walker.command(body, state)
        })
    }

    /// Walks `body` as something that `return` leaves, with `words[1..]` as its arguments.
    pub(super) fn call(
        &mut self,
        words: Vec<String>,
        with_arguments: bool,
        mut state: State,
        body: impl FnOnce(&mut Self, State) -> Flow,
    ) -> Flow {
        let before = state.variables.clone();
        let mut locals = Vec::new();
        if with_arguments {
            state.variables.set(ARGUMENTS, Value::words(words.iter().skip(1).map(String::as_str)));
            locals.push(ARGUMENTS.into());
        }
        self.calls.push(Call { words, forks: self.forks, entry: before.clone(), locals, ..Call::default() });
        let end = self.pinned(|walker| body(walker, state));
        let call = self.calls.pop().unwrap_or_default();
        let mut flow = call.returns.into_iter().fold(end, Flow::join);
        call.locals.iter().for_each(|name| flow.restore(name, &before));
        flow
    }
}
