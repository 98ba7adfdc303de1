//! What the shell knows at one point of a script, and how two such points merge.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::rc::Rc;

use model::value;

use super::{Start, Status};
use crate::syntax::Command;

/// A variable that could hold more values than this is unknown.
const MAX_CHOICES: usize = 8;
/// A command is tried with at most this many combinations of values.
const MAX_VARIANTS: usize = 32;

/// The shell's other state is kept under names that no variable can have.
pub const ARGUMENTS: &str = "@";
pub const DIRECTORY_STACK: &str = "(pushd)";
pub const DOTGLOB: &str = "(dotglob)";
pub const NULLGLOB: &str = "(nullglob)";
pub const CWD: &str = "(cwd)";

#[derive(Clone, Debug)]
pub enum Value {
    /// Whatever the environment holds.
    Inherited,
    /// An array; one word for a plain variable, none for an unset one.
    Words(Rc<[Rc<str>]>),
    Function(Rc<Command>),
}

impl Value {
    pub fn words(words: impl IntoIterator<Item = impl Into<Rc<str>>>) -> Self {
        Value::Words(words.into_iter().map(Into::into).collect())
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Value::Inherited, Value::Inherited) => true,
            (Value::Words(a), Value::Words(b)) => a == b,
            (Value::Function(a), Value::Function(b)) => Rc::ptr_eq(a, b),
            _ => false,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
struct Variable {
    choices: Rc<[Value]>,
    exported: bool,
}

impl Variable {
    fn blurred(&self) -> Value {
        let words = self.choices.iter().filter_map(|choice| match choice {
            Value::Words(words) => Some(words.concat()),
            _ => None,
        });
        Value::words([value::opaque_tainted(&words.collect::<String>())])
    }
}

/// The variables that a command has set. Cheap to copy.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Variables(Rc<BTreeMap<Rc<str>, Variable>>);

impl Variables {
    /// What a program sees as `name`, where the command itself has exported it.
    pub fn exported(&self, name: &str) -> Option<String> {
        self.0.get(name).filter(|variable| variable.exported).and_then(|_| self.text(name))
    }

    pub fn exported_names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter(|(_, variable)| variable.exported).map(|(name, _)| &**name)
    }

    pub fn export(&mut self, name: &str, value: &str) {
        self.set(name, Value::words([value]));
        self.mark_exported(name);
    }

    pub(super) fn count(&self) -> usize {
        self.0.len()
    }

    pub(super) fn mark_exported(&mut self, name: &str) {
        if let Some(variable) = Rc::make_mut(&mut self.0).get_mut(name) {
            variable.exported = true;
        }
    }

    pub(super) fn set(&mut self, name: &str, value: Value) {
        // These come from the environment, so a child sees a change without `export`.
        let exported = self.0.get(name).map_or(matches!(name, "HOME" | "TMPDIR"), |old| old.exported);
        Rc::make_mut(&mut self.0).insert(name.into(), Variable { choices: Rc::new([value]), exported });
    }

    /// Puts `name` back as it is in `earlier`.
    pub(super) fn restore(&mut self, name: &str, earlier: &Variables) {
        let variables = Rc::make_mut(&mut self.0);
        match earlier.0.get(name) {
            Some(variable) => variables.insert(name.into(), variable.clone()),
            None => variables.remove(name),
        };
    }

    pub(super) fn choices(&self, name: &str) -> Rc<[Value]> {
        self.0.get(name).map_or_else(|| Rc::from([Value::Inherited]), |variable| variable.choices.clone())
    }

    /// The one value of `name`, which is unknown where it has several.
    pub(super) fn get(&self, name: &str) -> Value {
        match self.0.get(name) {
            None => Value::Inherited,
            Some(variable) => match &*variable.choices {
                [only] => only.clone(),
                _ => variable.blurred(),
            },
        }
    }

    pub(super) fn words(&self, name: &str) -> Rc<[Rc<str>]> {
        match self.get(name) {
            Value::Words(words) => words,
            _ => Rc::new([]),
        }
    }

    pub(super) fn text(&self, name: &str) -> Option<String> {
        self.words(name).first().map(|word| word.to_string())
    }

    /// Lets each variable hold what it holds here or in `other`. Returns whether any now has a choice.
    fn join(&mut self, other: &Variables) -> bool {
        if Rc::ptr_eq(&self.0, &other.0) {
            return false;
        }
        let differs = |name: &&Rc<str>| self.0.get(*name) != other.0.get(*name);
        let names: Vec<Rc<str>> = self.0.keys().chain(other.0.keys()).filter(differs).cloned().collect();
        for name in &names {
            let mut choices = self.choices(name).to_vec();
            for choice in other.choices(name).iter() {
                if !choices.contains(choice) {
                    choices.push(choice.clone());
                }
            }
            let exported = [&*self, other].iter().any(|side| side.0.get(name).is_some_and(|v| v.exported));
            let mut variable = Variable { choices: choices.into(), exported };
            if variable.choices.len() > MAX_CHOICES {
                variable.choices = Rc::new([variable.blurred()]);
            }
            Rc::make_mut(&mut self.0).insert(name.clone(), variable);
        }
        !names.is_empty()
    }

    /// Makes unknown each variable that is not as in `earlier`.
    pub(super) fn widen(&mut self, earlier: &Variables) {
        for (name, variable) in Rc::make_mut(&mut self.0) {
            if earlier.0.get(name) != Some(variable) && !name.ends_with("()") {
                variable.choices = Rc::new([variable.blurred()]);
            }
        }
    }
}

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
    /// That is certain, since `exit`, `return` or `break` came before, rather than a belief about a condition.
    pub left: bool,
}

impl State {
    pub fn new(start: &Start) -> Self {
        let mut variables = start.variables.clone();
        Rc::make_mut(&mut variables.0).retain(|_, variable| variable.exported);
        let ambiguous = variables.0.values().any(|variable| variable.choices.len() > 1);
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
                state.variables.set(name, choice.clone());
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
