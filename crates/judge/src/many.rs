//! Judges many calls against one look at the machine.

use std::cell::OnceCell;
use std::collections::HashMap;

use machine::Machine;
use model::{Decision, ToolCall};
use policy::config::Layer;
use store::Store;

use crate::judge::Judge;
use crate::sources::{Common, PolicyFault};

/// Judges each call as if it were the first of its session.
pub struct Judges {
    store: Store,
    machine: Machine,
    candidate: Option<Layer>,
    common: OnceCell<Result<Common, PolicyFault>>,
    /// By directory and seat.
    loaded: HashMap<(String, Option<String>), Loaded>,
}

type Loaded = (Machine, Result<Judge, PolicyFault>);

impl Judges {
    pub fn new(store: &Store) -> Self {
        Self {
            store: store.clone(),
            machine: Machine::new(store, None, "/"),
            candidate: None,
            common: OnceCell::new(),
            loaded: HashMap::new(),
        }
    }

    /// Judges as if `candidate` were the owner's approved policy.
    pub fn with_candidate(&self, candidate: Layer) -> Self {
        Self { machine: self.machine.starting_in("/"), candidate: Some(candidate), ..Self::new(&self.store) }
    }

    /// Judges `call`. Without a `seat`, the seat is the one that a session that starts in `start` would have.
    pub fn decide(
        &mut self,
        call: &ToolCall,
        start: &str,
        seat: Option<&str>,
    ) -> Result<Decision, PolicyFault> {
        let (machine, judge) =
            self.loaded.entry((start.into(), seat.map(String::from))).or_insert_with(|| {
                let machine = self.machine.starting_in(start);
                let project = machine.places().project.as_deref();
                let common = self.common.get_or_init(|| Common::read(&self.store, self.candidate.as_ref()));
                let layers = common
                    .as_ref()
                    .map_err(Clone::clone)
                    .and_then(|it| it.with_project(&self.store, project));
                let seat = seat.unwrap_or_else(|| machine.seat());
                let judge = layers.map(|layers| Judge::under(&layers, &machine, seat));
                (machine, judge)
            });
        Ok(judge.as_ref().map_err(Clone::clone)?.decide(call, machine))
    }
}
