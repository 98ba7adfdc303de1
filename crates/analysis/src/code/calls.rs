//! Which of the snippet's own functions are running, and which have yet to be followed.
//!
//! A recursive call is not followed at once, nor is a frequent one in a large program. It is postponed to
//! the end of the snippet, where one call with all the arguments that were given stands for them all.

use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;

use model::value;

use super::syntax::Function;
use super::value::{Arguments, Value};

/// In a large program, a function that is given known text is entered this often before its calls are postponed.
const MAX_COARSE_CALLS: usize = 8;
/// After this many postponed calls of one function, an argument that is still new is unknown.
const MAX_ROUNDS: usize = 3;

#[derive(Default)]
pub struct Calls {
    /// The functions being run, each with what it may return.
    running: Vec<(Rc<Function>, Vec<Value>)>,
    /// Functions that the snippet has not called, but that something else may.
    uncalled: Vec<Rc<Function>>,
    postponed: VecDeque<Postponed>,
    /// The function is kept with its history, so that no other can get its address.
    histories: BTreeMap<*const Function, (Rc<Function>, History)>,
}

pub struct Postponed {
    pub function: Rc<Function>,
    /// For each position, all that was given there.
    pub arguments: Vec<Value>,
    pub directory: Rc<str>,
    pub is_guess: bool,
}

#[derive(Default)]
struct History {
    /// How often it has been entered since the work became coarse.
    coarse_calls: usize,
    /// The arguments of its postponed calls that have been followed.
    rounds: Vec<Vec<Value>>,
}

impl Calls {
    pub fn enter(&mut self, function: &Rc<Function>) {
        self.uncalled.retain(|other| !Rc::ptr_eq(other, function));
        self.running.push((function.clone(), Vec::new()));
    }

    pub fn add_result(&mut self, value: Value) {
        if let Some((_, results)) = self.running.last_mut() {
            results.push(value);
        }
    }

    /// Ends the innermost call, and returns what it may return.
    pub fn leave(&mut self) -> Value {
        let results = self.running.pop().map(|(_, results)| results).unwrap_or_default();
        if results.is_empty() { Value::unknown() } else { Value::either(results) }
    }

    pub fn add_uncalled(&mut self, function: &Rc<Function>) {
        if !self.uncalled.iter().any(|other| Rc::ptr_eq(other, function)) {
            self.uncalled.push(function.clone());
        }
    }

    pub fn take_uncalled(&mut self) -> Vec<Rc<Function>> {
        std::mem::take(&mut self.uncalled)
    }

    /// Counts a call, and returns whether it is to be postponed.
    pub fn must_wait(&mut self, function: &Rc<Function>, arguments: &Arguments, is_coarse: bool) -> bool {
        if self.running.iter().any(|(running, _)| Rc::ptr_eq(running, function)) {
            return true;
        }
        // A call from the top level is always followed, since there are only so many of them.
        if !is_coarse || self.running.is_empty() {
            return false;
        }
        let is_known = |value: &Value| matches!(value, Value::Text(text) if value::is_known(text));
        let limit = if arguments.0.iter().any(is_known) { MAX_COARSE_CALLS } else { 1 };
        let history = self.history(function);
        history.coarse_calls += 1;
        history.coarse_calls > limit
    }

    /// Removes and returns the waiting call that `call` can be joined with.
    pub fn take_similar(&mut self, call: &Postponed) -> Option<Postponed> {
        let is_similar = |other: &Postponed| {
            Rc::ptr_eq(&other.function, &call.function)
                && other.arguments.len() == call.arguments.len()
                && (&other.directory, other.is_guess) == (&call.directory, call.is_guess)
        };
        self.postponed.remove(self.postponed.iter().position(is_similar)?)
    }

    pub fn postpone(&mut self, call: Postponed) {
        self.postponed.push_back(call);
    }

    /// Returns the next postponed call that can do something which the earlier ones could not.
    pub fn next_postponed(&mut self) -> Option<Postponed> {
        loop {
            let mut call = self.postponed.pop_front()?;
            let rounds = &mut self.history(&call.function).rounds;
            let is_new = |at: usize, given: &Value| {
                !rounds.iter().filter_map(|round| round.get(at)).any(|earlier| covers(earlier, given))
            };
            if !rounds.is_empty() && !call.arguments.iter().enumerate().any(|(at, given)| is_new(at, given)) {
                continue;
            }
            if rounds.len() >= MAX_ROUNDS {
                let new = call.arguments.iter_mut().enumerate().filter(|(at, given)| is_new(*at, given));
                new.for_each(|(_, given)| *given = given.opaque_tainted());
            }
            // A guess reports less, so it stands for no other call. It only has to end.
            if !call.is_guess || rounds.len() < MAX_ROUNDS {
                rounds.push(if call.is_guess { Vec::new() } else { call.arguments.clone() });
                return Some(call);
            }
        }
    }

    fn history(&mut self, function: &Rc<Function>) -> &mut History {
        &mut self
            .histories
            .entry(Rc::as_ptr(function))
            .or_insert_with(|| (function.clone(), History::default()))
            .1
    }
}

/// Returns whether a call with `earlier` has done all that one with `given` could. A path covers those below it.
fn covers(earlier: &Value, given: &Value) -> bool {
    let same = |earlier: &Value, given: &Value| match (earlier, given) {
        (Value::Text(earlier), Value::Text(given)) if earlier != given => {
            given.strip_prefix(earlier).is_some_and(|below| below.starts_with('/') && !below.contains(".."))
        }
        (Value::File { path: earlier, .. }, Value::File { path: given, .. }) => earlier == given,
        _ => earlier.repeats(given),
    };
    let is_unknown = |value: &Value| matches!(value, Value::Text(text) if text.starts_with(value::UNKNOWN) && text.chars().all(value::is_hole));
    let mut covered = true;
    given.visit(&mut |part| {
        let mut found = matches!(part, Value::List(_) | Value::Record(_) | Value::Either(_));
        earlier.visit(&mut |seen| found |= same(seen, part));
        covered &= found;
    });
    covered || is_unknown(earlier)
}
