//! What the shell knows at one point of a script, and how two such points merge.

use std::cmp::Ordering;
use std::rc::Rc;

use model::value;

use super::runner::{Start, Status};
use super::variables::{Value, Variables};

/// A command is tried with at most this many combinations of values. Further variables are partly unknown.
const MAX_VARIANTS: usize = 32;

/// The shell's other state is kept under names that no variable can have.
pub const ARGUMENTS: &str = "@";
pub const DIRECTORY_STACK: &str = "(pushd)";
pub const DOTGLOB: &str = "(dotglob)";
pub const NULLGLOB: &str = "(nullglob)";
pub const EXTENDED_GLOB: &str = "(extendedglob)";
pub const CWD: &str = "(cwd)";

#[derive(Clone, Debug, PartialEq)]
pub struct State {
    pub variables: Variables,
    /// Some variable may have a choice of values.
    pub ambiguous: bool,
    pub path_condition: u64,
    pub exit_on_error: bool,
    /// `set -x` may be on.
    pub traces: bool,
    /// No run of the script gets here.
    pub dead: bool,
    /// It is dead because `exit`, `return` or `break` came before, and not by a belief about a condition.
    pub left: bool,
}

impl State {
    pub fn new(start: &Start) -> Self {
        let mut variables = start.variables.only_exported();
        let ambiguous = variables.has_choices();
        variables.set(CWD, Value::words([start.site.cwd.clone()]));
        if let [name, arguments @ ..] = start.arguments {
            variables.set("0", Value::words([name.as_str()]));
            variables.set(ARGUMENTS, Value::words(arguments.iter().map(String::as_str)));
        }
        let (path_condition, dead) = (start.site.path_condition, !start.site.reachable);
        Self {
            variables,
            ambiguous,
            path_condition,
            exit_on_error: start.exit_on_error,
            traces: false,
            dead,
            left: false,
        }
    }

    pub fn cwd(&self) -> Rc<str> {
        self.variables.words(CWD).first().cloned().unwrap_or_else(|| value::unknown().into())
    }

    pub fn set(&mut self, name: &str, text: &str) {
        self.variables.set(name, Value::words([text]));
    }

    pub fn killed(self) -> Self {
        Self { dead: true, left: true, ..self }
    }

    pub fn join(mut self, other: State) -> State {
        match (self.dead, self.left).cmp(&(other.dead, other.left)) {
            Ordering::Less => return self,
            Ordering::Greater => return other,
            Ordering::Equal => {}
        }
        self.ambiguous |= self.variables.join(&other.variables) | other.ambiguous;
        self.path_condition &= other.path_condition;
        self.exit_on_error &= other.exit_on_error;
        self.traces |= other.traces;
        self
    }

    /// One state for each combination of the values that `names` may have.
    pub fn variants(self, names: &[&str]) -> Vec<State> {
        let mut variants = vec![self];
        for name in names {
            let choices = variants[0].variables.choices(name);
            if choices.len() == 1 || variants.len() * choices.len() > MAX_VARIANTS {
                continue;
            }
            let choose = |state: &State, choice: &Value| {
                let mut state = state.clone();
                state.variables.choose(name, choice.clone());
                state
            };
            variants = variants.iter().flat_map(|state| choices.iter().map(|c| choose(state, c))).collect();
        }
        variants
    }
}

/// The state after a step: `ok` if it succeeded, `failed` if it did not.
pub struct Flow {
    pub ok: State,
    pub failed: State,
}

impl Flow {
    pub fn new(state: State, status: Status) -> Self {
        let ok = State { dead: state.dead || status == Status::Fails, ..state.clone() };
        Self { ok, failed: State { dead: state.dead || status == Status::Succeeds, ..state } }
    }

    pub fn ok(state: State) -> Self {
        Self::new(state, Status::Succeeds)
    }

    pub fn merged(self) -> State {
        self.ok.join(self.failed)
    }

    pub fn join(self, other: Flow) -> Self {
        Self { ok: self.ok.join(other.ok), failed: self.failed.join(other.failed) }
    }

    pub fn negated(self) -> Self {
        Self { ok: self.failed, failed: self.ok }
    }

    pub fn status(&self) -> Status {
        match (self.ok.dead, self.failed.dead) {
            (false, true) => Status::Succeeds,
            (true, false) => Status::Fails,
            _ => Status::Either,
        }
    }

    /// Either outcome can happen.
    pub fn is_doubtful(&self) -> bool {
        !self.ok.dead && !self.failed.dead
    }

    pub fn restore(&mut self, name: &str, earlier: &Variables) {
        self.ok.variables.restore(name, earlier);
        self.failed.variables.restore(name, earlier);
    }
}
