//! One simple command: its assignments, then a function, a builtin or a program.

use std::rc::Rc;

use model::value;

use super::state::{ARGUMENTS, Flow, State, Value};
use super::{Command, Status, Trouble, Walker};
use crate::syntax::{self, Assignment, Operation, Part, Redirect, Word};

/// A function or a sourced file that is being walked.
#[derive(Default)]
pub struct Call {
    words: Vec<String>,
    forks: usize,
    pub locals: Vec<String>,
    pub returns: Vec<Flow>,
}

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
        self.zsh_differs = false;
        let words = self.words(written, &mut state);
        if self.maybe_zsh && self.zsh_differs && !self.as_zsh {
            self.as_zsh = true;
            self.capture(state.dead, |w| {
                w.shell(state.clone(), |w, s| w.simple(assignments, written, &[], s))
            });
            self.as_zsh = false;
        }
        self.zsh_clobber(written, redirects, &mut state);
        if words.is_empty() {
            return self.bare(assignments, redirects, state);
        }
        let before = (!assignments.is_empty()).then(|| state.variables.clone());
        let mut flow = self.redirected(redirects, state, |walker, mut state| {
            for assignment in assignments {
                walker.assign(assignment, &mut state);
                state.variables.mark_exported(&assignment.name);
            }
            walker.dispatch(&words, state)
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

    /// In zsh `>! file` replaces `file`, where bash would write to `!`.
    fn zsh_clobber(&mut self, written: &[Word], redirects: &[Redirect], state: &mut State) {
        for redirect in redirects {
            if let Operation::Write { target, append } = &redirect.operation
                && matches!(target.parts.as_slice(), [Part::Bare(text)] if text == "!" && self.maybe_zsh)
                && let Some(next) = written.iter().find(|word| word.span.start >= redirect.span.end)
            {
                let path = self.joined(&next.parts, state);
                self.arrive(state);
                self.runner.write(&path, *append, &value::unknown());
            }
        }
    }

    fn assign(&mut self, assignment: &Assignment, state: &mut State) {
        if let Some(index) = &assignment.index {
            self.joined(index, state);
        }
        let Assignment { name, append, value, .. } = assignment;
        self.store(name, *append, assignment.index.is_some(), &value.parts, state);
    }

    /// Which element an index names is not tracked: an indexed value joins the array's others.
    pub(super) fn store(
        &mut self,
        name: &str,
        append: bool,
        indexed: bool,
        parts: &[Part],
        state: &mut State,
    ) {
        let (array, mut new) = match parts {
            [Part::Array(words)] => (true, self.words(words, state)),
            _ => (false, vec![self.joined(parts, state)]),
        };
        if indexed || (append && array) {
            new.splice(0..0, state.variables.words(name).iter().map(|word| word.to_string()));
            if indexed {
                state.set(&format!("{name}[]"), "");
            }
        } else if append {
            new[0].insert_str(0, &self.scalar(name, state));
        }
        state.variables.set(name, Value::words(new));
    }

    pub(super) fn dispatch(&mut self, words: &[String], state: State) -> Flow {
        let Some(name) = words.first() else { return Flow::ok(state) };
        if let Some(alias) = state.variables.text(&format!("alias {name}")) {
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

    fn function(&mut self, body: &Rc<syntax::Command>, words: &[String], state: State) -> Flow {
        let mut words = words.to_vec();
        let mut active = self.calls.iter().filter(|call| call.words.first() == words.first());
        if let Some(outer) = active.next() {
            let (again, forks) = (active.next().is_some(), outer.words == words && outer.forks < self.forks);
            if forks {
                self.trouble(Trouble::ForksWithoutEnd, &state);
            }
            if forks || again {
                return Flow::new(state, Status::Either);
            }
            // One more round stands for all the deeper ones, whose arguments are anybody's guess.
            if !self.calls.iter().any(|call| call.words == words) {
                words[1..].iter_mut().for_each(|word| *word = value::opaque_tainted(word));
            }
        }
        self.call(words, true, state, |walker, state| walker.command(body, state))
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
        self.calls.push(Call { words, forks: self.forks, locals, returns: Vec::new() });
        let end = self.pinned(|walker| body(walker, state));
        let call = self.calls.pop().unwrap_or_default();
        let mut flow = call.returns.into_iter().fold(end, Flow::join);
        call.locals.iter().for_each(|name| flow.restore(name, &before));
        flow
    }
}
