//! Questions about the session that makes the call.

use model::Fact;
use model::directories::Places;

pub trait Session {
    fn places(&self) -> &Places;

    /// Returns the environment that the agent's shell inherits, as far as it can be seen.
    fn environment(&self) -> &[(String, String)];

    fn caller(&self) -> Caller;

    /// Returns the time, in seconds since 1970.
    fn now(&self) -> i64;

    /// Returns the secret files that earlier calls wrote, and those that they copied a secret into, sorted.
    fn written_secrets(&self) -> Fact<&[String]>;

    /// Returns whether an earlier call wrote to `path`.
    fn was_written(&self, path: &str) -> Fact<bool>;

    /// Returns whether only this session's calls made all that `stakes` hold.
    fn is_own_work(&self, stakes: &[Stake]) -> Fact<bool>;

    fn variable(&self, name: &str) -> Option<&str> {
        self.environment().iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }
}

/// A file or a directory that a call would lose.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stake<'p> {
    pub path: &'p str,
    /// It is replaced rather than deleted. For that it is enough that the session has read it.
    pub replaced: bool,
    /// Commits or stashes would go with it.
    pub with_history: bool,
}

/// What the host says of whoever makes the call.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Caller {
    pub subagent: bool,
    /// The host runs the command without waiting for it.
    pub in_background: bool,
}
