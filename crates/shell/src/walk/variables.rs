//! Variables and functions, each of which may have one of several values.

use std::collections::BTreeSet;
use std::rc::Rc;

use model::value;

use super::name_map::NameMap;
use crate::syntax::Command;

/// A variable that could hold more values than this becomes a [`Value::Blurred`].
const MAX_CHOICES: usize = 8;
/// A blurred value remembers this many words, the shortest first.
const MAX_CANDIDATES: usize = 256;

pub type Names = BTreeSet<Rc<str>>;

#[derive(Clone, Debug)]
pub enum Value {
    /// Whatever the environment holds.
    Inherited,
    /// An array; one word for a plain variable, none for an unset one.
    Words(Rc<[Rc<str>]>),
    /// Unknown text that stands for several values. `taint` has their tags, and `candidates` their known words.
    Blurred {
        taint: Rc<str>,
        candidates: Rc<[Rc<str>]>,
    },
    Function(Rc<Command>),
}

impl Value {
    pub fn words(words: impl IntoIterator<Item = impl Into<Rc<str>>>) -> Self {
        Value::Words(words.into_iter().map(Into::into).collect())
    }

    /// Returns one value that stands for all of `choices`.
    fn blurred(choices: &[Value]) -> Self {
        let mut known: Vec<Rc<str>> = Vec::new();
        for choice in choices {
            if let Value::Words(words) | Value::Blurred { candidates: words, .. } = choice {
                known.extend(words.iter().filter(|word| value::is_known(word)).cloned());
            }
        }
        known.sort_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
        known.dedup();
        known.truncate(MAX_CANDIDATES);
        Value::Blurred { taint: taint(choices).into(), candidates: known.into() }
    }
}

/// Returns unknown text with the tags of all `choices`.
fn taint(choices: &[Value]) -> String {
    let mut holes = String::new();
    for choice in choices {
        match choice {
            Value::Words(words) => holes.extend(words.iter().flat_map(|word| value::holes(word))),
            Value::Blurred { taint, .. } => holes.push_str(taint),
            Value::Inherited | Value::Function(_) => {}
        }
    }
    value::opaque_tainted(&holes)
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Value::Inherited, Value::Inherited) => true,
            (Value::Words(a), Value::Words(b)) => Rc::ptr_eq(a, b) || a == b,
            (
                Value::Blurred { taint: a, candidates: these },
                Value::Blurred { taint: b, candidates: those },
            ) => a == b && (Rc::ptr_eq(these, those) || these == those),
            (Value::Function(a), Value::Function(b)) => Rc::ptr_eq(a, b),
            _ => false,
        }
    }
}

/// A function is kept under its name and `()`, and an alias under `alias` and its name. Their values are
/// code, so they are never made unknown.
fn holds_code(name: &str) -> bool {
    name.ends_with("()") || name.starts_with("alias ")
}

#[derive(Clone, Debug, PartialEq)]
struct Variable {
    choices: Rc<[Value]>,
    exported: bool,
    /// It may have been assigned as an array.
    array: bool,
}

/// The variables that a command has set. Cheap to copy.
#[derive(Clone, Debug, Default)]
pub struct Variables(NameMap<Variable>);

impl PartialEq for Variables {
    fn eq(&self, other: &Self) -> bool {
        self.0.differences(&other.0).is_empty()
    }
}

impl Variables {
    /// Returns what a program sees as `name`, where the command itself has exported it.
    pub fn exported(&self, name: &str) -> Option<String> {
        self.0.get(name).filter(|variable| variable.exported).and_then(|_| self.text(name))
    }

    pub fn exported_names(&self) -> impl Iterator<Item = &str> {
        let exported = self.0.entries().into_iter().filter(|(_, variable)| variable.exported);
        exported.map(|(name, _)| &**name).collect::<BTreeSet<_>>().into_iter()
    }

    pub fn export(&mut self, name: &str, value: &str) {
        self.set(name, Value::words([value]));
        self.mark_exported(name);
    }

    /// Returns the variables that a child shell starts with.
    pub(super) fn only_exported(&self) -> Self {
        let mut kept = self.clone();
        for (name, _) in self.0.entries().into_iter().filter(|(_, variable)| !variable.exported) {
            kept.0.remove(name);
        }
        kept
    }

    pub(super) fn has_choices(&self) -> bool {
        self.0.entries().iter().any(|(_, variable)| variable.choices.len() > 1)
    }

    pub(super) fn is_array(&self, name: &str) -> bool {
        self.0.get(name).is_some_and(|variable| variable.array)
    }

    fn change(&mut self, name: &str, change: impl FnOnce(&mut Variable)) {
        if let Some(mut variable) = self.0.get(name).cloned() {
            change(&mut variable);
            self.0.insert(name, variable);
        }
    }

    pub(super) fn mark_exported(&mut self, name: &str) {
        self.change(name, |variable| variable.exported = true);
    }

    pub(super) fn set_array(&mut self, name: &str, value: Value) {
        self.set(name, value);
        self.change(name, |variable| variable.array = true);
    }

    /// Narrows `name` to one of its choices.
    pub(super) fn choose(&mut self, name: &str, choice: Value) {
        self.change(name, |variable| variable.choices = Rc::new([choice]));
    }

    pub(super) fn set(&mut self, name: &str, value: Value) {
        // These come from the environment, so a child sees a change without `export`.
        let exported = self.0.get(name).map_or(matches!(name, "HOME" | "TMPDIR"), |old| old.exported);
        self.0.insert(name, Variable { choices: Rc::new([value]), exported, array: false });
    }

    /// Puts `name` back as it is in `earlier`.
    pub(super) fn restore(&mut self, name: &str, earlier: &Variables) {
        match earlier.0.get(name) {
            Some(variable) => self.0.insert(name, variable.clone()),
            None => self.0.remove(name),
        }
    }

    pub(super) fn choices(&self, name: &str) -> Rc<[Value]> {
        self.0.get(name).map_or_else(|| Rc::from([Value::Inherited]), |variable| variable.choices.clone())
    }

    /// Returns the one value of `name`, which is unknown text where it has several.
    pub(super) fn get(&self, name: &str) -> Value {
        match self.0.get(name).map(|variable| &*variable.choices) {
            None => Value::Inherited,
            Some([only]) => only.clone(),
            Some(choices) => Value::blurred(choices),
        }
    }

    pub(super) fn words(&self, name: &str) -> Rc<[Rc<str>]> {
        match self.get(name) {
            Value::Words(words) => words,
            Value::Blurred { taint, .. } => Rc::new([taint]),
            Value::Inherited | Value::Function(_) => Rc::new([]),
        }
    }

    pub(super) fn text(&self, name: &str) -> Option<String> {
        self.words(name).first().map(|word| word.to_string())
    }

    /// Lets each variable hold what it holds here or in `other`. Returns whether any now has a choice.
    pub(super) fn join(&mut self, other: &Variables) -> bool {
        let names = self.0.differences(&other.0);
        for name in &names {
            let mut choices = self.choices(name).to_vec();
            for choice in other.choices(name).iter() {
                if !choices.contains(choice) {
                    choices.push(choice.clone());
                }
            }
            if choices.len() > MAX_CHOICES && !holds_code(name) {
                choices = vec![Value::blurred(&choices)];
            }
            let either = |holds: fn(&Variable) -> bool| {
                [&*self, other].iter().any(|side| side.0.get(name).is_some_and(holds))
            };
            let (exported, array) = (either(|it| it.exported), either(|it| it.array));
            self.0.insert(name, Variable { choices: choices.into(), exported, array });
        }
        !names.is_empty()
    }

    /// Returns the names whose values are not as in `earlier`.
    pub(super) fn changed_since(&self, earlier: &Variables) -> Names {
        self.0.differences(&earlier.0)
    }

    /// Makes each of `names` unknown.
    pub(super) fn widen(&mut self, names: &Names) {
        for name in names.iter().filter(|name| !holds_code(name)) {
            self.change(name, |variable| {
                variable.choices = Rc::new([Value::words([taint(&variable.choices)])])
            });
        }
    }
}
