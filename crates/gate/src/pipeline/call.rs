//! A tool call, with what the host says about it.

use machine::Machine;
use model::ToolCall;
use store::Store;
use world::Caller;

#[derive(Clone, Debug)]
pub struct Call {
    pub host: String,
    /// The session's id, which is empty where the host names none.
    pub session: String,
    /// The absolute directory that the agent is in.
    pub cwd: String,
    pub tool: ToolCall,
    pub prompt: Prompt,
    pub caller: Caller,
    /// Which of the hook's entries in the host's settings this came through. There may be several.
    pub registration: Option<String>,
}

/// Whether the host's own prompt would reach a person.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Prompt {
    Nobody,
    /// A person is at the terminal, but has switched prompts off and may have walked away.
    Bypassed,
    /// A person is at the terminal and expects prompts.
    Usual,
}

impl Call {
    fn session(&self) -> Option<&str> {
        Some(self.session.as_str()).filter(|id| !id.is_empty())
    }

    /// Takes a new look at the machine, as this call's session sees it.
    pub(super) fn machine(&self, store: &Store) -> Machine {
        Machine::new(store, self.session(), &self.cwd).called_by(self.caller)
    }
}
