//! Follows a script as bash would, down every branch that it could take.
//!
//! Each step takes a [`State`] and yields a [`Flow`]: the state if the step succeeds, and the state if
//! it fails. That is how `cd x && rm *` differs from `cd x; rm *`. Code that cannot be reached is
//! still walked and reported, marked as such, so a wrong belief about a condition hides nothing.

mod braces;
mod builtins;
mod condition;
mod control;
mod expand;
mod parameter;
mod redirect;
mod simple;
mod state;

use std::rc::Rc;

use model::ExecContext;
use model::Span;
pub use state::Variables;
use state::{Flow, State};

/// What the walk cannot know by itself: what programs do, and what is on disk.
pub trait Runner {
    /// Says where the calls that follow happen.
    fn arrive(&mut self, site: Site);
    /// Counts one step. `false` ends the walk.
    fn spend(&mut self) -> bool;
    fn trouble(&mut self, trouble: Trouble);

    /// Any command but a function or a builtin that only changes the shell's own state.
    fn run(&mut self, command: &Command) -> Ran;
    /// An inherited variable; `None` where it is not known to be set.
    fn variable(&mut self, name: &str) -> Option<String>;
    /// The home directory of `user`, for `~user`.
    fn home_of(&mut self, user: &str) -> String;

    /// The words that a glob pattern expands to.
    fn glob(&mut self, pattern: &str) -> Vec<String>;
    /// Whether `path` is known to exist, as a directory where `directory` is set.
    fn exists(&mut self, path: &str, directory: bool) -> bool;
    /// The working directory after a `cd` to `path`.
    fn directory(&mut self, path: &str, physical: bool) -> String;
    fn read(&mut self, path: &str) -> String;
    /// A redirect is about to empty `path`, before its command reads anything.
    fn truncate(&mut self, path: &str);
    fn write(&mut self, path: &str, append: bool, data: &str);
    /// Text that reaches standard error, and so the model.
    fn show(&mut self, text: &str);
    /// Text that `set -x` prints.
    fn trace(&mut self, text: &str);
    /// What is left of lines that are not known, once all from each `=` on is gone.
    fn names_in(&mut self, lines: &str) -> String;
    /// A path from which `data` can be read.
    fn pipe(&mut self, data: String) -> String;

    /// The text of a file to `source`. After `Some`, [`Runner::leave_script`] follows.
    fn enter_script(&mut self, path: &str) -> Option<String>;
    fn leave_script(&mut self);

    /// The values that `word` stands for, where it holds a tag for a list.
    fn spread(&mut self, word: &str) -> Vec<String>;
    /// One value that stands for any of `words`.
    fn gather(&mut self, words: Vec<String>) -> String;
}

/// Where something happens.
#[derive(Clone, Debug)]
pub struct Site {
    pub cwd: Rc<str>,
    /// In the outermost text.
    pub span: Span,
    /// The [`Ran::on_success`] bits of the commands that must have succeeded on every way here.
    pub path_condition: u64,
    pub reachable: bool,
    pub depth: usize,
    pub context: ExecContext,
}

#[derive(Clone, Copy)]
pub struct Command<'a> {
    /// The program and its arguments.
    pub words: &'a [String],
    pub stdin: &'a str,
    pub variables: &'a Variables,
}

#[derive(Clone, Debug, Default)]
pub struct Ran {
    pub output: String,
    pub status: Status,
    /// Bits of the runner's choice, which later sites carry only where this command succeeded.
    pub on_success: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Status {
    Succeeds,
    Fails,
    #[default]
    Either,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Trouble {
    Unparsed(crate::Error),
    ForksWithoutEnd,
}

/// How a shell is started.
pub struct Start<'a> {
    pub site: Site,
    /// `$0` and the arguments.
    pub arguments: &'a [String],
    pub variables: &'a Variables,
    pub stdin: &'a str,
    /// The shell may be zsh, so its readings are reported too.
    pub maybe_zsh: bool,
    /// `-e`
    pub exit_on_error: bool,
}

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

struct Walker<'r> {
    runner: &'r mut dyn Runner,
    span: Span,
    /// Inside other text than the outermost, whose spans would mean nothing to the user.
    pinned: bool,
    depth: usize,
    context: ExecContext,
    maybe_zsh: bool,
    /// Words are being expanded a second time, as zsh would.
    as_zsh: bool,
    /// The words just expanded would come out differently in zsh.
    zsh_differs: bool,
    stdin: Rc<str>,
    output: String,
    /// How many branches that may or may not be taken lie between here and whoever takes the output.
    doubt: usize,
    /// A limit has been reported, and the rest of the text is let be.
    gave_up: bool,
    /// Whoever takes the output is itself in code that cannot be reached.
    taker_dead: bool,
    /// How the last command substitution is known to end.
    substituted: Status,
    /// How many conditions enclose this place; `set -e` does not act inside one.
    tested: usize,
    /// How many pipelines and background jobs enclose this place.
    forks: usize,
    traps: Vec<(String, Span)>,
    loops: Vec<control::Jumps>,
    calls: Vec<simple::Call>,
}

impl Walker<'_> {
    fn arrive(&mut self, state: &State) {
        self.runner.arrive(Site {
            cwd: state.cwd(),
            span: self.span,
            path_condition: state.path_condition,
            reachable: !state.dead,
            depth: self.depth,
            context: self.context,
        });
    }

    fn trouble(&mut self, trouble: Trouble, state: &State) {
        self.arrive(state);
        self.runner.trouble(trouble);
    }

    fn past_limit(&mut self, limit: &'static str, state: &State) {
        self.trouble(Trouble::Unparsed(crate::Error::Limit(limit)), state);
    }

    /// Parses `text` and walks it in the current shell.
    fn text(&mut self, text: &str, state: State) -> Flow {
        match crate::parse(text) {
            Ok(list) => self.list(&list, state),
            Err(error) => {
                if let (crate::Error::Syntax { at, .. }, false) = (&error, self.pinned) {
                    self.span = Span { start: *at, end: text.ceil_char_boundary(at + 1) };
                }
                self.trouble(Trouble::Unparsed(error), &state);
                Flow::new(state, Status::Either)
            }
        }
    }

    /// Runs `body` with everything in it charged to the current span.
    fn pinned<T>(&mut self, body: impl FnOnce(&mut Self) -> T) -> T {
        let was = std::mem::replace(&mut self.pinned, true);
        let result = body(self);
        self.pinned = was;
        result
    }

    fn in_context<T>(&mut self, context: ExecContext, body: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.context, context);
        let result = body(self);
        self.context = outer;
        result
    }

    /// Runs `body` as a shell of its own, whose traps fire when it ends.
    fn shell(&mut self, state: State, body: impl FnOnce(&mut Self, State) -> Flow) -> State {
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
    fn capture<T>(&mut self, dead: bool, body: impl FnOnce(&mut Self) -> T) -> (String, T) {
        let taker_dead = std::mem::replace(&mut self.taker_dead, dead);
        let (outer, doubt) = (std::mem::take(&mut self.output), std::mem::take(&mut self.doubt));
        let result = self.in_context(ExecContext { output_redirected: true, ..self.context }, body);
        (self.doubt, self.taker_dead) = (doubt, taker_dead);
        (std::mem::replace(&mut self.output, outer), result)
    }

    /// Runs `body`, which with `doubtful` may or may not happen.
    fn maybe<T>(&mut self, doubtful: bool, body: impl FnOnce(&mut Self) -> T) -> T {
        self.doubt += usize::from(doubtful);
        let result = body(self);
        self.doubt -= usize::from(doubtful);
        result
    }

    fn print(&mut self, text: &str, state: &State) {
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
