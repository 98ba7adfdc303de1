//! Signals.

use shell::value::{self, FRESH, JOB};
use world::ProcessQuery;

use super::{Analyzer, Origin};
use crate::effect::{Caused, Effect, Signal};

impl Analyzer<'_> {
    /// Signals the processes that `ids` names, as `kill` reads them.
    pub fn signal(&mut self, ids: &str) {
        if self.is_own_pid_file(ids) {
            return;
        }
        for id in self.read_in(ids).split_whitespace() {
            let number = id.strip_prefix('-').unwrap_or(id);
            // A job, the shell itself and its own process group are this command's.
            if id.starts_with('%') || id == "0" || number.chars().eq([JOB]) || number.chars().eq([FRESH]) {
                continue;
            }
            let signal = match (number.parse::<u32>(), self.sole_origin(number)) {
                _ if id == "-1" => Signal::Every,
                (Ok(group), _) if id != number => Signal::Processes(ProcessQuery::Group(group)),
                (Ok(process), _) => Signal::Processes(ProcessQuery::Id(process)),
                (_, Some(Origin::Processes(query))) => Signal::Processes(query),
                _ => Signal::Unbounded(id.into()),
            };
            self.emit(Effect::Signal(signal));
        }
    }

    /// Whether `ids` is the text of a file that is not there yet, and that a daemon of this call was given.
    fn is_own_pid_file(&self, ids: &str) -> bool {
        let Some(Origin::Contents(file)) = self.sole_origin(ids) else { return false };
        let was_given = |caused: &Caused| match &caused.effect {
            Effect::Run { words, known: false } => {
                words.iter().any(|word| self.absolute(word.rsplit('=').next().unwrap_or(word)) == file)
            }
            _ => false,
        };
        matches!(self.entry(&file), Ok(None)) && self.effects.iter().any(was_given)
    }

    /// Signals by name. `pattern` is a regular expression.
    pub fn signal_named(&mut self, pattern: &str) {
        self.emit(Effect::Signal(if value::is_known(pattern) {
            Signal::Processes(ProcessQuery::Named { pattern: pattern.into(), full: false })
        } else {
            Signal::Unbounded(pattern.into())
        }));
    }
}
