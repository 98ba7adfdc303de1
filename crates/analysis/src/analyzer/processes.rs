//! Signals.

use model::value::{self, FRESH, JOB};
use model::{Effect, ProcessQuery, Signal};

use super::origin::Origin;
use super::state::Analyzer;

impl Analyzer<'_> {
    /// Signals the processes that `ids` names, as `kill` reads them.
    pub fn signal(&mut self, ids: &str) {
        let pid_file = match self.sole_origin(ids) {
            Some(Origin::Contents(file)) => Some(file),
            _ => None,
        };
        // A pid file that is not there yet names no process, or else one that this call is about to start.
        if pid_file.as_ref().is_some_and(|file| self.disk().is_absent(file) && self.is_left_to_a_daemon(file))
        {
            return;
        }
        for id in self.read_in(ids).split_whitespace() {
            let number = id.strip_prefix('-').unwrap_or(id);
            // A job, the shell itself and its own process group are this command's.
            let is_own_group = id == "0" && value::is_known(ids);
            if id.starts_with('%') || is_own_group || number.chars().eq([JOB]) || number.chars().eq([FRESH]) {
                continue;
            }
            let signal = match (number.parse::<u32>(), self.sole_origin(number)) {
                _ if id == "-1" => Signal::Every,
                // A zero that was read from a file names no one process, but a whole group.
                (Ok(0), _) => Signal::Unbounded(id.into()),
                (Ok(group), _) if id != number => Signal::Processes(ProcessQuery::Group(group)),
                (Ok(process), _) if pid_file.is_some() => Signal::FromPidFile(process),
                (Ok(process), _) => Signal::Processes(ProcessQuery::Id(process)),
                (_, Some(Origin::Processes(query))) => Signal::Processes(query),
                _ => Signal::Unbounded(id.into()),
            };
            self.emit(Effect::Signal(signal));
        }
    }

    /// Returns whether the programs so far would leave `file` missing, or were given it as a daemon is its pid file.
    fn is_left_to_a_daemon(&self, file: &str) -> bool {
        let mut unknown_programs = self
            .report
            .effects()
            .iter()
            .filter_map(|record| match &record.effect {
                Effect::Run { words, known: false, .. } => Some(words),
                _ => None,
            })
            .peekable();
        let names_it = |word: &String| self.absolute(word.rsplit('=').next().unwrap_or(word)) == file;
        unknown_programs.peek().is_none() || unknown_programs.flatten().any(names_it)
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
