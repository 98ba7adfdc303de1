//! Where a command's input comes from and where its output goes.

use model::value;

use super::expand::Usage;
use super::state::{Flow, State};
use super::walker::Walker;
use crate::syntax::{List, Operation, Part, Redirect, Word};
use model::ExecContext;

/// A place that a descriptor is sent to.
enum Sink<'t> {
    File { path: String, append: bool },
    Process(&'t List),
    Error,
    Nowhere,
}

/// Where output and errors go once `redirect` is applied.
fn after(mut context: ExecContext, redirect: &Redirect) -> ExecContext {
    let redirected = match &redirect.operation {
        Operation::Write { .. } => true,
        Operation::Duplicate { target, output: true } => match target.parts.as_slice() {
            [Part::Bare(number)] if number == "1" => context.output_redirected,
            [Part::Bare(number)] if number == "2" => context.errors_redirected,
            _ => true,
        },
        _ => return context,
    };
    match redirect.descriptor.unwrap_or(1) {
        1 => context.output_redirected = redirected,
        2 => context.errors_redirected = redirected,
        _ => {}
    }
    context.errors_redirected |= redirect.with_errors;
    context
}

fn runs_nothing(parts: &[Part]) -> bool {
    parts.iter().all(|part| match part {
        Part::DoubleQuoted(inner) => runs_nothing(inner),
        part => matches!(part, Part::Bare(_) | Part::Quoted(_) | Part::Parameter(_) | Part::Ambiguous { .. }),
    })
}

impl Walker<'_> {
    pub(super) fn redirected(
        &mut self,
        redirects: &[Redirect],
        mut state: State,
        body: impl FnOnce(&mut Self, State) -> Flow,
    ) -> Flow {
        if redirects.is_empty() {
            return body(self, state);
        }
        let (mut stdin, mut sinks) = (None, Vec::new());
        for redirect in redirects {
            let input = self.open(redirect, &mut sinks, &mut state);
            if input.is_some() && redirect.descriptor.unwrap_or(0) == 0 {
                stdin = input;
            }
        }
        let outer = stdin.map(|stdin| std::mem::replace(&mut self.stdin, stdin.into()));
        let start = state.clone();
        let context = redirects.iter().fold(self.context, after);
        let body = |walker: &mut Self, state| walker.in_context(context, |walker| body(walker, state));
        let (output, flow) = if sinks.iter().any(|(descriptor, _)| *descriptor == 1) {
            self.capture(start.dead, |walker| body(walker, state))
        } else {
            (String::new(), body(self, state))
        };
        for (descriptor, sink) in sinks {
            let data = if descriptor == 1 { &output } else { &value::unknown() };
            self.arrive(&start);
            match sink {
                Sink::File { path, append } => self.runner.write(&path, append, data),
                Sink::Error => self.runner.show(data),
                Sink::Nowhere => {}
                Sink::Process(list) => {
                    let stdin = std::mem::replace(&mut self.stdin, data.as_str().into());
                    self.shell(start.clone(), |walker, state| walker.list(list, state));
                    self.stdin = stdin;
                }
            }
        }
        if let Some(outer) = outer {
            self.stdin = outer;
        }
        flow
    }

    /// The stages of a pipeline start together, so the last may empty a file before the first has read it.
    pub(super) fn empty_targets(&mut self, redirects: &[Redirect], state: &State) {
        for redirect in redirects {
            if let Operation::Write { target, append: false } = &redirect.operation
                && runs_nothing(&target.parts)
            {
                for path in self.targets(target, &mut state.clone()) {
                    self.sink(path, false);
                }
            }
        }
    }

    /// Applies one redirect: adds to `sinks`, or returns the input that it provides.
    fn open<'t>(
        &mut self,
        redirect: &'t Redirect,
        sinks: &mut Vec<(u32, Sink<'t>)>,
        state: &mut State,
    ) -> Option<String> {
        let descriptor = redirect.descriptor.unwrap_or(1);
        match &redirect.operation {
            Operation::Text(word) => return Some(self.joined(&word.parts, state) + "\n"),
            Operation::Heredoc(body) => {
                return Some(self.joined(body.get().map_or(&[], Vec::as_slice), state));
            }
            Operation::Read(word) => {
                return Some(self.targets(word, state).iter().map(|path| self.runner.read(path)).collect());
            }
            Operation::ReadWrite(word) => {
                let paths = self.targets(word, state);
                let text = paths.iter().map(|path| self.runner.read(path)).collect();
                let descriptor = redirect.descriptor.unwrap_or(0);
                sinks.extend(paths.into_iter().map(|path| (descriptor, Sink::File { path, append: true })));
                return Some(text);
            }
            Operation::Write { target, append } => {
                if let [Part::Process { output: true, body }] = target.parts.as_slice() {
                    sinks.push((descriptor, Sink::Process(body)));
                    return None;
                }
                for path in self.targets(target, state) {
                    sinks.extend(self.sink(path, *append).map(|sink| (descriptor, sink)));
                }
            }
            Operation::Duplicate { target, output } => {
                for target in self.targets(target, state) {
                    let is_number = target.trim_end_matches('-').chars().all(|c| c.is_ascii_digit());
                    match target.as_str() {
                        _ if !output => return Some(value::unknown()),
                        "1" => {}
                        "-" => sinks.push((descriptor, Sink::Nowhere)),
                        _ if is_number || target == value::NAME.to_string() => {
                            sinks.push((descriptor, Sink::Error))
                        }
                        _ => sinks.extend(self.sink(target, false).map(|sink| (descriptor, sink))),
                    }
                }
            }
        }
        None
    }

    /// Returns the paths that a target names. zsh uses every word that it expands to, where bash would refuse.
    fn targets(&mut self, word: &Word, state: &mut State) -> Vec<String> {
        let paths = self.words_of_either_shell(std::slice::from_ref(word), Usage::Arguments, state);
        self.arrive(state);
        paths
    }

    /// `None` where the path is standard output itself.
    fn sink<'t>(&mut self, path: String, append: bool) -> Option<Sink<'t>> {
        match path.as_str() {
            "/dev/null" => Some(Sink::Nowhere),
            "/dev/stdout" | "/dev/fd/1" => None,
            "/dev/stderr" | "/dev/fd/2" | "/dev/tty" => Some(Sink::Error),
            _ => {
                if !append {
                    self.runner.truncate(&path);
                }
                Some(Sink::File { path, append })
            }
        }
    }
}
