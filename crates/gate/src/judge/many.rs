//! Judges many calls against one look at the machine.

use std::collections::HashMap;

use effects::ToolCall;
use policy::Decision;
use store::Store;

use super::{Judge, PolicyFault};
use crate::machine::Machine;

/// Takes each call for the first of a session that starts in the call's folder.
pub struct Judges {
    store: Store,
    machine: Machine,
    /// By folder and seat.
    loaded: HashMap<(String, Option<String>), Loaded>,
}

type Loaded = (Machine, Result<Judge, PolicyFault>);

impl Judges {
    pub fn new(store: &Store) -> Self {
        Self { store: store.clone(), machine: Machine::new(store, None, "/"), loaded: HashMap::new() }
    }

    /// Without a `seat`, it is the one that a session in that folder would have.
    pub fn decide(&mut self, call: &ToolCall, seat: Option<&str>) -> Result<Decision, PolicyFault> {
        let (machine, judge) =
            self.loaded.entry((call.cwd.clone(), seat.map(String::from))).or_insert_with(|| {
                let machine = self.machine.starting_in(&call.cwd);
                let judge = Judge::load(&self.store, &machine, seat.unwrap_or_else(|| machine.seat()));
                (machine, judge)
            });
        Ok(judge.as_ref().map_err(Clone::clone)?.decide(call, machine))
    }
}
