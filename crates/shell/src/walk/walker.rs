//! The walk's own state, and the steps that all of its parts share.

use std::rc::Rc;

use model::{ExecContext, Span};

use super::runner::{Runner, Site, Start, Status, Trouble};
use super::state::{Flow, State};
use super::variables::{Names, Variables};
use crate::parse::{Error, parse, parse_with_zsh};

/// Reports every command that `text` can run, and returns what it would print.
pub fn walk(text: &str, start: Start, runner: &mut dyn Runner) -> String {
    let state = State::new(&start);
    let mut walker = Walker {
        runner,
        span: start.site.span,
        pinned: start.site.depth > 0,
        depth: start.site.depth,
        context: start.site.context,
        maybe_zsh: start.maybe_zsh,
        as_zsh: false,
        zsh_differs: false,
        stdin: start.stdin.into(),
        output: String::new(),
        doubt: 0,
        gave_up: false,
        taker_dead: state.dead,
        substituted: Status::Succeeds,
        tested: 0,
        forks: 0,
        traps: Vec::new(),
        loops: Vec::new(),
        calls: Vec::new(),
    };
    walker.shell(state, |walker, state| walker.text(text, state));
    walker.output
}

/// The states in which `break` and `continue` left a loop's body.
#[derive(Default)]
pub struct Jumps {
    pub broken: Vec<State>,
    pub continued: Vec<State>,
}

/// A function or a sourced file that is being walked.
#[derive(Default)]
pub struct Call {
    pub words: Vec<String>,
    pub forks: usize,
    /// The variables as they were when it began.
    pub entry: Variables,
    /// The variables that recursion has made unknown so far.
    pub widened: Names,
    pub locals: Vec<String>,
    pub returns: Vec<Flow>,
}

pub struct Walker<'r> {
    pub runner: &'r mut dyn Runner,
    pub span: Span,
    /// The walk is in nested text, whose spans would mean nothing to the user, so `span` stays as it is.
    pub pinned: bool,
    pub depth: usize,
    pub context: ExecContext,
    pub maybe_zsh: bool,
    /// Words are being expanded a second time, as zsh would.
    pub as_zsh: bool,
    /// The words just expanded, or the text just printed, would come out differently in zsh.
    pub zsh_differs: bool,
    pub stdin: Rc<str>,
    pub output: String,
    /// How many branches that may or may not be taken lie between here and whoever takes the output.
    pub doubt: usize,
    /// A limit has been reported, and the rest of the text is skipped.
    pub gave_up: bool,
    /// Whoever takes the output is itself in code that cannot be reached.
    pub taker_dead: bool,
    /// How the last command substitution is known to end.
    pub substituted: Status,
    /// How many conditions enclose this place; `set -e` does not act inside one.
    pub tested: usize,
    /// How many pipelines and background jobs enclose this place.
    pub forks: usize,
    pub traps: Vec<(String, Span)>,
    pub loops: Vec<Jumps>,
    pub calls: Vec<Call>,
}

impl Walker<'_> {
    pub fn arrive(&mut self, state: &State) {
        self.runner.arrive(Site {
            cwd: state.cwd(),
            span: self.span,
            path_condition: state.path_condition,
            reachable: !state.dead,
            depth: self.depth,
            context: self.context,
        });
    }

    pub fn trouble(&mut self, trouble: Trouble, state: &State) {
        self.arrive(state);
        self.runner.trouble(trouble);
    }

    pub fn past_limit(&mut self, limit: &'static str, state: &State) {
        self.trouble(Trouble::Unparsed(Error::Limit(limit)), state);
    }

    /// Parses `text` and walks it in the current shell.
    pub fn text(&mut self, text: &str, state: State) -> Flow {
        match if self.maybe_zsh { parse_with_zsh(text) } else { parse(text) } {
            Ok(list) => self.list(&list, state),
            Err(error) => {
                if let (Error::Syntax { at, .. }, false) = (&error, self.pinned) {
                    self.span = Span { start: *at, end: text.ceil_char_boundary(at + 1) };
                }
                self.trouble(Trouble::Unparsed(error), &state);
                Flow::new(state, Status::Either)
            }
        }
    }

    /// Runs `body` with everything in it charged to the current span.
    pub fn pinned<T>(&mut self, body: impl FnOnce(&mut Self) -> T) -> T {
        let was = std::mem::replace(&mut self.pinned, true);
        let result = body(self);
        self.pinned = was;
        result
    }

    pub fn in_context<T>(&mut self, context: ExecContext, body: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.context, context);
        let result = body(self);
        self.context = outer;
        result
    }

    /// Runs `body` as a shell of its own, whose traps fire when it ends.
    pub fn shell(&mut self, state: State, body: impl FnOnce(&mut Self, State) -> Flow) -> State {
        let (dead, left) = (state.dead, state.left);
        let outer = (std::mem::take(&mut self.traps), std::mem::take(&mut self.loops), self.span);
        let end = State { dead, left, ..body(self, state).merged() };
        for (code, span) in std::mem::take(&mut self.traps) {
            self.span = span;
            self.pinned(|walker| walker.text(&code, end.clone()));
        }
        (self.traps, self.loops, self.span) = outer;
        end
    }

    /// Runs `body` and takes what it prints.
    pub fn capture<T>(&mut self, dead: bool, body: impl FnOnce(&mut Self) -> T) -> (String, T) {
        let taker_dead = std::mem::replace(&mut self.taker_dead, dead);
        let (outer, doubt) = (std::mem::take(&mut self.output), std::mem::take(&mut self.doubt));
        let result = self.in_context(ExecContext { output_redirected: true, ..self.context }, body);
        (self.doubt, self.taker_dead) = (doubt, taker_dead);
        (std::mem::replace(&mut self.output, outer), result)
    }

    /// Runs `body`. With `doubtful` it may not happen, so what it prints is uncertain.
    pub fn maybe<T>(&mut self, doubtful: bool, body: impl FnOnce(&mut Self) -> T) -> T {
        self.doubt += usize::from(doubtful);
        let result = body(self);
        self.doubt -= usize::from(doubtful);
        result
    }

    pub fn print(&mut self, text: &str, state: &State) {
        if state.dead && !self.taker_dead {
            // It adds nothing to a value, but a secret in it must not slip by on a wrong belief.
            self.runner.show(text);
            return;
        }
        if self.doubt > 0 && !text.is_empty() {
            self.output.push(model::value::UNKNOWN);
        }
        self.output.push_str(text);
    }
}
