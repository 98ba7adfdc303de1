//! What the walk needs from its caller, and what it tells it.

use std::rc::Rc;

use model::{ExecContext, Span};

use super::variables::Variables;
use crate::parse::Error;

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
    /// Returns the home directory of `user`, for `~user`.
    fn home_of(&mut self, user: &str) -> String;

    /// Returns the words that a glob pattern expands to.
    fn glob(&mut self, pattern: &str) -> Vec<String>;
    /// Returns whether `words` stand only for matches that could not be listed, and so may be none.
    fn may_be_none(&self, words: &[String]) -> bool;
    /// Returns whether `path` is known to exist, as a directory where `directory` is set.
    fn exists(&mut self, path: &str, directory: bool) -> bool;
    /// Returns the working directory after a `cd` to `path`.
    fn directory(&mut self, path: &str, physical: bool) -> String;
    fn read(&mut self, path: &str) -> String;
    /// A redirect is about to empty `path`, before its command reads anything.
    fn truncate(&mut self, path: &str);
    fn write(&mut self, path: &str, append: bool, data: &str);
    /// Text that reaches standard error, and so the model.
    fn show(&mut self, text: &str);
    /// Text that `set -x` prints.
    fn trace(&mut self, text: &str);
    /// Returns the names in unknown `name=value` lines, without their values.
    fn names_in(&mut self, lines: &str) -> String;
    /// A path from which `data` can be read.
    fn pipe(&mut self, data: String) -> String;

    /// Returns the text of a file to `source`. After `Some`, [`Runner::leave_script`] follows.
    fn enter_script(&mut self, path: &str) -> Option<String>;
    fn leave_script(&mut self);

    /// Returns the values that `word` stands for, where it holds a tag for a list.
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
    Unparsed(Error),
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
