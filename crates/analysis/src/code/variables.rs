//! A snippet's variables. There is one table; branches and calls note what they change in it.

use std::collections::{BTreeMap, VecDeque};

use super::value::Value;

/// A variable that branches have given more values than this is unknown.
const MAX_MERGED: usize = 128;
/// So many paths are remembered with the variable that their last part came from.
const MAX_JOINED: usize = 8;

#[derive(Default)]
pub struct Variables {
    values: BTreeMap<String, Value>,
    scopes: Vec<Scope>,
    /// Modules of which every name has been imported.
    pub opened_modules: Vec<String>,
    /// The latest variables that hold a path, each with the one that its last part came from.
    joined: VecDeque<(String, String)>,
}

struct Scope {
    is_call: bool,
    /// What each variable that it has changed was before.
    before: BTreeMap<String, Option<Value>>,
}

impl Variables {
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.values.get(name)
    }

    /// A `local` variable gets its old value back when the current call ends.
    pub fn set(&mut self, name: &str, value: Value, local: bool) {
        let old = self.values.insert(name.into(), value);
        let call = self.scopes.iter().rposition(|scope| scope.is_call);
        let first = call.filter(|_| local && !name.starts_with('.'));
        for (at, scope) in self.scopes.iter_mut().enumerate().skip(first.unwrap_or(0)) {
            if (!scope.is_call || first == Some(at)) && !scope.before.contains_key(name) {
                scope.before.insert(name.into(), old.clone());
            }
        }
    }

    /// Notes that the variable `path` ends in the text of the variable `part`.
    pub fn note_join(&mut self, path: &str, part: &str) {
        self.joined.truncate(MAX_JOINED);
        self.joined.push_front((path.into(), part.into()));
    }

    /// Forgets the joins that the variable `name` is in, as it gets a new value.
    pub fn forget_joins(&mut self, name: &str) {
        self.joined.retain(|(path, part)| path != name && part != name);
    }

    /// Returns the variables that end in the text of the variable `name`.
    pub fn ending_in(&self, name: &str) -> Vec<String> {
        self.joined.iter().filter(|(_, part)| part == name).map(|(path, _)| path.clone()).collect()
    }

    pub fn enter(&mut self, is_call: bool) {
        self.scopes.push(Scope { is_call, before: BTreeMap::new() });
    }

    /// After a branch, a variable is what it was or what it became. A call's new variables stay,
    /// since a closure may still read them. Returns the values that have grown too large, and are unknown now.
    pub fn leave(&mut self) -> Vec<Value> {
        let mut lost = Vec::new();
        let Some(scope) = self.scopes.pop() else { return lost };
        for (name, old) in scope.before {
            if let Some(old) = old
                && let Some(new) = self.values.remove(&name)
            {
                self.values.insert(name, if scope.is_call { old } else { merge(old, new, &mut lost) });
            }
        }
        lost
    }
}

/// A list or record that a branch has added to stands for both.
fn merge(old: Value, new: Value, lost: &mut Vec<Value>) -> Value {
    match (&old, &new) {
        (Value::List(old), Value::List(grown)) if grown.len() > old.len() => new,
        (Value::Record(old), Value::Record(grown)) if grown.len() > old.len() => new,
        _ => match Value::either([old, new]) {
            merged if merged.parts() <= MAX_MERGED => merged,
            merged => {
                let unknown = merged.opaque_tainted();
                lost.push(merged);
                unknown
            }
        },
    }
}
