//! A snippet's variables. There is one table; branches and calls note what they change in it.

use std::collections::BTreeMap;

use super::value::Value;

/// A variable that branches have given more values than this is unknown.
const MAX_MERGED: usize = 128;

#[derive(Default)]
pub struct Variables {
    values: BTreeMap<String, Value>,
    scopes: Vec<Scope>,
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

    pub fn enter(&mut self, is_call: bool) {
        self.scopes.push(Scope { is_call, before: BTreeMap::new() });
    }

    /// After a branch, a variable is what it was or what it became. A call's new variables stay,
    /// since a closure may still read them.
    pub fn leave(&mut self) {
        let Some(scope) = self.scopes.pop() else { return };
        for (name, old) in scope.before {
            if let Some(old) = old
                && let Some(new) = self.values.remove(&name)
            {
                self.values.insert(name, if scope.is_call { old } else { merge(old, new) });
            }
        }
    }
}

/// A list or record that a branch has added to stands for both.
fn merge(old: Value, new: Value) -> Value {
    match (&old, &new) {
        (Value::List(old), Value::List(grown)) if grown.len() > old.len() => new,
        (Value::Record(old), Value::Record(grown)) if grown.len() > old.len() => new,
        _ => Value::either([old, new]).at_most(MAX_MERGED),
    }
}
