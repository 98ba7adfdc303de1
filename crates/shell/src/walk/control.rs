//! Lists, pipelines, branches and loops.

use std::rc::Rc;

use model::{pattern, value};

use super::expand::{Usage, names_in};
use super::runner::{Status, Trouble};
use super::state::{ARGUMENTS, CWD, Flow, State};
use super::variables::{Names, Value};
use super::walker::{Jumps, Walker};
use crate::syntax::{Arm, Command, Connector, Form, Item, List, Part, Pipeline, Word};
use model::ExecContext;

/// Twice the parser's limit, since scripts, functions and `eval` nest one text in another.
const MAX_DEPTH: usize = 400;
/// A loop over more values than this is walked once, with one value that stands for them all.
const MAX_ROUNDS: usize = 64;
/// A loop whose variables keep changing is walked at least this often.
const MIN_SETTLING_ROUNDS: usize = 4;

impl Walker<'_> {
    pub(super) fn list(&mut self, list: &[Item], state: State) -> Flow {
        let mut flow = Flow::ok(state);
        for item in list {
            if self.gave_up {
                break;
            }
            let state = flow.merged();
            if item.background {
                self.forks += 1;
                self.in_context(ExecContext { in_background: true, ..self.context }, |walker| {
                    walker.shell(state.clone(), |walker, state| walker.item(item, state))
                });
                self.forks -= 1;
                flow = Flow::ok(state);
            } else {
                flow = self.item(item, state);
            }
        }
        flow
    }

    fn item(&mut self, item: &Item, state: State) -> Flow {
        let mut flow = self.member(&item.first, item.rest.is_empty(), state);
        for (index, (connector, pipeline)) in item.rest.iter().enumerate() {
            if self.gave_up {
                break;
            }
            let (doubtful, last) = (flow.is_doubtful(), index + 1 == item.rest.len());
            let Flow { ok, failed } = flow;
            flow = if *connector == Connector::And {
                let next = self.maybe(doubtful, |walker| walker.member(pipeline, last, ok));
                Flow { ok: next.ok, failed: next.failed.join(failed) }
            } else {
                let next = self.maybe(doubtful, |walker| walker.member(pipeline, last, failed));
                Flow { ok: next.ok.join(ok), failed: next.failed }
            };
        }
        flow
    }

    /// One pipeline of an `&&` chain. `set -e` acts only on the last.
    fn member(&mut self, pipeline: &Pipeline, last: bool, state: State) -> Flow {
        if pipeline.negated || !last {
            let flow = self.tested(|walker| walker.pipeline(&pipeline.commands, state));
            return if pipeline.negated { flow.negated() } else { flow };
        }
        let mut flow = self.pipeline(&pipeline.commands, state);
        let plain = matches!(pipeline.commands.last(), Some(Command { form: Form::Simple { .. }, .. }));
        flow.failed.dead |= plain && flow.failed.exit_on_error && self.tested == 0;
        flow
    }

    fn tested(&mut self, body: impl FnOnce(&mut Self) -> Flow) -> Flow {
        self.tested += 1;
        let flow = body(self);
        self.tested -= 1;
        flow
    }

    fn pipeline(&mut self, commands: &[Command], state: State) -> Flow {
        let Some((last, earlier)) = commands.split_last() else { return Flow::ok(state) };
        if earlier.is_empty() {
            return self.command(last, state);
        }
        let stdin = self.stdin.clone();
        self.forks += 1;
        self.empty_targets(&last.redirects, &state);
        let (piped, differs) = self.noting_zsh(|walker| walker.stages(earlier, &state));
        if differs {
            self.stdin = stdin.clone();
            self.stdin = self.read_as_zsh(|walker| walker.stages(earlier, &state));
            self.aside_as_zsh(&state, |walker, state| walker.command(last, state));
            self.zsh_differs = true;
        }
        self.stdin = piped;
        let end = self.shell(state.clone(), |walker, state| walker.command(last, state));
        self.forks -= 1;
        self.stdin = stdin;
        // zsh runs the last stage in the shell itself, so its `cd` and its variables may last.
        Flow::new(if self.maybe_zsh { state.join(end) } else { state }, Status::Either)
    }

    /// Walks `commands` with each one's output as the next one's input, and returns what the last prints.
    fn stages(&mut self, commands: &[Command], state: &State) -> Rc<str> {
        for command in commands {
            let (output, _) =
                self.capture(state.dead, |w| w.shell(state.clone(), |w, state| w.command(command, state)));
            self.stdin = output.into();
        }
        self.stdin.clone()
    }

    pub(super) fn command(&mut self, command: &Command, state: State) -> Flow {
        let outer = self.span;
        if !self.pinned {
            self.span = command.span;
        }
        self.depth += 1;
        let flow = if self.depth > MAX_DEPTH {
            self.past_limit("scripts, functions and commands nest over 400 levels deep", &state);
            Flow::new(state, Status::Either)
        } else if !self.runner.spend() {
            self.gave_up = true;
            Flow::new(state, Status::Either)
        } else if state.ambiguous {
            self.each_variant(command, state)
        } else {
            self.variant(command, state)
        };
        self.depth -= 1;
        self.span = outer;
        flow
    }

    fn each_variant(&mut self, command: &Command, state: State) -> Flow {
        let mut names = names_in(command);
        let has_words = matches!(command.form, Form::Simple { .. } | Form::For { .. } | Form::Conditional(_));
        if has_words || !command.redirects.is_empty() {
            names.insert(0, CWD);
        }
        let variants = state.clone().variants(&names);
        let flows = self.maybe(variants.len() > 1, |walker| {
            variants.into_iter().map(|state| walker.variant(command, state)).reduce(Flow::join)
        });
        flows.unwrap_or_else(|| Flow::ok(state))
    }

    fn variant(&mut self, command: &Command, state: State) -> Flow {
        if let Form::Simple { assignments, words } = &command.form {
            return self.simple(assignments, words, &command.redirects, state);
        }
        self.redirected(&command.redirects, state, |walker, state| walker.compound(&command.form, state))
    }

    fn compound(&mut self, form: &Form, mut state: State) -> Flow {
        match form {
            Form::Simple { .. } => Flow::ok(state),
            Form::Group(list) => self.list(list, state),
            Form::Subshell(list) => {
                self.shell(state.clone(), |walker, state| walker.list(list, state));
                Flow::new(state, Status::Either)
            }
            Form::Coprocess(command) => {
                self.shell(state.clone(), |walker, state| walker.command(command, state));
                Flow::ok(state)
            }
            Form::Function { name, body } => {
                state.variables.set(&format!("{name}()"), Value::Function(Rc::clone(body)));
                Flow::ok(state)
            }
            Form::If { branches, otherwise } => self.branch(branches, otherwise, state),
            Form::Case { subject, arms } => self.case(subject, arms, state),
            Form::For { names, words, body } => self.for_loop(names, words.as_deref(), body, state),
            Form::While { until, condition, body } => self.while_loop(*until, condition, body, state),
            Form::ArithmeticFor { header, body } => {
                self.arithmetic(header, &mut state);
                self.repeat(body, state, |_, state| Flow::new(state, Status::Either))
            }
            Form::Arithmetic(parts) => {
                self.arithmetic(parts, &mut state);
                Flow::new(state, Status::Either)
            }
            Form::Conditional(words) => {
                let words: Vec<String> =
                    words.iter().map(|word| self.joined(&word.parts, &mut state)).collect();
                self.arrive(&state);
                let status = self.test(&words);
                Flow::new(state, status)
            }
        }
    }

    fn branch(&mut self, branches: &[(List, List)], otherwise: &List, mut state: State) -> Flow {
        let (mut ends, mut doubtful) = (Vec::new(), false);
        for (condition, body) in branches {
            let test = self.maybe(doubtful, |walker| walker.tested(|walker| walker.list(condition, state)));
            doubtful |= test.is_doubtful();
            ends.push(self.maybe(doubtful, |walker| walker.list(body, test.ok)));
            state = test.failed;
        }
        ends.into_iter().fold(self.maybe(doubtful, |walker| walker.list(otherwise, state)), Flow::join)
    }

    fn case(&mut self, subject: &Word, arms: &[Arm], mut state: State) -> Flow {
        let subject = self.joined(&subject.parts, &mut state);
        let (mut ends, mut doubtful) = (Vec::new(), false);
        let mut fallen: Option<State> = None;
        for arm in arms {
            let patterns: Vec<String> =
                arm.patterns.iter().map(|p| self.pattern(&p.parts, &mut state)).collect();
            let known = value::is_known(&subject) && patterns.iter().all(|pattern| value::is_known(pattern));
            let answers: Vec<_> =
                patterns.iter().map(|pattern| pattern::try_match(pattern, &subject)).collect();
            let status = match answers.contains(&Some(true)) {
                _ if !known || answers.contains(&None) => Status::Either,
                true => Status::Succeeds,
                false => Status::Fails,
            };
            let test = Flow::new(state.clone(), status);
            doubtful |= test.is_doubtful() || fallen.is_some();
            let entry = fallen.take().into_iter().fold(test.ok, State::join);
            let end = self.maybe(doubtful, |walker| walker.list(&arm.body, entry)).merged();
            if arm.falls_through {
                state = state.join(end.clone());
                fallen = Some(end);
            } else {
                state = test.failed;
                ends.push(end);
            }
        }
        Flow::new(ends.into_iter().fold(state, State::join), Status::Either)
    }

    fn for_loop(&mut self, names: &[String], words: Option<&[Word]>, body: &List, mut state: State) -> Flow {
        let mut values = match words {
            Some(words) => self.words_of_either_shell(words, Usage::List, &mut state),
            None => self.lookup(ARGUMENTS, &state).unwrap_or_default(),
        };
        if names.len() > 1 {
            values = self.tuples(values, names.len());
        }
        self.each(values, body, state, |_, tuple, mut state| {
            names.iter().zip(tuple.split('\0').cycle()).for_each(|(name, value)| state.set(name, value));
            state
        })
    }

    /// Returns the values of each round of a loop with several names, joined by NULs. Where the rounds cannot
    /// be told apart, one value stands for all of them.
    fn tuples(&mut self, mut values: Vec<String>, size: usize) -> Vec<String> {
        values.resize(values.len().next_multiple_of(size), String::new());
        if values.len() > MAX_ROUNDS * size || !values.iter().all(|text| value::is_known(text)) {
            return vec![self.any_of(values)];
        }
        values.chunks(size).map(|tuple| tuple.join("\0")).collect()
    }

    fn while_loop(&mut self, until: bool, condition: &List, body: &List, state: State) -> Flow {
        let test = |walker: &mut Self, state| {
            let flow = walker.tested(|walker| walker.list(condition, state));
            if until { flow.negated() } else { flow }
        };
        if until || condition.first().and_then(program) != Some("read") {
            return self.repeat(body, state, test);
        }
        // The body's own commands would read what is left, so they get none of the lines as certain.
        let rest: Rc<str> = value::opaque_tainted(&self.stdin).into();
        let lines =
            self.stdin.split(['\n', '\0']).filter(|line| !line.is_empty()).map(String::from).collect();
        self.each(lines, body, state, |walker, line, state| {
            walker.stdin = line.into();
            let state = test(walker, state).ok;
            walker.stdin = rest.clone();
            state
        })
    }

    /// Walks `body` once for each value, which `bind` puts in place.
    fn each(
        &mut self,
        values: Vec<String>,
        body: &List,
        mut state: State,
        bind: impl Fn(&mut Self, &str, State) -> State,
    ) -> Flow {
        self.arrive(&state);
        let mut values: Vec<String> = values.iter().flat_map(|value| self.runner.spread(value)).collect();
        if values.len() > MAX_ROUNDS {
            values = vec![self.any_of(values)];
        }
        self.loops.push(Jumps::default());
        if values.is_empty() {
            let never = bind(self, "", state.clone().killed());
            self.round(body, never);
        }
        for value in &values {
            state = if value::is_known(value) {
                let bound = bind(self, value, state);
                self.round(body, bound)
            } else {
                self.settle(body, state, |w, state| Flow { ok: bind(w, value, state.clone()), failed: state })
            };
        }
        self.leave_loop(state)
    }

    /// Walks a loop that goes on while `test` succeeds: round by round while that is certain.
    fn repeat(&mut self, body: &List, mut state: State, test: impl Fn(&mut Self, State) -> Flow) -> Flow {
        self.loops.push(Jumps::default());
        for _ in 0..MAX_ROUNDS {
            let tested = test(self, state.clone());
            if tested.ok.dead || !tested.failed.dead {
                break;
            }
            let next = self.round(body, tested.ok);
            if next.variables == std::mem::replace(&mut state, next.clone()).variables {
                break;
            }
        }
        let start = state.clone();
        let context = ExecContext { repeated: true, ..self.context };
        let end = self.in_context(context, |walker| walker.settle(body, state, test));
        let flow = self.leave_loop(end);
        let pauses =
            body.iter().any(|item| !item.background && matches!(program(item), Some("sleep" | "wait")));
        if flow.ok.dead && !pauses && body.iter().any(|item| item.background) {
            self.trouble(Trouble::ForksWithoutEnd, &start);
        }
        flow
    }

    /// Walks `body` any number of times, until the state stops changing. Returns the state at the exit.
    fn settle(&mut self, body: &List, mut state: State, test: impl Fn(&mut Self, State) -> Flow) -> State {
        let mut ever_changed = Names::new();
        for round in 0.. {
            let tested = self.maybe(true, |walker| test(walker, state.clone()));
            let mut next = state.clone().join(self.maybe(true, |walker| walker.round(body, tested.ok)));
            let changed = next.variables.changed_since(&state.variables);
            if round > 0 {
                next.variables.widen(&changed);
            }
            // Unknown values can gain new tags for ever. The loop is done once no other variable is affected.
            let spreads = !changed.is_subset(&ever_changed);
            if next.variables == state.variables || (round >= MIN_SETTLING_ROUNDS && !spreads) {
                return tested.failed;
            }
            ever_changed.extend(changed);
            state = next;
        }
        state
    }

    fn round(&mut self, body: &List, state: State) -> State {
        let end = self.list(body, state).merged();
        let continued = self.loops.last_mut().map(|jumps| std::mem::take(&mut jumps.continued));
        continued.into_iter().flatten().fold(end, State::join)
    }

    fn leave_loop(&mut self, state: State) -> Flow {
        let broken = self.loops.pop().unwrap_or_default().broken;
        Flow::new(broken.into_iter().fold(state, State::join), Status::Either)
    }
}

/// Returns the name of an item's first command, where it is written plainly.
fn program(item: &Item) -> Option<&str> {
    let Form::Simple { words, .. } = &item.first.commands.first()?.form else { return None };
    match words.first()?.parts.as_slice() {
        [Part::Bare(name)] => Some(name),
        _ => None,
    }
}
