//! Questions about running processes.

use model::{Fact, ProcessQuery};

pub trait Processes {
    /// Returns the live processes that `query` matches.
    fn processes(&self, query: &ProcessQuery) -> Fact<Vec<Process>>;
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Process {
    pub id: u32,
    pub command: String,
    /// Shown to have been started by this session's tool calls. The host itself is not.
    pub own: bool,
}
