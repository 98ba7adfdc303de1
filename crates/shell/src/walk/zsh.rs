//! The second reading of a command, for a shell that may be zsh.
//!
//! Words are expanded as bash would. Wherever zsh would make something else of them, that is noted, and
//! the same words are expanded once more as zsh would. Both results are reported.

use model::{pattern, value};

use super::atom::{self, Atom};
use super::expand::Usage;
use super::state::{CWD, Flow, State};
use super::walker::Walker;
use crate::syntax::{Operation, Part, Redirect, Word};

impl Walker<'_> {
    /// Runs `step`, and returns whether it has yet to be read as zsh.
    pub(super) fn noting_zsh<T>(&mut self, step: impl FnOnce(&mut Self) -> T) -> (T, bool) {
        let outer = std::mem::take(&mut self.zsh_differs);
        let result = step(self);
        let differs = std::mem::replace(&mut self.zsh_differs, outer);
        (result, differs && self.maybe_zsh && !self.as_zsh)
    }

    pub(super) fn read_as_zsh<T>(&mut self, step: impl FnOnce(&mut Self) -> T) -> T {
        let outer = (std::mem::replace(&mut self.as_zsh, true), self.zsh_differs, self.substituted);
        let result = step(self);
        (self.as_zsh, self.zsh_differs, self.substituted) = outer;
        result
    }

    /// Returns the words as bash expands them, and as zsh does where that is different.
    pub(super) fn both_readings(
        &mut self,
        written: &[Word],
        usage: Usage,
        state: &mut State,
    ) -> (Vec<String>, Option<Vec<String>>) {
        let mut before = state.clone();
        let (words, differs) = self.noting_zsh(|walker| walker.words_for(written, usage, state));
        let zsh_words =
            differs.then(|| self.read_as_zsh(|walker| walker.words_for(written, usage, &mut before)));
        let zsh_words = zsh_words.filter(|zsh_words| *zsh_words != words);
        (words, zsh_words)
    }

    /// Returns the words of bash, followed by those that only zsh makes.
    pub(super) fn words_of_either_shell(
        &mut self,
        written: &[Word],
        usage: Usage,
        state: &mut State,
    ) -> Vec<String> {
        let (mut words, zsh_words) = self.both_readings(written, usage, state);
        if let Some(mut zsh_words) = zsh_words {
            let seen: std::collections::BTreeSet<&String> = words.iter().collect();
            zsh_words.retain(|word| !seen.contains(word));
            words.extend(zsh_words);
        }
        words
    }

    /// Runs `assign`, and lets the variables hold what either shell would put in them.
    pub(super) fn in_either_shell(&mut self, state: &mut State, assign: impl Fn(&mut Self, &mut State)) {
        let mut other = state.clone();
        if self.noting_zsh(|walker| assign(walker, state)).1 {
            self.read_as_zsh(|walker| assign(walker, &mut other));
            state.ambiguous |= state.variables.join(&other.variables);
        }
    }

    /// Walks `body` as zsh, apart from the main walk. Returns what it prints and the state if it succeeds.
    pub(super) fn aside_as_zsh(
        &mut self,
        state: &State,
        body: impl FnOnce(&mut Self, State) -> Flow,
    ) -> (String, State) {
        let (stdin, context, mut ok) = (self.stdin.clone(), self.context, state.clone());
        let (output, _) = self.capture(state.dead, |walker| {
            walker.context = context;
            walker.read_as_zsh(|walker| {
                walker.shell(state.clone(), |walker, state| {
                    let flow = body(walker, state);
                    ok = flow.ok.clone();
                    flow
                })
            })
        });
        self.stdin = stdin;
        if !context.output_redirected {
            self.runner.show(&output);
        }
        (output, ok)
    }

    /// Runs a command that has different words in the two shells.
    pub(super) fn dispatch_both(&mut self, words: &[String], zsh_words: &[String], state: State) -> Flow {
        if zsh_words.first().is_some_and(|name| self.is_command_line(name, &state)) {
            return self.dispatch(words, state);
        }
        let (zsh_output, zsh_ok) =
            self.aside_as_zsh(&state, |walker, state| walker.dispatch(zsh_words, state));
        let moves = zsh_ok.variables.choices(CWD) != state.variables.choices(CWD);
        let printed = self.output.len();
        let mut flow = self.dispatch(words, state);
        self.zsh_differs |= self.output.get(printed..) != Some(&zsh_output);
        if moves {
            flow.ok = flow.ok.join(zsh_ok);
        }
        flow
    }

    /// Returns whether the name of a command is really a whole line, as in `run="ls -l"; $run`. zsh finds no such program.
    pub(super) fn is_command_line(&mut self, name: &str, state: &State) -> bool {
        self.arrive(state);
        name.contains(char::is_whitespace) && !self.runner.exists(name, false)
    }

    /// Returns the fields that zsh makes of one word. `None` means that the rules of bash apply.
    pub(super) fn zsh_fields(
        &mut self,
        atoms: &[Atom],
        usage: Usage,
        state: &mut State,
    ) -> Option<Vec<String>> {
        if !self.maybe_zsh {
            return None;
        }
        let changes_in_bash = |atom: &Atom| match atom {
            Atom::Variable(text) => {
                let separators = self.separators(state);
                text.contains(|c| separators.contains(c)) || pattern::is_pattern(text)
            }
            _ => false,
        };
        let differs = atoms.iter().any(changes_in_bash);
        self.zsh_differs |= differs;
        if !(differs && self.as_zsh) {
            return self.zsh_glob(atoms, state);
        }
        let keep_whole = |atom: &Atom| match atom {
            Atom::Variable(text) if !text.is_empty() => Atom::Quoted(text.clone()),
            _ => atom.clone(),
        };
        let whole: Vec<Atom> = atoms.iter().map(keep_whole).collect();
        let fields = self.zsh_glob(&whole, state).unwrap_or_else(|| {
            let mut fields = Vec::new();
            self.split(&whole, state, &mut fields);
            fields
        });
        // A list that is written for bash does nothing as one word, unless that happens to name a file.
        let is_list = usage == Usage::List || is_options_or_numbers(&atom::flatten(atoms, str::to_owned));
        self.arrive(state);
        (!is_list || fields.iter().any(|field| self.runner.exists(field, false))).then_some(fields)
    }

    /// Reports that in zsh `>! file` replaces `file`, where bash would write to `!`.
    pub(super) fn zsh_clobber(&mut self, written: &[Word], redirects: &[Redirect], state: &mut State) {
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
}

/// Returns whether `text` is like `-a -b`, `-n dev` or `12 34`, which programs refuse as one argument.
/// `--output=My File` is one option, so it is not.
fn is_options_or_numbers(text: &str) -> bool {
    let mut pieces = text.split_whitespace();
    let Some(first) = pieces.next() else { return true };
    let options =
        first.starts_with('-') && (!first.contains('=') || pieces.any(|piece| piece.starts_with('-')));
    options || text.chars().all(|c| c.is_ascii_digit() || c.is_whitespace() || value::is_hole(c))
}
